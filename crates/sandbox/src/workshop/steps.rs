//! Planning the stack.

use std::sync::Arc;

use hecs::Entity;
use talweg_core::components::{Layer, Sea, Terrain};
use talweg_core::{Diagnostic, Dims, Role};

use super::Planner;
use crate::session::Request;
use crate::stack::{Action, Erosion, StackPlan, Step, Surroundings};
use crate::{Backend, Goal, Options};

/// About the most that a build holds for each sample at once.
const PEAK_BYTES_A_SAMPLE: [usize; 2] = [16, 64];

impl Planner<'_> {
    pub(super) fn stack(&mut self, request: &Request, options: &Options) -> Result<StackPlan, Diagnostic> {
        let scene = self.inputs.scene;
        let mut steps = Vec::new();
        for entity in scene.enabled_entities() {
            let action = self.action(entity)?;
            steps.extend(action.map(|action| Step { name: scene.name(entity), kind: scene.kind(entity).name, action }));
        }
        // This holds without erosion too, so that the same land can be exported with and without it.
        let time_secs = if steps.iter().any(Step::is_erosion) { 0.0 } else { request.time_secs };
        steps.retain(|step| options.erodes || !step.is_erosion());

        let terrain = scene.single::<Terrain>().unwrap_or_default();
        let dims = match request.goal {
            Goal::Map { dims: Some(dims), .. } => dims,
            _ => terrain.lattice().dims,
        };
        self.check_memory(dims, steps.iter().any(Step::is_erosion))?;

        let has_gpu_pass =
            |step: &Step| matches!(step.action, Action::Erode { pass: Erosion::Thermal(_) | Erosion::Droplets(_), .. });
        let uses_gpu = options.backend == Backend::Gpu || (options.backend == Backend::Auto && !self.gpu.is_software());
        let gpu_kernels = (uses_gpu && steps.iter().any(has_gpu_pass))
            .then(|| self.stores.programs.kernels(self.gpu, self.inputs.files, self.inputs.library))
            .transpose()?;
        let keeps_lakes = steps
            .iter()
            .any(|step| matches!(&step.action, Action::Erode { pass: Erosion::Fluvial(pass), .. } if pass.lakes));
        let sea_level_meters = scene.single::<Sea>().map(|sea| sea.level_meters);
        Ok(StackPlan {
            lattice: terrain.lattice(),
            dims,
            offset_meters: terrain.pan_meters + terrain.drift_meters_per_sec * time_secs,
            surroundings: Surroundings { time_secs, sea_level_meters, keeps_lakes },
            steps,
            gpu_kernels,
            tracks_wear: false,
            wants_flow: false,
        })
    }

    fn action(&mut self, entity: Entity) -> Result<Option<Action>, Diagnostic> {
        let scene = self.inputs.scene;
        if let Some(Layer { normalise_meters, .. }) = scene.get(entity) {
            return Ok(Some(Action::Layer {
                kernel: Arc::new(self.tuned(Some(entity), Role::Elevation)?),
                normalise_meters,
            }));
        }
        let pass = (scene.get(entity).map(Erosion::Fluvial))
            .or(scene.get(entity).map(Erosion::Thermal))
            .or(scene.get(entity).map(Erosion::Droplets));
        pass.map(|pass| {
            Ok(Action::Erode { pass, rain: self.mask_in(entity, "rain")?, hardness: self.mask_in(entity, "hardness")? })
        })
        .transpose()
    }

    /// Reserving address space touches no memory, and the system refuses what it could never provide.
    fn check_memory(&self, dims: Dims, erodes: bool) -> Result<(), Diagnostic> {
        let bytes = dims.samples().saturating_mul(PEAK_BYTES_A_SAMPLE[usize::from(erodes)]);
        Vec::<u8>::new().try_reserve_exact(bytes).map_err(|_| {
            let message = format!(
                "a grid of {dims} needs about {} GiB, which is more memory than is available",
                bytes.div_ceil(1 << 30)
            );
            Diagnostic::in_file(self.inputs.file.path(), message)
        })
    }
}
