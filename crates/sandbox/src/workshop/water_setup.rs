//! Planning running water, and joining it to the finished land.

use std::sync::Arc;

use talweg_core::components::{Floater, Simulation};
use talweg_core::{CancelFlag, Diagnostic, Key};
use talweg_erosion::ErosionError;
use talweg_erosion::water::{Bed, MAX_SAMPLES_A_SIDE, WaterKernels};
use talweg_fields::Land;

use super::{Finishing, Planner, Workshop};
use crate::WaterSetup;
use crate::stack::{Baker, Kernel, Surroundings};

const MAX_FLOATERS: u64 = 1_000_000;

pub struct WaterPlan {
    kernels: (Key, Arc<WaterKernels>),
    pub hardness: Option<Arc<Kernel>>,
}

impl Planner<'_> {
    pub(super) fn water_setup(&mut self) -> Result<WaterPlan, Diagnostic> {
        let scene = self.inputs.scene;
        let count: u64 = scene.all::<Floater>().iter().map(|floater| u64::from(floater.count)).sum();
        if count > MAX_FLOATERS {
            let cause = format!("{count} things are afloat, and the limit is {MAX_FLOATERS}");
            return Err(Diagnostic::in_file(self.inputs.file.path(), cause));
        }
        let hardness = scene.each::<Simulation>().next().map(|(entity, _)| self.mask_in(entity, "hardness"));
        let kernels = self.stores.programs.water(self.gpu, self.inputs.files, self.inputs.library)?;
        Ok(WaterPlan { kernels, hardness: hardness.transpose()?.flatten() })
    }
}

impl Workshop {
    pub fn water_setup(&mut self, plan: &WaterPlan, finishing: &Finishing) -> Result<WaterSetup, ErosionError> {
        let Finishing { built, surroundings, request, .. } = *finishing;
        // Time stands still for the land under running water.
        let surroundings = Surroundings { time_secs: 0.0, ..surroundings };
        let (land_key, land) = finishing.sketched.as_ref().map_or((built.key, &built.land), |(key, land)| (*key, land));
        let (gpu, stores) = (&self.gpu, &mut self.stores.dressing);
        let bake = |mask: &Arc<Kernel>| {
            let key = built.key.and(&mask.key_in(surroundings));
            let land = || built.land.at_most(MAX_SAMPLES_A_SIDE);
            stores.hardness.get_or_try(key, || Baker::new(gpu, land(), surroundings, &CancelFlag::default()).mask(mask))
        };
        let hardness = plan.hardness.as_ref().map(bake).transpose()?;
        let land: Land = stores.basin_lands.get_or(land_key, || land.at_most(MAX_SAMPLES_A_SIDE));
        stores.hardness.sweep();
        stores.basin_lands.sweep();
        let sea_level_meters = surroundings.sea_level_meters;
        Ok(WaterSetup {
            bed_key: land_key.and(&(plan.hardness.as_ref().map(|mask| mask.key_in(surroundings)), sea_level_meters)),
            revision: request.revision,
            bed: Bed { lattice: land.lattice, heights: Arc::clone(&land.heights), hardness, sea_level_meters },
            land,
            kernels: Arc::clone(&plan.kernels.1),
            scene: Arc::clone(&request.scene),
        })
    }
}
