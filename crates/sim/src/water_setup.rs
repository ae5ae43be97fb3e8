//! Planning running water, and joining it to the finished land.

use std::sync::Arc;

use talweg_assets::Memo;
use talweg_core::components::{Floater, Simulation, Strata};
use talweg_core::{Bits, Diagnostic, Keyed, Scene};
use talweg_erosion::water::{Bed, MAX_SAMPLES_A_SIDE, WaterKernels};
use talweg_fields::{FieldId, Grid, HARDNESS, Land};
use talweg_graph::{Evaluator, FieldSet, Planner, Result};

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
    /// The scene's revision, as `Session::revision` counts it.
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
        let settings = planner.scene().each::<Simulation>().next();
        let of_strata = planner.scene().single::<Strata>().map(|_| HARDNESS);
        let hardness = match settings {
            Some((entity, _)) => planner.hardness_in::<Simulation>(entity)?,
            None => of_strata,
        };
        Ok(Self { kernels: planner.loader.engine(WaterKernels::SHADERS, WaterKernels::new)?, hardness })
    }

    /// Joins the plan to the finished land. `land` is the land of `fields`, perhaps with strokes that the stack has yet
    /// to build. Hardness comes from `fields`.
    pub fn setup(
        &self,
        (evaluator, memo): (&mut Evaluator, &mut Memo),
        (fields, land): (&FieldSet, &Keyed<Land>),
        (scene, revision): (&Arc<Scene>, u64),
    ) -> Result<WaterSetup> {
        let mut hardness = None;
        if let Some(id) = &self.hardness {
            let mut fields = memo.get(fields, |_, fields| fields.at_most(MAX_SAMPLES_A_SIDE)).value;
            evaluator.derive(&mut fields, id)?;
            hardness = Some(fields.keyed(id));
        }
        let sea_level_meters = scene.single::<talweg_core::components::Sea>().map(|sea| Bits(sea.level_meters));
        let land = memo.get(land, |_, land| land.at_most(MAX_SAMPLES_A_SIDE));
        let bed = memo.get((&land, hardness, sea_level_meters), |_, (land, hardness, sea_level_meters)| Bed {
            lattice: land.lattice,
            heights: Arc::clone(&land.heights),
            hardness: hardness.map(|grid| Arc::new(Grid::map(&grid, |value| value.clamp(0.0, 1.0)))),
            sea_level_meters: sea_level_meters.map(|level| level.0),
        });
        Ok(WaterSetup { bed, land: land.value, kernels: self.kernels.clone(), scene: Arc::clone(scene), revision })
    }
}

impl WaterSetup {
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.bed.key, self.revision) == (other.bed.key, other.revision) && self.shares_kernels(other)
    }

    /// Whether water that began under `older` can go on under this setup.
    pub(crate) fn can_continue(&self, older: &Self) -> bool {
        self.bed.lattice == older.bed.lattice && self.shares_kernels(older)
    }

    /// Compares the kernels by address, since keys would not tell a lost device's kernels from its replacement's.
    fn shares_kernels(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.kernels, &other.kernels)
    }
}
