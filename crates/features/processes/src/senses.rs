//! What a shader that runs on the CPU is given of the land, the water and the fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use talweg_fields::{Dims, FieldId, Grid, LAKE, WATER};
use talweg_gpu::Gpu;
use talweg_graph::Result;
use talweg_interpreter::{Resource, Texels, TextureShape};
use talweg_loader::{BoundShader, CpuInputs, grid_resource};
use talweg_runtime::WaterMaps;

use crate::state::Surroundings;

enum SensedWater {
    Lakes(Arc<Grid>),
    /// Four floats for each sample: the depth, the two parts of the velocity, and one that is not used.
    Running(Dims, Vec<f32>),
}

pub struct Senses {
    pub user: CpuInputs,
    water: SensedWater,
    /// The sea's level, unless the water has the sea in it.
    pub flood_level_meters: Option<f32>,
}

fn read_water(gpu: &Gpu, view: &wgpu::TextureView) -> Result<Vec<f32>> {
    let halves: Vec<half::f16> = bytemuck::pod_collect_to_vec(&gpu.read_texture(view.texture())?);
    Ok(half::slice::HalfFloatSliceExt::to_f32_vec(&halves[..]))
}

impl Senses {
    /// The surroundings as they came in.
    pub fn still<P>(shader: &BoundShader<P>, surroundings: &Surroundings) -> Self {
        Self::with_fields(shader, surroundings, &BTreeMap::new())
    }

    fn with_fields<P>(
        shader: &BoundShader<P>,
        surroundings: &Surroundings,
        live: &BTreeMap<&FieldId, Arc<Grid>>,
    ) -> Self {
        let field = |id: &_| Arc::clone(live.get(id).unwrap_or_else(|| surroundings.mapped[id].read_back()));
        Self {
            user: CpuInputs::new(shader, &surroundings.domain, Arc::clone(&surroundings.below), field),
            water: SensedWater::Lakes(
                surroundings.lakes.clone().unwrap_or_else(|| Grid::zeros(Dims::square(2)).into()),
            ),
            flood_level_meters: surroundings.sea_level_meters,
        }
    }

    /// The surroundings as they are now. `live_field` gives a field that something else is changing.
    pub fn live<P>(
        shader: &BoundShader<P>,
        surroundings: &Surroundings,
        gpu: &Gpu,
        water: Option<&WaterMaps>,
        live_field: impl Fn(&FieldId) -> Result<Option<Arc<Grid>>>,
    ) -> Result<Self> {
        let mut live = BTreeMap::new();
        for id in shader.mapped_fields() {
            let grid = match water.filter(|_| [LAKE, WATER].contains(id)) {
                Some(water) => {
                    let texels = read_water(gpu, if *id == LAKE { &water.running } else { &water.with_sea })?;
                    Some(Arc::new(Grid::new(water.dims, texels.into_iter().step_by(4).collect())))
                }
                None => live_field(id)?,
            };
            live.extend(grid.map(|grid| (id, grid)));
        }
        let mut senses = Self::with_fields(shader, surroundings, &live);
        if let Some(water) = water.filter(|_| shader.shader.usage.calls("water_at")) {
            senses.water = SensedWater::Running(water.dims, read_water(gpu, &water.with_sea)?);
            senses.flood_level_meters = None;
        }
        Ok(senses)
    }

    /// The binding of `water_map`.
    pub fn water(&self) -> Resource<'_> {
        match &self.water {
            SensedWater::Lakes(depths) => grid_resource(depths),
            SensedWater::Running(dims, texels) => {
                let shape = TextureShape { size: (*dims).into(), mip_levels: 1, texels: Texels::Rgba32Float };
                Resource::Texture(shape, bytemuck::cast_slice(texels))
            }
        }
    }
}

/// Whether a shader reads running water, if there is any.
pub fn senses_water<P>(shader: &BoundShader<P>) -> bool {
    shader.shader.usage.calls("water_at") || shader.mapped_fields().any(|id| [LAKE, WATER].contains(id))
}
