//! Running a user's shader once for each sample of a domain.

use talweg_compute::{DeviceGrid, map_texture};
use talweg_core::{Diagnostic, Key, Keyed};
use talweg_fields::{DEPOSIT, Dims, Domain, FLOW, FieldId, Grid, HEIGHT, LAKE, SharedGrid, WEAR};
use talweg_gpu::Gpu;
use talweg_graph::{Access, Fields, Global, Job, Reach, Result};
use talweg_loader::{BoundShader, ShaderPass, TextureInput, UserBinder};
use talweg_scene::Role;
use talweg_shader::UserShader;

use crate::atlas::{Atlas, NEAR_SAMPLES};
use crate::strips;
use crate::strips::{STRIP_BINDINGS, Sink, StripInputs};

/// The largest side of the texture behind `below_at`. A larger grid is read from a coarser copy.
const MAX_SAMPLES_BELOW: usize = 8193;

/// The members of a shader's input that depend on the heights.
const FROM_HEIGHT: &[&str] = &["below", "height", "water_depth", "depth"];
pub(crate) const FROM_NEIGHBOURS: &[&str] = &["normal", "slope", "curvature"];
const FROM_SEA_LEVEL: &[&str] = &["sea_level", "water_depth", "depth"];
/// Each map, with the input members that depend on it, in the order of `maps` in `stack/strip.wgsl`.
const FROM_MAPS: [(FieldId, &[&str]); 4] =
    [(FLOW, &["flow"]), (WEAR, &["wear"]), (DEPOSIT, &["deposit"]), (LAKE, &["water_depth", "depth"])];

/// The pass that `bake` runs.
pub struct Bake;

impl ShaderPass for Bake {
    type Pipeline = wgpu::ComputePipeline;

    fn file(role: Role) -> &'static str {
        role.baking_pass
    }

    fn pipeline(gpu: &Gpu, shader: &UserShader, module: &wgpu::ShaderModule) -> Self::Pipeline {
        gpu.compute_pipeline(module, "bake", &[STRIP_BINDINGS, &UserBinder::bindings(shader)])
    }
}

/// A shader that is ready for `bake`.
pub type Kernel = BoundShader<wgpu::ComputePipeline>;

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

/// Runs a shader, and returns each sample's result or, with `wants_probe`, what was passed to `probe` there. The
/// calling operator must declare `shader_access`.
pub fn bake<T: bytemuck::Pod>(
    kernel: &Kernel,
    wants_probe: bool,
    domain: &Domain,
    fields: &mut Fields,
    job: &Job,
) -> Result<Vec<T>> {
    let mut results: Vec<T> = bytemuck::zeroed_vec(domain.dims().samples());
    let sink = Sink::Memory(bytemuck::cast_slice_mut(&mut results), size_of::<T>() / size_of::<u32>());
    bake_into(sink, kernel, wants_probe, domain, fields, job)?;
    Ok(results)
}

pub struct BakedGrid {
    pub values: SharedGrid,
    /// Whether every value is within the `limit` of 0 that `bake_grid` was given. A NaN is not.
    pub is_within_limit: bool,
}

/// Runs a shader that returns one number a sample. The result stays on the device if the job's fields do.
pub fn bake_grid(kernel: &Kernel, limit: f32, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<BakedGrid> {
    let Some(device) = job.device_for(domain.dims()) else {
        let grid = Grid::new(domain.dims(), bake(kernel, false, domain, fields, job)?);
        // Counting is vectorised, and searching is not.
        let is_within_limit =
            grid.values().iter().filter(|value| value.abs() <= limit).count() == domain.dims().samples();
        return Ok(BakedGrid { values: grid.into(), is_within_limit });
    };
    let grid = job.gpu.scoped(|| device.zeros(domain.dims()))?;
    bake_into(Sink::Device(&grid), kernel, false, domain, fields, job)?;
    let (lowest, highest) = device.record("shaders", |recorder| recorder.range(&grid))?;
    Ok(BakedGrid { values: grid.into(), is_within_limit: lowest >= -limit && highest <= limit })
}

fn bake_into(
    sink: Sink,
    kernel: &Kernel,
    wants_probe: bool,
    domain: &Domain,
    fields: &mut Fields,
    job: &Job,
) -> Result<()> {
    let inputs = strip_inputs(kernel, domain, fields, job)?;
    job.gpu.scoped(|| strips::run(&inputs, sink, wants_probe, domain, job))?
}

pub(crate) fn strip_inputs(kernel: &Kernel, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<StripInputs> {
    let gpu = job.gpu;
    let shader = &kernel.shader;
    let heights = if reads_heights(shader) { fields.shared_unless_zero(&HEIGHT)? } else { None };
    let mut maps = [const { None }; 4];
    for (map, (id, members)) in maps.iter_mut().zip(FROM_MAPS) {
        if shader.usage.reads_any(members) {
            *map = fields.shared_unless_zero(&id)?;
        }
    }
    let atlas = Atlas::new(domain, &kernel.textures, fields);
    gpu.scoped(|| {
        let user = kernel.inputs(|id| {
            atlas
                .texels_of(id, fields, job)
                .map(|grid| Keyed { key: Key::unique(), value: map_texture(gpu, id, &grid) })
        })?;
        let below = if shader.usage.calls("below_at") {
            atlas.texels_of(&HEIGHT, fields, job)?
        } else {
            Grid::zeros(Dims::square(2)).into()
        };
        let below = heights_texture(gpu, &below, if atlas.is_empty() { MAX_SAMPLES_BELOW } else { usize::MAX })?;
        Ok(StripInputs {
            pipeline: kernel.pipeline.value.clone(),
            key: Key::of(kernel),
            user,
            below,
            atlas,
            heights,
            maps,
        })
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
    let count = samples.iter().filter(|sample| !is_sound(sample)).count();
    if count == 0 {
        return None;
    }
    let first = samples.iter().position(|sample| !is_sound(sample))?;
    let (column, row) = domain.window.samples().nth(first)?;
    let place = domain.map.position_meters(row * domain.map.dims.columns + column);
    Some(kernel.shader.error(format!(
        "the result {fault} at {count} of {} samples, first at x = {:.2} m, z = {:.2} m (column {column}, row {row}); look \
         for a division by zero, or `pow`, `sqrt` or `log` of a negative number",
        samples.len(), place.x, place.y,
    )))
}

fn heights_texture(gpu: &Gpu, heights: &SharedGrid, most_a_side: usize) -> Result<wgpu::TextureView> {
    let label = "heights below";
    let dims = heights.dims().at_most(most_a_side.min(gpu.device.limits().max_texture_dimension_2d as usize));
    match heights.remote::<DeviceGrid>().filter(|remote| remote.dims == dims) {
        Some(remote) => remote.device.record("textures", |recorder| Ok(recorder.texture_of(label, remote))),
        None => Ok(gpu.texture_of(
            label,
            dims.into(),
            wgpu::TextureFormat::R32Float,
            &[bytemuck::cast_slice(heights.read_back().fitted_to(dims).values())],
        )),
    }
}
