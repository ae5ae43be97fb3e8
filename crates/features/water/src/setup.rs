//! Planning running water, and joining it to the finished land.

use std::sync::Arc;

use talweg_core::{Bits, Diagnostic, Keyed};
use talweg_fields::{FieldId, Grid, Land};
use talweg_graph::{Evaluator, FieldSet, Planner, Result};
use talweg_loader::Memo;
use talweg_scene::Scene;

use crate::solver::{Bed, MAX_SAMPLES_A_SIDE, WaterKernels};
use crate::{Floater, Simulation};

const MAX_FLOATERS: u64 = 1_000_000;

pub struct WaterPlan {
    kernels: Keyed<Arc<WaterKernels>>,
    pub hardness: Option<FieldId>,
}

/// All that water needs in order to run.
#[derive(Clone)]
pub struct WaterSetup {
    pub(crate) bed: Keyed<Bed>,
    /// The land, on the bed's grid.
    pub(crate) land: Land,
    pub(crate) kernels: Keyed<Arc<WaterKernels>>,
    pub(crate) scene: Arc<Scene>,
    /// Counts up whenever `scene` changes.
    pub(crate) revision: u64,
}

impl WaterPlan {
    pub fn new(planner: &mut Planner) -> Result<Self, Diagnostic> {
        let count: u64 = planner.scene().all::<Floater>().iter().map(|floater| u64::from(floater.count)).sum();
        if count > MAX_FLOATERS {
            return Err(planner
                .loader
                .inputs
                .scene_error(format!("{count} things are afloat, and the limit is {MAX_FLOATERS}")));
        }
        let hardness = match planner.scene().each::<Simulation>().next() {
            Some((entity, _)) => planner.hardness_in::<Simulation>(entity)?,
            None => planner.rock_hardness(),
        };
        Ok(Self { kernels: planner.loader.engine(WaterKernels::SHADERS, WaterKernels::new)?, hardness })
    }

    /// Joins the plan to the finished land. `land` is the land of `fields`, perhaps with strokes that the stack has yet
    /// to build. Hardness comes from `fields`.
    pub fn setup(
        &self,
        evaluator: &mut Evaluator,
        memo: &mut Memo,
        fields: &FieldSet,
        land: &Keyed<Land>,
        scene: &Arc<Scene>,
        revision: u64,
    ) -> Result<WaterSetup> {
        let mut hardness = None;
        if let Some(id) = &self.hardness {
            let mut fields = memo.compute(fields, |fields| fields.at_most(MAX_SAMPLES_A_SIDE)).value;
            evaluator.derive(&mut fields, id)?;
            hardness = Some(fields.keyed(id));
        }
        let sea_level_meters = scene.single::<talweg_scene::components::Sea>().map(|sea| Bits(sea.level_meters));
        let land = memo.compute(land, |land| land.at_most(MAX_SAMPLES_A_SIDE));
        let bed = memo.compute((&land, hardness, sea_level_meters), |(land, hardness, sea_level_meters)| Bed {
            lattice: land.lattice,
            heights: Arc::clone(land.heights.read_back()),
            hardness: hardness.map(|grid| Arc::new(Grid::map(&grid, |value| value.clamp(0.0, 1.0)))),
            sea_level_meters: sea_level_meters.map(|level| level.0),
        });
        Ok(WaterSetup { bed, land: land.value, kernels: self.kernels.clone(), scene: Arc::clone(scene), revision })
    }
}
