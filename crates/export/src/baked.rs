//! All of an export that needs the GPU, made and waiting to be written.

use std::sync::Arc;

use glam::DVec2;

use talweg_fields::Land;
use talweg_formats::{GeoKeys, GeoReference};

use talweg_graph::{Cache, Context, Evaluator, FieldSet, Globals, Graph, Result};
use talweg_operators::shader_access;

use crate::colours::Colours;
use crate::{ExportPlan, engines};

pub struct BakedExport {
    pub(crate) plan: Arc<ExportPlan>,
    pub(crate) globals: Globals,

    pub land: Land,
    /// With the masks and other derived fields that its files hold.
    pub maps: FieldSet,
    colours: Option<Colours>,
}

impl BakedExport {
    pub fn bake(
        plan: &Arc<ExportPlan>,
        (graph, globals): (&Graph, Globals),
        inputs: FieldSet,
        context: Context,
        cache: &mut Cache,
    ) -> Result<Self> {
        let (mut evaluator, mut maps) = (Evaluator::new(context, graph, globals, cache), inputs.clone());
        plan.maps().try_for_each(|id| evaluator.derive(&mut maps, id).map(drop))?;
        let colours = plan.colour.as_ref().map(|kernel| {
            let bake = |domain: &_, fields: &mut talweg_graph::Fields, job: &talweg_graph::Job| {
                Colours::bake(kernel, domain, fields, job)
            };
            evaluator.read(("colours", &shader_access(kernel)), &mut maps, bake)
        });
        let (colours, land) = (colours.transpose()?, inputs.land().value);
        Ok(Self { plan: Arc::clone(plan), globals, land, maps, colours })
    }

    pub(crate) fn colours(&self) -> &Colours {
        self.colours.as_ref().expect("a plan with a painted item has the colour shader")
    }

    /// Where the first heightmap that knows its place puts the terrain; or else metres from the terrain's middle.
    pub(crate) fn place(&self) -> GeoReference {
        let mut heightmaps = self.plan.heightmaps.iter();
        let placed = heightmaps
            .find_map(|placed| Some(placed.dem.place.as_ref()?.through(placed.uv_from_map_uv(&self.maps.domain))));
        let extent = self.land.lattice.size_meters.as_dvec2();
        placed.unwrap_or_else(|| GeoReference::upright(extent * DVec2::new(-0.5, 0.5), extent, GeoKeys::default()))
    }

    /// The splat layers, from 0, that have any weight anywhere.
    pub(crate) fn layers_in_use(&self) -> Vec<usize> {
        let is_used = |layer: &usize| {
            self.colours.iter().any(|colours| colours.splats[layer / 4].pixels.iter().any(|pixel| pixel[layer % 4] > 0))
        };
        (0..8).filter(is_used).collect()
    }

    /// What 0 and 65,535 stand for.
    pub(crate) fn height_range_meters(&self) -> (f32, f32) {
        self.plan.locked_range_meters.unwrap_or_else(|| self.land.heights.range())
    }

    pub(crate) fn extent(&self) -> engines::Extent {
        let size_meters = self.land.lattice.size_meters.as_dvec2();
        engines::Extent { tiling: self.plan.tiling, size_meters, range_meters: self.height_range_meters() }
    }

    pub(crate) fn mesh_error_meters(&self) -> f32 {
        let (lowest, highest) = self.land.heights.range();
        let to_one_digit = |meters: f32| format!("{meters:.0e}").parse().unwrap_or(meters);
        self.plan.mesh_error_meters.unwrap_or_else(|| to_one_digit((highest - lowest) / 1000.0).max(1e-6))
    }
}
