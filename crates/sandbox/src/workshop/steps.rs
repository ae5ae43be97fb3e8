//! Planning the stack.

use std::sync::Arc;

use hecs::Entity;
use talweg_core::components::{Heightmap, Layer, Sculpt, Sea, Terrain};
use talweg_core::{Diagnostic, Key, Role, limits};
use talweg_fields::Dims;

use super::Planner;
use crate::session::Request;
use crate::stack::{Action, Erosion, StackPlan, Stamp, Step, Surroundings};
use crate::{Backend, Goal, Options};

/// About the most that a build holds for each sample at once.
const PEAK_BYTES_A_SAMPLE: [usize; 2] = [16, 64];

impl Planner<'_> {
    pub(super) fn stack(&mut self, request: &Request, dims: Dims, options: &Options) -> Result<StackPlan, Diagnostic> {
        let scene = self.inputs.scene;
        let mut steps = Vec::new();
        for entity in scene.enabled_entities() {
            let action = self.action(entity)?;
            steps.extend(action.map(|action| Step {
                name: scene.name(entity),
                kind: scene.kinds(entity).step().map_or("", |kind| kind.name),
                action,
            }));
        }
        // This holds without erosion too, so that the same land can be exported with and without it.
        let is_held = steps.iter().any(Step::is_erosion) || scene.simulation().is_some();
        let time_secs = if is_held { 0.0 } else { request.time_secs };
        steps.retain(|step| options.erodes || !step.is_erosion());

        let terrain = scene.single::<Terrain>().unwrap_or_default();
        limits::check_memory(dims, PEAK_BYTES_A_SAMPLE[usize::from(steps.iter().any(Step::is_erosion))])
            .map_err(|cause| Diagnostic::in_file(self.inputs.file.path(), cause))?;

        let lattice = terrain.lattice().with_dims(dims);
        if steps.iter().any(Step::climbs_levels) && talweg_erosion::is_too_thin(lattice) {
            let cell = lattice.cell_meters();
            let cause = format!(
                "the cells of this {dims} grid are {} x {} m, and erosion works on square ones, so it leaves out its finest gullies",
                cell.x, cell.y
            );
            self.notes.add(Diagnostic::in_file(self.inputs.file.path(), cause).into_warning());
        }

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
            surroundings: Surroundings {
                time_secs,
                sea_level_meters,
                keeps_lakes,
                keeps_probes: matches!(request.goal, Goal::Picture(_)),
            },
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
        if let Some(settings) = scene.get(entity) {
            let stamp = self.stamp(entity, settings).map_err(|fault| self.notes.fail(fault));
            return Ok(stamp.ok().flatten().map(|stamp| Action::Stamp(Arc::new(stamp))));
        }
        if let Some(Sculpt { strokes }) = scene.get(entity) {
            return Ok(Some(Action::Sculpt(Key::of(&strokes), strokes)));
        }
        if let Some(spline) = scene.get(entity) {
            return Ok(Some(Action::Spline(spline)));
        }
        let pass = (scene.get(entity).map(Erosion::Fluvial))
            .or(scene.get(entity).map(Erosion::Thermal))
            .or(scene.get(entity).map(Erosion::Droplets));
        pass.map(|pass| {
            Ok(Action::Erode { pass, rain: self.mask_in(entity, "rain")?, hardness: self.mask_in(entity, "hardness")? })
        })
        .transpose()
    }

    fn stamp(&mut self, entity: Entity, mut settings: Heightmap) -> Result<Option<Stamp>, Diagnostic> {
        let Some(file) = self.inputs.heightmap(entity, &settings)? else { return Ok(None) };
        let key = file.dem_key(&settings);
        let dem = self.stores.dems.get_or(key, || file.dem_for(&settings).map(Arc::new))?;
        let terrain = self.inputs.scene.single::<Terrain>().unwrap_or_default();
        let misfit;
        (settings.size_meters, misfit) = file.extent(&dem, &settings, terrain.size_meters);
        file.warnings(&dem).into_iter().chain(misfit).for_each(|warning| self.notes.add(warning));
        self.notes.stamp_sizes_meters.insert(self.inputs.scene.name(entity), settings.size_meters);
        Ok(Some(Stamp { key: key.and(&settings), dem, settings }))
    }
}
