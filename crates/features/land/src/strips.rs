//! Driving `stack/strip.wgsl`.

use talweg_compute::DeviceGrid;
use talweg_core::Key;
use talweg_fields::{Dims, Domain, MAX_HEIGHT_METERS, SharedGrid};
use talweg_gpu::{Binding, Gpu};
use talweg_graph::{BuildError, Job, Result};
use talweg_loader::{UserBinder, UserInputs};
use wgpu::BufferUsages;

use crate::atlas::Atlas;

pub const STRIP_BINDINGS: &[Binding] = &[Binding::Uniform, Binding::Input, Binding::Input, Binding::Storage];
/// The samples in one strip: few enough to bind on any device, and to let frames and a cancellation in between strips.
const STRIP_SAMPLES: usize = 1_100_000;
/// The samples in one strip for a shader with loops on a software adapter. Loops can make a sample thousands of times
/// slower.
const SOFTWARE_SAMPLES_WITH_LOOPS: usize = 1 << 16;
const FLOAT_BYTES: usize = size_of::<f32>();

talweg_core::gpu_struct! {
    #[wgsl("stack/strip", Strip)]
    pub struct Strip {
        pub dims: [u32; 2],
        first_row: u32,
        map_stride: u32,
        map_dims: [u32; 2],
        first_sample: [u32; 2],
        size_meters: [f32; 2],
        offset_meters: [f32; 2],
        time_secs: f32,
        sea_level_meters: f32,
        flood_level_meters: f32,
        has_maps: u32,
        wants_probe: u32,
        _padding: [u32; 3],
        atlas: Atlas,
        _end: [u32; 2],
    }
}

/// All that a shader runs on.
pub struct StripInputs {
    pub pipeline: wgpu::ComputePipeline,
    /// The key of the bound shader, which identifies it in an error.
    pub key: Key,
    pub user: UserInputs,
    pub below: wgpu::TextureView,
    pub atlas: Atlas,
    pub heights: Option<SharedGrid>,
    pub maps: [Option<SharedGrid>; 4],
}

/// Where the results go.
pub enum Sink<'a> {
    /// A slice of CPU memory, and the number of words in each sample's result.
    Memory(&'a mut [u32], usize),
    Device(&'a DeviceGrid),
}

pub fn run(inputs: &StripInputs, mut sink: Sink, wants_probe: bool, domain: &Domain, job: &Job) -> Result<()> {
    let gpu = job.gpu;
    let user = &inputs.user;
    let Dims { columns, rows } = domain.dims();
    let has_maps = inputs.maps.iter().any(Option::is_some);
    let has_loops = user.shader.has_loops();
    let iterations = user.iterations_for(columns);
    let usual_samples = if has_loops && gpu.is_software() { SOFTWARE_SAMPLES_WITH_LOOPS } else { STRIP_SAMPLES };
    let strip_samples = gpu.shortened(usual_samples.min(user.threads_for(iterations)));
    let strip_rows = (strip_samples.min(gpu.largest_binding_bytes() / 16) / columns).clamp(1, rows);
    let words_a_sample = if let Sink::Memory(_, words) = sink { words } else { 1 };
    let storage = |label, floats: usize| gpu.buffer(label, BufferUsages::STORAGE, floats * FLOAT_BYTES);
    let buffers = [
        gpu.buffer("strip", BufferUsages::UNIFORM, size_of::<Strip>()),
        storage("strip heights", (strip_rows + 2) * columns),
        storage("strip maps", if has_maps { 4 * strip_rows * columns } else { 0 }),
        storage("strip results", strip_rows * columns * words_a_sample),
    ];
    let [strip_buffer, heights_buffer, maps_buffer, results_buffer] = &buffers;
    let binder = UserBinder::new(gpu);
    let groups = [
        gpu.bind("strip", STRIP_BINDINGS, &buffers.each_ref().map(wgpu::Buffer::as_entire_binding)),
        binder.bind(user, iterations, domain, &inputs.below),
    ];
    let first_strip = Strip {
        has_maps: has_maps.into(),
        wants_probe: wants_probe.into(),
        map_stride: (strip_rows * columns) as u32,
        ..Strip::of(domain, inputs.atlas, job)
    };

    let strips_between_checks = (usual_samples / (strip_rows * columns)).max(1);
    for (index, first_row) in (0..rows).step_by(strip_rows).enumerate() {
        job.report_progress(first_row as f32 / rows as f32);
        // A small grid is soon done, and one that is shown late is better than none.
        if first_row * columns >= STRIP_SAMPLES / 2 {
            job.cancel.check()?;
        } else {
            job.check_cancel_if_slow()?;
        }
        let end_row = rows.min(first_row + strip_rows);
        let mut encoder = gpu.encoder("bake");
        let strip = Strip { first_row: first_row as u32, ..first_strip };
        let samples = first_row * columns..end_row * columns;
        gpu.queue.write_buffer(strip_buffer, 0, bytemuck::bytes_of(&strip));
        if let Some(heights) = &inputs.heights {
            let with_halo = samples.start.saturating_sub(columns)..(end_row + 1).min(rows) * columns;
            fill(gpu, &mut encoder, heights, with_halo, heights_buffer, if first_row == 0 { columns } else { 0 });
        }
        for (plane, map) in inputs.maps.iter().enumerate() {
            let Some(map) = map else { continue };
            fill(gpu, &mut encoder, map, samples.clone(), maps_buffer, plane * strip_rows * columns);
        }
        gpu.stamp(&mut encoder, None);
        let mut pass = talweg_gpu::begin_compute("bake", &mut encoder);
        pass.set_pipeline(&inputs.pipeline);
        for (index, group) in groups.iter().enumerate() {
            pass.set_bind_group(index as u32, group, &[]);
        }
        pass.dispatch_workgroups(columns.div_ceil(64) as u32, (end_row - first_row) as u32, 1);
        drop(pass);
        gpu.stamp(&mut encoder, Some("shaders"));

        let is_checked = end_row == rows || (index + 1).is_multiple_of(strips_between_checks);
        match &mut sink {
            Sink::Memory(words, _) => gpu.read_buffer(
                encoder,
                results_buffer,
                &mut words[samples.start * words_a_sample..samples.end * words_a_sample],
            )?,
            Sink::Device(grid) => {
                encoder.copy_buffer_to_buffer(
                    results_buffer,
                    0,
                    &grid.buffer,
                    (samples.start * FLOAT_BYTES) as u64,
                    (samples.len() * FLOAT_BYTES) as u64,
                );
                if is_checked { gpu.finish(encoder)? } else { _ = gpu.queue.submit([encoder.finish()]) }
            }
        }
        if has_loops
            && is_checked
            && let Some(fault) = binder.loop_fault(gpu.encoder("loop fault"))?
        {
            return Err(BuildError::Bake(inputs.key, user.explain(fault, iterations)));
        }
    }
    Ok(())
}

/// Copies a range of a grid's samples into `buffer`, starting at the float with index `first`.
fn fill(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    grid: &SharedGrid,
    samples: std::ops::Range<usize>,
    buffer: &wgpu::Buffer,
    first: usize,
) {
    let bytes = |floats: usize| (floats * FLOAT_BYTES) as u64;
    match grid.remote::<DeviceGrid>() {
        Some(remote) => encoder.copy_buffer_to_buffer(
            &remote.buffer,
            bytes(samples.start),
            buffer,
            bytes(first),
            bytes(samples.len()),
        ),
        None => gpu.queue.write_buffer(buffer, bytes(first), bytemuck::cast_slice(&grid.read_back().values()[samples])),
    }
}

impl Strip {
    pub fn of(domain: &Domain, atlas: Atlas, job: &Job) -> Self {
        Self {
            dims: domain.dims().into(),
            map_dims: domain.map.dims.into(),
            first_sample: [domain.window.first_column as u32, domain.window.first_row as u32],
            size_meters: domain.map.size_meters.to_array(),
            offset_meters: domain.offset_meters.to_array(),
            time_secs: job.globals.time_secs,
            sea_level_meters: job.globals.sea_level_meters.unwrap_or(0.0),
            flood_level_meters: job.globals.sea_level_meters.unwrap_or(-2.0 * MAX_HEIGHT_METERS),
            atlas,
            ..bytemuck::Zeroable::zeroed()
        }
    }
}
