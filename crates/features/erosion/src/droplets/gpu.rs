//! Driving `erosion/droplets.wgsl`.

use std::ops::Range;

use talweg_compute::{Kernels, Recorder, Resource};
use talweg_fields::Dims;
use talweg_gpu::{GpuError, SubmissionBudget};
use talweg_graph::BuildError;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::bed::UNIT;
use super::{Bed, MARGIN, MassBalance, Model, Progress};
use crate::GpuKernels;

/// One droplet is in flight for this many samples, so that they seldom meet and act as they would one at a time.
const SAMPLES_A_LANE: usize = 96;
/// A grid too large to bind is visited window by window this many times, so that no window is always first.
const SWEEPS: u32 = 4;
/// The width of the texture in which the shader keeps its lanes.
const LANES_A_ROW: u32 = 1024;
const TEXELS_A_LANE: u32 = 5;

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
    #[wgsl("erosion/droplets", Record)]
    #[derive(Default)]
    struct Record {
        _droplets_begun: u32,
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
    let rows_that_fit = kernels.device.gpu().largest_binding_bytes() / size_of::<f32>() / bed.stride;
    // A droplet moves one sample a step, so none that falls on a window's own rows can leave the window.
    let halo_rows = model.life_steps as usize + MARGIN;
    let own_rows = if rows <= rows_that_fit { rows } else { rows_that_fit.saturating_sub(2 * halo_rows) };
    if own_rows == 0 {
        return Err(GpuError::Refused("the grid is too wide for its buffers; use --backend cpu".to_owned()).into());
    }
    let sweeps = if own_rows == rows { 1 } else { SWEEPS };
    let windows = rows.div_ceil(own_rows);
    let share = |sweep: u32| droplets.start + (droplets.len() as u64 * u64::from(sweep) / u64::from(sweeps)) as u32;

    let mut balance = MassBalance::default();
    for sweep in 0..sweeps {
        for window in 0..windows {
            let window_rows = window * own_rows..(window + 1) * own_rows;
            let span = window_rows.start.saturating_sub(halo_rows)..(window_rows.end + halo_rows).min(rows);
            let part = share(sweep)..share(sweep + 1);
            let lanes = (bed.samples() * span.len() / rows / SAMPLES_A_LANE).clamp(64, 1 << 20).min(part.len().max(1));
            let settings = Window {
                model: *model,
                cells: bed.cells.to_array(),
                stride: bed.stride as u32,
                first_row: span.start as u32,
                own_rows: [window_rows.start as f32, window_rows.end as f32],
                first_droplet: part.start,
                end_droplet: part.end,
                lanes: lanes as u32,
                has_rain: bed.rain.is_some().into(),
                has_softness: bed.softness.is_some().into(),
                _padding: 0,
            };
            let report = |begun: u32| progress(part.start + ((window * part.len() + begun as usize) / windows) as u32);
            balance += kernels.device.record("droplets", |recorder| {
                run_window(recorder, &kernels.droplets, bed, &settings, span, &report)
            })?;
        }
    }
    Ok(balance)
}

fn run_window(
    recorder: &Recorder,
    kernels: &Kernels,
    bed: &mut Bed,
    window: &Window,
    rows: Range<usize>,
    progress: Progress,
) -> Result<MassBalance, BuildError> {
    let gpu = recorder.gpu();
    let samples = rows.start * bed.stride..rows.end * bed.stride;
    let fixed = |height: f32| (height * UNIT) as i32;
    let mut heights: Vec<i32> = bed.heights[samples.clone()].iter().map(|&height| fixed(height)).collect();
    let mut lanes = vec![Record::default(); window.lanes as usize];
    let brush_side = 2 * window.model.radius as usize + 2;
    let crowd_squares = (bed.stride / 2 + 2) * (rows.len() / brush_side + 2);
    let mask = |label, values: &Option<Vec<f32>>| {
        gpu.buffer_of(label, BufferUsages::STORAGE, values.as_ref().map_or(&[], |values| &values[samples.clone()]))
    };
    let heights_buffer = gpu.buffer_of("droplet heights", BufferUsages::STORAGE, &heights);
    let records = gpu.buffer_of("droplet lanes", BufferUsages::STORAGE, &lanes);
    let words = |label, count: usize| gpu.buffer(label, BufferUsages::STORAGE, count * size_of::<i32>());
    let is_wide = window.model.radius > 0;
    let changes = words("droplet changes", if is_wide { heights.len() } else { 1 });
    let tally = words("droplet tally", 2);
    let size = [LANES_A_ROW, window.lanes.div_ceil(LANES_A_ROW) * TEXELS_A_LANE];
    let states = [(); 2].map(|()| {
        talweg_gpu::whole_view(
            "droplets",
            &gpu.texture("droplets", size, TextureFormat::Rgba32Uint, 1, TextureUsages::STORAGE_BINDING),
        )
    });
    let crowds = [(); 2].map(|()| words("droplet crowding", crowd_squares));
    let rain = mask("droplet rain", &bed.rain);
    let softness = mask("droplet softness", &bed.softness);
    let launcher = recorder.over(kernels, Dims::new(lanes.len(), 1)).with("window", window);
    let entries = if is_wide { ["plan_wide", "commit_wide"] } else { ["plan_narrow", "commit_narrow"] };
    let two_steps = [0, 1].map(|parity| {
        let resources: [(_, &dyn Resource); 10] = [
            ("heights", &heights_buffer),
            ("new_heights", &heights_buffer),
            ("changes", &changes),
            ("crowd", &crowds[parity]),
            ("next_crowd", &crowds[1 - parity]),
            ("records", &records),
            ("next_lanes", &states[1 - parity]),
            ("tally", &tally),
            ("rain", &rain),
            ("softness", &softness),
        ];
        [0, 1].map(|stage| {
            launcher.bind(entries[stage], &[&resources[..], &[("lanes", &states[parity ^ stage])]].concat())
        })
    });

    // Frames share the queue, so a submission holds only a few milliseconds of work.
    let brush_samples_a_submission =
        gpu.budget(SubmissionBudget { software: 1 << 22, integrated: 1 << 24, discrete: 1 << 27 });
    let steps_a_submission =
        (brush_samples_a_submission / (lanes.len() * (brush_side * brush_side + 16))).clamp(1, 128);
    let mut counts = [0_u32; 2];
    let mut steps = two_steps.iter().cycle();
    while let [begun, finished_lanes] = counts
        && finished_lanes < window.lanes
    {
        progress(begun)?;
        for dispatch in steps.by_ref().take(steps_a_submission).flatten() {
            recorder.dispatch(dispatch);
        }
        recorder.read(&tally, &mut counts)?;
    }

    recorder.read(&heights_buffer, &mut heights)?;
    recorder.read(&records, &mut lanes)?;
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
