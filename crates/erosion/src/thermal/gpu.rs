//! Driving `erosion/thermal.wgsl` for a grid that is too large to stay on the device.

use talweg_core::CancelFlag;
use talweg_fields::{Dims, Grid};
use talweg_graph::BuildError;
use wgpu::BufferUsages;

use super::Step;
use crate::GpuKernels;
use crate::kernels::THERMAL_BINDINGS;

pub fn relax(
    kernels: &GpuKernels,
    heights: &mut Grid,
    mobility: Option<&Grid>,
    step: &Step,
    mut count: usize,
    cancel: &CancelFlag,
) -> Result<(), BuildError> {
    let Dims { columns, rows } = heights.dims();
    let rows_that_fit = kernels.gpu.largest_binding_bytes() / size_of::<f32>() / columns;
    while count > 0 {
        // The error at a window's false edge travels a row a step, so a halo of that many rows keeps its own rows exact.
        let halo_rows = if rows <= rows_that_fit { 0 } else { count.min(rows_that_fit / 4).max(1) };
        let steps = if halo_rows == 0 { count } else { halo_rows };
        let own_rows = rows_that_fit.saturating_sub(2 * halo_rows).clamp(1, rows);
        let mut after = Vec::with_capacity(columns * rows);
        for first in (0..rows).step_by(own_rows) {
            let end = (first + own_rows).min(rows);
            let span = first.saturating_sub(halo_rows) * columns..(end + halo_rows).min(rows) * columns;
            let mut window = heights.values()[span.clone()].to_vec();
            let mobility = mobility.map(|mobility| &mobility.values()[span.clone()]);
            kernels.gpu.scoped(|| relax_window(kernels, &mut window, mobility, step, steps, cancel))??;
            after.extend_from_slice(&window[first * columns - span.start..end * columns - span.start]);
        }
        *heights = Grid::new(heights.dims(), after);
        count -= steps;
    }
    Ok(())
}

fn relax_window(
    kernels: &GpuKernels,
    heights: &mut [f32],
    mobility: Option<&[f32]>,
    step: &Step,
    count: usize,
    cancel: &CancelFlag,
) -> Result<(), BuildError> {
    let gpu = &kernels.gpu;
    let [columns, rows] = [step.dims[0], heights.len() as u32 / step.dims[0]];
    let settings =
        gpu.uniform("thermal step", &Step { dims: [columns, rows], has_mobility: mobility.is_some().into(), ..*step });
    let mobility = gpu.buffer_of("thermal mobility", BufferUsages::STORAGE, mobility.unwrap_or_default());
    let grids = [
        gpu.buffer_of("thermal heights, even", BufferUsages::STORAGE, heights),
        gpu.buffer("thermal heights, odd", BufferUsages::STORAGE, size_of_val(heights)),
    ];
    let bindings = [0, 1].map(|from| {
        gpu.bind(
            "thermal",
            THERMAL_BINDINGS,
            &[&settings, &grids[from], &grids[1 - from], &mobility].map(wgpu::Buffer::as_entire_binding),
        )
    });

    // Frames share the queue, so a submission holds only a few milliseconds of work.
    let steps_a_submission = ((if gpu.is_software() { 1 << 19 } else { 1 << 25 }) / heights.len()).clamp(1, 256);
    for first in (0..count).step_by(steps_a_submission) {
        cancel.check()?;
        let mut encoder = gpu.encoder("thermal");
        let mut pass = talweg_gpu::begin_compute("thermal", &mut encoder);
        pass.set_pipeline(&kernels.relax);
        for index in first..(first + steps_a_submission).min(count) {
            pass.set_bind_group(0, &bindings[index % 2], &[]);
            pass.dispatch_workgroups(columns.div_ceil(64), rows, 1);
        }
        drop(pass);
        gpu.finish(encoder)?;
    }
    Ok(gpu.read_buffer(gpu.encoder("thermal readback"), &grids[count % 2], heights)?)
}
