//! Running a user's shader once for each sample of a domain.

use std::collections::BTreeMap;
use std::sync::Arc;

use talweg_core::Diagnostic;
use talweg_fields::{DEPOSIT, Dims, Domain, FLOW, FieldId, Grid, HEIGHT, LAKE, SharedGrid, WEAR};
use talweg_gpu::LazyGpu;
use talweg_graph::{Access, Fields, Global, Job, Reach, Result};
use talweg_loader::{BoundShader, Portable, ShaderPass, TextureInput, UserBinder};
use talweg_scene::Role;
use talweg_shader::{Program, UserShader};

use crate::atlas::{Atlas, NEAR_SAMPLES};
use crate::strips::on_gpu::{STRIP_BINDINGS, Sink};
use crate::strips::{ENTRY_POINT, Kernel, Strip, StripInputs, on_cpu, on_gpu};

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
    type Pipeline = Arc<Portable<wgpu::ComputePipeline>>;

    fn file(role: Role) -> &'static str {
        role.baking_pass
    }

    fn pipeline(_: &LazyGpu, _: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic> {
        Ok(Portable::new(program, |gpu, shader, module| {
            gpu.compute_pipeline(module, ENTRY_POINT, &[STRIP_BINDINGS, &UserBinder::bindings(shader)])
        }))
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
    let maps = FROM_MAPS.into_iter().filter(|(_, members)| reads_land(&bound.shader, members)).map(|(id, _)| id);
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
    reads_land(shader, FROM_HEIGHT) || reads_land(shader, FROM_NEIGHBOURS)
}

/// Whether a shader reads any of these members of the land. Another input may have a `depth` that is not the water's.
fn reads_land(shader: &UserShader, members: &[&str]) -> bool {
    shader.role.is_on_land && shader.usage.reads_any(members)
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
    let words = bytemuck::cast_slice_mut(&mut results);
    let inputs = strip_inputs(kernel, domain, fields, job)?;
    if job.is_draft() {
        on_gpu::run(&inputs, Sink::Memory(words, size_of::<T>() / size_of::<u32>()), wants_probe, job)?;
    } else {
        on_cpu::run(&inputs, words, wants_probe, job)?;
    }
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
    let grid = device.gpu().scoped(|| device.zeros(domain.dims()))?;
    on_gpu::run(&strip_inputs(kernel, domain, fields, job)?, Sink::Device(&grid), false, job)?;
    let (lowest, highest) = device.record("shaders", |recorder| recorder.range(&grid))?;
    Ok(BakedGrid { values: grid.into(), is_within_limit: lowest >= -limit && highest <= limit })
}

pub(crate) fn strip_inputs(kernel: &Kernel, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<StripInputs> {
    let shader = &kernel.shader;
    let heights = if reads_heights(shader) { fields.shared_unless_zero(&HEIGHT)? } else { None };
    let mut maps = [const { None }; 4];
    for (map, (id, members)) in maps.iter_mut().zip(FROM_MAPS) {
        if reads_land(shader, members) {
            *map = fields.shared_unless_zero(&id)?;
        }
    }
    let atlas = Atlas::new(domain, &kernel.textures, fields);
    let mut mapped = BTreeMap::new();
    for id in kernel.mapped_fields() {
        mapped.insert(id.clone(), atlas.texels_of(id, fields, job)?);
    }
    let below = if shader.usage.calls("below_at") {
        atlas.texels_of(&HEIGHT, fields, job)?
    } else {
        Grid::zeros(Dims::square(2)).into()
    };
    Ok(StripInputs {
        kernel: kernel.clone(),
        domain: *domain,
        strip: Strip::of(domain, atlas, job),
        mapped,
        below,
        heights,
        maps,
    })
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
