//! Driving `erosion/droplets.wgsl`.

use std::ops::Range;

use talweg_gpu::GpuError;
use talweg_graph::BuildError;
use wgpu::BufferUsages;

use super::bed::UNIT;
use super::{Bed, MARGIN, MassBalance, Model, Progress};
use crate::GpuKernels;
use crate::kernels::DROPLET_BINDINGS;

/// Droplets in flight are kept this sparse, so that they seldom meet and act as they would one at a time.
const SAMPLES_A_LANE: usize = 96;
/// A grid too large to bind is visited window by window this many times, so that no window is always first.
const SWEEPS: u32 = 4;

talweg_core::gpu_struct! {
    #[wgsl("erosion/droplets", Window)]
    struct Window {
        model: Model,
        cells: [f32; 2],
        stride: u32,
        first_row: u32,
        own_rows: [f32; 2],
        first_droplet: u32,
        end_droplet: u32,
        lanes: u32,
        has_rain: u32,
        has_softness: u32,
        _padding: u32,
    }
}

talweg_core::gpu_struct! {
    #[wgsl("erosion/droplets", Lane)]
    #[derive(Default)]
    struct Lane {
        _kernel_state: [u32; 17],
        steps: u32,
        moved: f32,
        carried_off: f32,
    }
}

pub(super) fn rain_on(
    kernels: &GpuKernels,
    bed: &mut Bed,
    model: &Model,
    droplets: Range<u32>,
    progress: Progress,
) -> Result<MassBalance, BuildError> {
    let rows = bed.rows();
    let rows_that_fit = kernels.gpu.largest_binding_bytes() / size_of::<f32>() / bed.stride;
    // A droplet moves one sample a step, so none that falls on a window's own rows can leave the window.
    let halo_rows = model.life_steps as usize + MARGIN;
    let own_rows = if rows <= rows_that_fit { rows } else { rows_that_fit.saturating_sub(2 * halo_rows) };
    if own_rows == 0 {
        return Err(GpuError::Refused("the grid is too wide for its buffers; use --backend cpu".to_owned()).into());
    }
    let (sweeps, windows) = (if own_rows == rows { 1 } else { SWEEPS }, rows.div_ceil(own_rows));
    let share = |sweep: u32| droplets.start + (droplets.len() as u64 * u64::from(sweep) / u64::from(sweeps)) as u32;

    let mut balance = MassBalance::default();
    for (sweep, window) in (0..sweeps).flat_map(|sweep| (0..windows).map(move |window| (sweep, window))) {
        let own = window * own_rows..(window + 1) * own_rows;
        let span = own.start.saturating_sub(halo_rows)..(own.end + halo_rows).min(rows);
        let part = share(sweep)..share(sweep + 1);
        let lanes = (bed.samples() * span.len() / rows / SAMPLES_A_LANE).clamp(64, 1 << 20).min(part.len().max(1));
        let settings = Window {
            model: *model,
            cells: bed.cells.to_array(),
            stride: bed.stride as u32,
            first_row: span.start as u32,
            own_rows: [own.start as f32, own.end as f32],
            first_droplet: part.start,
            end_droplet: part.end,
            lanes: lanes as u32,
            has_rain: bed.rain.is_some().into(),
            has_softness: bed.softness.is_some().into(),
            _padding: 0,
        };
        let report = |begun: u32| progress(part.start + ((window * part.len() + begun as usize) / windows) as u32);
        balance += kernels.gpu.scoped(|| run_window(kernels, bed, &settings, span, &report))??;
    }
    Ok(balance)
}

fn run_window(
    kernels: &GpuKernels,
    bed: &mut Bed,
    window: &Window,
    rows: Range<usize>,
    progress: Progress,
) -> Result<MassBalance, BuildError> {
    let gpu = &kernels.gpu;
    let samples = rows.start * bed.stride..rows.end * bed.stride;
    let fixed = |height: f32| (height * UNIT) as i32;
    let mut heights: Vec<i32> = bed.heights[samples.clone()].iter().map(|&height| fixed(height)).collect();
    let mut lanes = vec![Lane::default(); window.lanes as usize];
    let brush_side = 2 * window.model.radius as usize + 2;
    let crowd_squares = (bed.stride / brush_side + 2) * (rows.len() / brush_side + 2);
    let mask = |label, values: &Option<Vec<f32>>| {
        gpu.buffer_of(label, BufferUsages::STORAGE, values.as_ref().map_or(&[], |values| &values[samples.clone()]))
    };
    let buffers = [
        gpu.uniform("droplet window", window),
        gpu.buffer_of("droplet heights", BufferUsages::STORAGE, &heights),
        gpu.buffer("droplet changes", BufferUsages::STORAGE, size_of_val(&heights[..])),
        gpu.buffer("droplet crowding", BufferUsages::STORAGE, crowd_squares * size_of::<i32>()),
        gpu.buffer_of("droplet lanes", BufferUsages::STORAGE, &lanes),
        gpu.buffer("droplet tally", BufferUsages::STORAGE, 2 * size_of::<u32>()),
        mask("droplet rain", &bed.rain),
        mask("droplet softness", &bed.softness),
    ];
    let [_, heights_buffer, _, _, lanes_buffer, tally_buffer, ..] = &buffers;
    let bindings = gpu.bind("droplets", DROPLET_BINDINGS, &buffers.each_ref().map(wgpu::Buffer::as_entire_binding));

    // Frames share the queue, so a submission holds only a few milliseconds of work.
    let brush_samples_a_submission = if gpu.is_software() { 1 << 21 } else { 1 << 27 };
    let steps_a_submission =
        (brush_samples_a_submission / (lanes.len() * (brush_side * brush_side + 16))).clamp(1, 128);
    let [mut begun, mut finished_lanes] = [0_u32; 2];
    while finished_lanes < window.lanes {
        progress(begun)?;
        let mut encoder = gpu.encoder("droplets");
        let mut pass = talweg_gpu::begin_compute("droplets", &mut encoder);
        pass.set_bind_group(0, &bindings, &[]);
        for pipeline in [&kernels.plan, &kernels.commit].repeat(steps_a_submission) {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(window.lanes.div_ceil(64), 1, 1);
        }
        drop(pass);
        let mut tally = [0; 2];
        gpu.read_buffer(encoder, tally_buffer, &mut tally)?;
        [begun, finished_lanes] = tally;
    }

    gpu.read_buffer(gpu.encoder("droplet heights readback"), heights_buffer, &mut heights)?;
    gpu.read_buffer(gpu.encoder("droplet lanes readback"), lanes_buffer, &mut lanes)?;
    for (height, eroded) in bed.heights[samples].iter_mut().zip(heights) {
        *height += (eroded - fixed(*height)) as f32 / UNIT;
    }
    let mut balance = MassBalance::default();
    for lane in lanes {
        balance +=
            MassBalance { steps: lane.steps.into(), moved: lane.moved.into(), carried_off: lane.carried_off.into() };
    }
    Ok(balance)
}
