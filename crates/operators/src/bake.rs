//! Running a user's shader once for each sample of a domain, a strip of rows at a time.

use std::sync::Arc;

use talweg_assets::{BoundShader, ShaderPass, TextureInput, UserBinder, UserInputs, baking_pass_of, field_texture};
use talweg_core::{Diagnostic, Key, Keyed, Role};
use talweg_fields::{DEPOSIT, Dims, Domain, FLOW, FieldId, Grid, HEIGHT, LAKE, MAX_HEIGHT_METERS, WEAR};
use talweg_gpu::{Binding, Gpu};
use talweg_graph::{Access, BuildError, Fields, Global, Job, Reach, Result};
use talweg_shader::UserShader;
use wgpu::BufferUsages;

use crate::atlas::{Atlas, NEAR_SAMPLES};

/// The bindings of `stack/strip.wgsl`.
pub const STRIP_BINDINGS: &[Binding] = &[Binding::Uniform, Binding::Input, Binding::Input, Binding::Storage];
/// Small enough to bind anywhere, and to let frames and a cancellation in between.
const STRIP_SAMPLES: usize = 1_100_000;
/// A shader with loops can take thousands of times as long for each sample, and a driver resets a slow dispatch.
const STRIP_SAMPLES_WITH_LOOPS: usize = 1 << 16;
/// `below_at` reads a coarser copy of a larger grid.
const MAX_SAMPLES_BELOW: usize = 8193;

/// The members of the contract's structs that come from each thing.
const FROM_HEIGHT: &[&str] = &["below", "height", "water_depth", "depth"];
const FROM_NEIGHBOURS: &[&str] = &["normal", "slope", "curvature"];
const FROM_SEA_LEVEL: &[&str] = &["sea_level", "water_depth", "depth"];
/// In the order of `maps` in `stack/strip.wgsl`.
const FROM_MAPS: [(FieldId, &[&str]); 4] =
    [(FLOW, &["flow"]), (WEAR, &["wear"]), (DEPOSIT, &["deposit"]), (LAKE, &["water_depth", "depth"])];

/// The pass that `bake` runs.
pub struct Bake;

impl ShaderPass for Bake {
    type Pipeline = wgpu::ComputePipeline;

    fn file(role: Role) -> &'static str {
        baking_pass_of(role)
    }

    fn pipeline(gpu: &Gpu, shader: &UserShader, module: &wgpu::ShaderModule) -> Self::Pipeline {
        gpu.compute_pipeline(module, "bake", &[STRIP_BINDINGS, &UserBinder::bindings(shader)])
    }
}

/// A shader that is ready for `bake`.
pub type Kernel = BoundShader<wgpu::ComputePipeline>;

talweg_core::gpu_struct! {
    #[wgsl("stack/strip", Strip)]
    struct Strip {
        dims: [u32; 2],
        first_row: u32,
        rows: u32,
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

/// What a shader reads, by the members and functions that its code really uses.
pub fn shader_access<Pipeline>(bound: &BoundShader<Pipeline>) -> Access {
    let usage = &bound.shader.usage;
    let mut inputs = bound.textures.iter().enumerate();
    let read_raw = inputs.find_map(|(index, input)| match input {
        TextureInput::Field(id) if usage.reads_texels_of(index) => Some(id.name()),
        _ => None,
    });
    let reach = match read_raw {
        Some(map) => Reach::WholeMap(format!(
            "its shader reads the texture of `{map}` itself, and in a tile only `sample_map` knows where a place lies in that"
        )),
        None if usage.calls("below_at") || bound.mapped_fields().next().is_some() => Reach::Samples(NEAR_SAMPLES + 1),
        None if usage.reads_any(FROM_NEIGHBOURS) => Reach::Samples(1),
        None => Reach::Point,
    };
    let height = (reads_heights(&bound.shader) || usage.calls("below_at")).then_some(HEIGHT);
    let maps = FROM_MAPS.into_iter().filter(|(_, members)| usage.reads_any(members)).map(|(id, _)| id);
    let globals = [(Global::Time, &["time"][..]), (Global::SeaLevel, FROM_SEA_LEVEL)];
    Access {
        globals: globals
            .into_iter()
            .filter(|(_, members)| usage.reads_any(members))
            .map(|(global, _)| global)
            .collect(),
        ..Access::reading(height.into_iter().chain(maps).chain(bound.mapped_fields().cloned()), reach)
    }
}

fn reads_heights(shader: &UserShader) -> bool {
    shader.usage.reads_any(FROM_HEIGHT) || shader.usage.reads_any(FROM_NEIGHBOURS)
}

/// Each sample's result or, with `wants_probe`, what was passed to `probe` there. The caller declares `shader_access`.
pub fn bake<T: bytemuck::Pod>(
    kernel: &Kernel,
    wants_probe: bool,
    domain: &Domain,
    fields: &mut Fields,
    job: &Job,
) -> Result<Vec<T>> {
    let (gpu, shader) = (job.gpu, &kernel.shader);
    let heights = reads_heights(shader).then(|| fields.read_unless_zero(&HEIGHT)).transpose()?.flatten();
    let mut maps = [const { None }; 4];
    for (map, (id, _)) in maps.iter_mut().zip(FROM_MAPS).filter(|(_, (_, members))| shader.usage.reads_any(members)) {
        *map = fields.read_unless_zero(&id)?;
    }
    let atlas = Atlas::new(domain, &kernel.textures, fields);
    gpu.scoped(|| {
        let user = kernel.inputs(|id| {
            atlas
                .texels_of(id, fields, job)
                .map(|grid| Keyed { key: Key::unique(), value: field_texture(gpu, id, &grid) })
        })?;
        let below = match shader.usage.calls("below_at") {
            true => atlas.texels_of(&HEIGHT, fields, job)?,
            false => Arc::new(Grid::zeros(Dims::square(2))),
        };
        let below = heights_texture(gpu, &below, if atlas.is_empty() { MAX_SAMPLES_BELOW } else { usize::MAX });
        let sources = Sources { user, below, atlas, heights, maps };
        run_strips(kernel, &sources, wants_probe, domain, job)
    })?
}

/// Says where a shader's results are not sound, if any are not.
pub fn find_defect<T>(
    kernel: &Kernel,
    domain: &Domain,
    samples: &[T],
    is_sound: impl Fn(&T) -> bool,
    fault: &str,
) -> Option<Diagnostic> {
    // Counting is vectorised, and searching is not.
    let count = Some(samples.iter().filter(|sample| !is_sound(sample)).count()).filter(|&count| count > 0)?;
    let (column, row) = domain.window.samples().nth(samples.iter().position(|sample| !is_sound(sample))?)?;
    let place = domain.map.position_meters(row * domain.map.dims.columns + column);
    Some(kernel.shader.error(format!(
        "the result {fault} at {count} of {} samples, first at x = {:.2} m, z = {:.2} m (column {column}, row {row}); look \
         for a division by zero, or `pow`, `sqrt` or `log` of a negative number",
        samples.len(), place.x, place.y,
    )))
}

struct Sources {
    user: UserInputs,
    below: wgpu::TextureView,
    atlas: Atlas,
    heights: Option<Arc<Grid>>,
    maps: [Option<Arc<Grid>>; 4],
}

fn heights_texture(gpu: &Gpu, heights: &Arc<Grid>, most_a_side: usize) -> wgpu::TextureView {
    let dims = heights.dims().at_most(most_a_side.min(gpu.device.limits().max_texture_dimension_2d as usize));
    gpu.texture_of(
        "heights below",
        dims.into(),
        wgpu::TextureFormat::R32Float,
        &[bytemuck::cast_slice(heights.fitted_to(dims).values())],
    )
}

fn run_strips<T: bytemuck::Pod>(
    kernel: &Kernel,
    Sources { user, below, atlas, heights, maps }: &Sources,
    wants_probe: bool,
    domain: &Domain,
    job: &Job,
) -> Result<Vec<T>> {
    let (gpu, shader, Dims { columns, rows }) = (job.gpu, &user.shader, domain.dims());
    let has_maps = maps.iter().any(Option::is_some);
    let strip_samples = if shader.has_loops() { STRIP_SAMPLES_WITH_LOOPS } else { STRIP_SAMPLES };
    let strip_rows = (strip_samples.min(gpu.largest_binding_bytes() / 16) / columns).clamp(1, rows);
    let storage = |label, floats: usize| gpu.buffer(label, BufferUsages::STORAGE, floats * size_of::<f32>());
    let buffers = [
        gpu.buffer("strip", BufferUsages::UNIFORM, size_of::<Strip>()),
        storage("strip heights", (strip_rows + 2) * columns),
        storage("strip maps", usize::from(has_maps) * 4 * strip_rows * columns),
        storage("strip results", strip_rows * columns * size_of::<T>() / size_of::<f32>()),
    ];
    let [strip_buffer, heights_buffer, maps_buffer, results_buffer] = &buffers;
    let binder = UserBinder::new(gpu);
    let groups = [
        gpu.bind("strip", STRIP_BINDINGS, &buffers.each_ref().map(wgpu::Buffer::as_entire_binding)),
        binder.bind(user, domain, below),
    ];
    let first_strip = Strip {
        dims: domain.dims().into(),
        first_row: 0,
        rows: strip_rows as u32,
        map_dims: domain.map.dims.into(),
        first_sample: [domain.window.first_column as u32, domain.window.first_row as u32],
        size_meters: domain.map.size_meters.to_array(),
        offset_meters: domain.offset_meters.to_array(),
        time_secs: job.globals.time_secs,
        sea_level_meters: job.globals.sea_level_meters.unwrap_or(0.0),
        flood_level_meters: job.globals.sea_level_meters.unwrap_or(-2.0 * MAX_HEIGHT_METERS),
        has_maps: has_maps.into(),
        wants_probe: wants_probe.into(),
        _padding: [0; 3],
        atlas: *atlas,
        _end: [0; 2],
    };

    let mut results = bytemuck::zeroed_vec(columns * rows);
    for (values, first_row) in results.chunks_mut(strip_rows * columns).zip((0..).step_by(strip_rows)) {
        job.report_progress(first_row as f32 / rows as f32);
        // A small grid is soon done, and one that is shown late is better than none.
        if first_row * columns >= STRIP_SAMPLES / 2 { job.cancel.check() } else { job.check_cancel_if_slow() }?;
        let strip = Strip { first_row: first_row as u32, rows: (values.len() / columns) as u32, ..first_strip };
        gpu.queue.write_buffer(strip_buffer, 0, bytemuck::bytes_of(&strip));
        if let Some(heights) = heights {
            let with_halo = first_row.saturating_sub(1) * columns..(first_row + strip_rows + 1).min(rows) * columns;
            let offset_bytes = if first_row == 0 { columns * size_of::<f32>() } else { 0 };
            gpu.queue.write_buffer(
                heights_buffer,
                offset_bytes as u64,
                bytemuck::cast_slice(&heights.values()[with_halo]),
            );
        }
        if has_maps {
            let at = |sample: usize| maps.each_ref().map(|map| map.as_ref().map_or(0.0, |map| map.values()[sample]));
            let texels: Vec<_> = (first_row * columns..).take(values.len()).map(at).collect();
            gpu.queue.write_buffer(maps_buffer, 0, bytemuck::cast_slice(&texels));
        }
        let mut encoder = gpu.encoder("bake");
        let mut pass = talweg_gpu::begin_compute("bake", &mut encoder);
        pass.set_pipeline(&kernel.pipeline);
        groups.iter().zip(0..).for_each(|(group, index)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(strip.dims[0].div_ceil(64), strip.rows, 1);
        drop(pass);
        gpu.read_buffer(encoder, results_buffer, values)?;
        if shader.has_loops()
            && let Some(fault) = binder.loop_fault(gpu.encoder("loop fault"))?
        {
            return Err(BuildError::Bake(Key::of(kernel), shader.explain(fault, user.loop_budget)));
        }
    }
    Ok(results)
}
