//! Driving `erosion/thermal.wgsl` for a grid that is too large to stay on the device.

use talweg_compute::{Kernels, Recorder};
use talweg_core::CancelFlag;
use talweg_fields::{Dims, Grid, Window};
use talweg_graph::BuildError;

use super::Step;
use crate::GpuKernels;

pub fn relax(
    kernels: &GpuKernels,
    heights: &mut Grid,
    mobility: Option<&Grid>,
    step: &Step,
    mut count: usize,
    cancel: &CancelFlag,
) -> Result<(), BuildError> {
    let Dims { columns, rows, .. } = heights.dims();
    let rows_that_fit = kernels.device.gpu().largest_binding_bytes() / size_of::<f32>() / columns;
    while count > 0 {
        // The error at a window's false edge travels a row a step, so a halo of that many rows keeps its own rows exact.
        let halo_rows = if rows <= rows_that_fit { 0 } else { count.min(rows_that_fit / 4).max(1) };
        let steps = if halo_rows == 0 { count } else { halo_rows };
        let own_rows = rows_that_fit.saturating_sub(2 * halo_rows).clamp(1, rows);
        let mut after = Vec::with_capacity(columns * rows);
        for first in (0..rows).step_by(own_rows) {
            let end = (first + own_rows).min(rows);
            let span = first.saturating_sub(halo_rows)..(end + halo_rows).min(rows);
            let window = Window::spanning(0..columns, span.clone());
            let part = heights.cropped(window);
            let mobility = mobility.map(|mobility| mobility.cropped(window));
            let relaxed = kernels.device.record("thermal", |recorder| {
                relax_window(recorder, &kernels.thermal, part, mobility, step, steps, cancel)
            })?;
            after.extend_from_slice(&relaxed.values()[(first - span.start) * columns..(end - span.start) * columns]);
        }
        *heights = Grid::new(heights.dims(), after);
        count -= steps;
    }
    Ok(())
}

fn relax_window(
    recorder: &Recorder,
    kernels: &Kernels,
    mut heights: Grid,
    mobility: Option<Grid>,
    step: &Step,
    count: usize,
    cancel: &CancelFlag,
) -> Result<Grid, BuildError> {
    let dims = heights.dims();
    let launcher = recorder
        .over(kernels, dims)
        .with("settings", &Step { dims: dims.into(), has_mobility: mobility.is_some().into(), ..*step });
    let mobility = recorder.upload(&mobility.unwrap_or_else(|| Grid::zeros(Dims::square(2))));
    let grids = [recorder.upload(&heights), recorder.zeros(dims)];
    let ping_pong = [0, 1].map(|from| {
        launcher.bind("relax", &[("before", &grids[from]), ("after", &grids[1 - from]), ("mobility", &mobility)])
    });
    for dispatch in ping_pong.iter().cycle().take(count) {
        cancel.check()?;
        recorder.dispatch(dispatch);
    }
    recorder.read(&grids[count % 2].buffer, heights.values_mut())?;
    Ok(heights)
}
