//! Strips on the GPU.

use talweg_compute::{DeviceGrid, map_texture};
use talweg_core::{Diagnostic, Key, Keyed};
use talweg_fields::{Dims, SharedGrid};
use talweg_gpu::{Binding, Gpu};
use talweg_graph::{BuildError, Job, Result};
use talweg_loader::{UserBinder, UserInputs};
use wgpu::BufferUsages;

use super::{Strip, StripInputs};

pub const STRIP_BINDINGS: &[Binding] = &[Binding::Uniform, Binding::Input, Binding::Input, Binding::Storage];
/// The samples in one strip: few enough to bind on any device, and to let frames and a cancellation in between strips.
const STRIP_SAMPLES: usize = 1_100_000;
/// The samples in one strip for a shader with loops on a software adapter. Loops can make a sample thousands of times
/// slower.
const SOFTWARE_SAMPLES_WITH_LOOPS: usize = 1 << 16;
const FLOAT_BYTES: usize = size_of::<f32>();

/// Where the results go.
pub enum Sink<'a> {
    /// A slice of CPU memory, and the number of words in each sample's result.
    Memory(&'a mut [u32], usize),
    Device(&'a DeviceGrid),
}

/// The inputs that are textures.
pub struct Uploaded {
    user: UserInputs,
    below: wgpu::TextureView,
}

impl Uploaded {
    pub fn new(inputs: &StripInputs, gpu: &Gpu) -> Result<Self> {
        gpu.scoped(|| {
            let upload =
                |id: &_| Result::<_>::Ok(Keyed { key: Key::unique(), value: map_texture(gpu, id, &inputs.mapped[id]) });
            Ok(Self {
                user: inputs.kernel.inputs(gpu, upload)?,
                below: heights_texture(gpu, &inputs.below, inputs.dims_below())?,
            })
        })?
    }

    /// Runs a scatter's shader for some copies. `surfaces` and `choices` are as `stack/scatter.wgsl` has them.
    pub fn run_copies(
        &self,
        inputs: &StripInputs,
        gpu: &Gpu,
        surfaces: &[[f32; 10]],
        choices: &mut [[u32; 4]],
    ) -> Result<(), Diagnostic> {
        /// The fewest copies that a dispatch is sized for, which sets the loop budget of each.
        const LEAST_COPIES: usize = 1024;

        let user = &self.user;
        let pipeline = inputs.kernel.pipelines(gpu)?;
        let iterations = user.iterations_for(LEAST_COPIES);
        let dispatch = |surfaces: &[[f32; 10]], choices: &mut [[u32; 4]]| {
            let binder = UserBinder::new(gpu);
            let strip = gpu.uniform("strip", &Strip { dims: [choices.len() as u32, 1], ..inputs.strip });
            let surfaces = gpu.buffer_of("surfaces of copies", BufferUsages::STORAGE, surfaces);
            let results = gpu.buffer("choices", BufferUsages::STORAGE, size_of_val(choices));
            gpu.queue.write_buffer(&results, 0, bytemuck::cast_slice(choices));
            let buffers = [&strip, &surfaces, &surfaces, &results].map(wgpu::Buffer::as_entire_binding);

            let mut encoder = gpu.encoder("scatter");
            let mut pass = talweg_gpu::begin_compute("scatter", &mut encoder);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &gpu.bind("strip", STRIP_BINDINGS, &buffers), &[]);
            pass.set_bind_group(1, &binder.bind(user, iterations, &inputs.domain, &self.below), &[]);
            pass.dispatch_workgroups(choices.len().div_ceil(64) as u32, 1, 1);
            drop(pass);
            gpu.read_buffer(encoder, &results, choices.as_flattened_mut())?;
            if user.shader.has_loops() { binder.loop_fault(gpu.encoder("loop fault")) } else { Ok(None) }
        };
        let count = user.threads_for(iterations).max(LEAST_COPIES);
        for (surfaces, choices) in surfaces.chunks(count).zip(choices.chunks_mut(count)) {
            let outcome = gpu.scoped(|| dispatch(surfaces, choices)).flatten();
            if let Some(fault) = outcome.map_err(|error| user.shader.error(error.to_string()))? {
                return Err(user.explain(fault, iterations));
            }
        }
        Ok(())
    }
}

fn heights_texture(gpu: &Gpu, heights: &SharedGrid, wanted: Dims) -> Result<wgpu::TextureView> {
    let label = "heights below";
    let dims = wanted.at_most(gpu.device.limits().max_texture_dimension_2d as usize);
    if let Some(remote) = heights.remote::<DeviceGrid>().filter(|remote| remote.dims == dims) {
        return remote.device.record("textures", |recorder| Ok(recorder.texture_of(label, remote)));
    }
    let fitted = heights.read_back().fitted_to(dims);
    Ok(gpu.texture_of(label, dims.into(), wgpu::TextureFormat::R32Float, &[bytemuck::cast_slice(fitted.values())]))
}

pub fn run(inputs: &StripInputs, sink: Sink, wants_probe: bool, job: &Job) -> Result<()> {
    let gpu = job.gpu.get()?;
    let uploaded = Uploaded::new(inputs, gpu)?;
    gpu.scoped(|| run_strips(inputs, &uploaded, sink, wants_probe, job))?
}

fn run_strips(inputs: &StripInputs, uploaded: &Uploaded, mut sink: Sink, wants_probe: bool, job: &Job) -> Result<()> {
    let gpu = job.gpu.get()?;
    let Uploaded { user, below } = uploaded;
    let key = Key::of(&inputs.kernel);
    let pipeline = inputs.kernel.pipelines(gpu).map_err(|refusal| BuildError::Bake(key, refusal))?;
    let Dims { columns, rows, .. } = inputs.domain.dims();
    let has_maps = inputs.has_maps();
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
        binder.bind(user, iterations, &inputs.domain, below),
    ];
    let first_strip = inputs.first_strip(strip_rows, wants_probe);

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
        pass.set_pipeline(pipeline);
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
            return Err(BuildError::Bake(key, user.explain(fault, iterations)));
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
