//! The last step: from finished land to a stage that can be drawn, or to what an export writes.

use std::sync::Arc;

use talweg_core::{CancelFlag, Key, Stroke};
use talweg_erosion::ErosionError;
use talweg_fields::{Grid, Land, Probe};
use talweg_render::{GpuScene, Ground, InstanceBatch, UserInputs, UserPass};

use super::look::Look;
use super::{Purpose, Workshop};
use crate::cache::Cache;
use crate::session::Request;
use crate::simulation::filled_at_start;
use crate::stack::{Baker, BoundShader, Built, Surroundings};
use crate::viewport::Preview;
use crate::{BakedExport, Drawable, Product};

#[derive(Default)]
pub struct Dressing {
    grounds: Cache<Arc<Ground>>,
    inputs: Cache<UserInputs>,
    batches: Cache<InstanceBatch>,
    probes: Cache<Option<Arc<Probe>>>,
    pub(super) hardness: Cache<Arc<Grid>>,
    pub(super) basin_lands: Cache<Land>,
}

pub struct Finishing<'a> {
    pub built: &'a Built,
    pub preview: Option<&'a Preview>,
    /// The land with strokes that the stack has not caught up with. Masks and scatter wait for it.
    pub sketched: Option<(Key, Land)>,
    /// A stroke on the mask that is shown.
    pub painting: Option<&'a Stroke>,
    pub request: &'a Request,
    pub surroundings: Surroundings,
}

impl Workshop {
    pub fn finish(&mut self, purpose: &Purpose, finishing: &Finishing) -> Result<Option<Product>, ErosionError> {
        let Finishing { built, preview, request, surroundings, .. } = *finishing;
        let (gpu, cancel) = (self.gpu.clone(), CancelFlag::default());
        Ok(match purpose {
            Purpose::Nothing => None,
            Purpose::Export(recipe) => {
                let fill = || filled_at_start(&request.scene, &built.land, surroundings.sea_level_meters);
                let filled = recipe.shows_water().then(fill).flatten();
                let export = BakedExport::bake(&gpu, recipe, filled.as_ref().unwrap_or(&built.land), surroundings)?;
                Some(Product::Export(Arc::new(export)))
            }
            Purpose::Picture(look) => {
                let mut baker = Baker::new(&gpu, built.land.clone(), surroundings, &cancel);
                let (key, stage) = gpu.scoped(|| self.stage(look, finishing, &mut baker))??;
                Some(Product::Picture(Box::new(Drawable {
                    key,
                    gpu_scene: stage,
                    scene: Arc::clone(&request.scene),
                    time_secs: surroundings.time_secs,
                    tunings: [look.colour.key, look.water.key],
                    preview: preview.cloned(),
                })))
            }
        })
    }

    fn ground(
        &mut self,
        look: &Look,
        finishing: &Finishing,
        baker: &mut Baker,
    ) -> Result<(Key, Arc<Ground>), ErosionError> {
        let (gpu, dressing, built, (passes_key, passes)) =
            (&self.gpu, &mut self.stores.dressing, finishing.built, &look.passes);
        let mut key = built.key.and(passes_key);
        let mut ground = dressing.grounds.get_or(key, || Arc::new(Ground::new(gpu, passes, &built.land)));
        if let Some((kernel, mask_name)) = &look.probed {
            key = key.and(&(kernel.key_in(finishing.surroundings), mask_name));
            let probe = dressing.probes.get_or_try(key, || match (baker.probe(kernel)?, mask_name) {
                (None, Some(name)) => {
                    baker.mask(kernel).map(|mask| Some(Arc::new(Probe::of_mask(name.clone(), Grid::clone(&mask)))))
                }
                (probe, _) => Ok(probe),
            })?;
            ground = dressing.grounds.get_or(key, || Arc::new(ground.with_probe(probe.or(built.land.probe.clone()))));
        }
        if let Some(stroke) = finishing.painting {
            let name = look.probed.as_ref().and_then(|(_, name)| name.clone());
            let shown = ground.land.probe.as_ref().filter(|_| name.is_some());
            let mut mask = shown.map_or_else(|| Grid::zeros(built.land.lattice.dims), |probe| probe.values.clone());
            stroke.apply(&mut mask, &built.land);
            key = key.and(stroke);
            ground = Arc::new(ground.with_probe(Some(Arc::new(Probe::of_mask(name.unwrap_or_default(), mask)))));
        }
        if let Some((sketch_key, land)) = &finishing.sketched {
            key = key.and(sketch_key);
            ground = dressing.grounds.get_or(key, || Arc::new(ground.reshaped(gpu, passes, land)));
        }
        Ok((key, ground))
    }

    fn stage(
        &mut self,
        look: &Look,
        finishing: &Finishing,
        baker: &mut Baker,
    ) -> Result<(Key, GpuScene), ErosionError> {
        let Finishing { built, preview, surroundings, .. } = *finishing;
        let (ground_key, ground) = self.ground(look, finishing, baker)?;
        let (gpu, dressing, passes) = (&self.gpu, &mut self.stores.dressing, &look.passes.1);
        let mut key = look.key.and(&ground_key);

        let mut user_pass = |tuned: &BoundShader<wgpu::RenderPipeline>| {
            // Time reaches the shader itself when it is drawn; only the masks that it reads are baked for a moment.
            let inputs_key =
                tuned.masks().fold(tuned.key, |key, mask| key.and(&(built.key, mask.key_in(surroundings))));
            key = key.and(&inputs_key);
            let inputs = dressing.inputs.get_or_try(inputs_key, || baker.inputs(tuned))?;
            Ok::<_, ErosionError>(UserPass { pipeline: tuned.pipeline.clone(), inputs })
        };
        let (colour, water) = (user_pass(&look.colour)?, user_pass(&look.water)?);

        let mut batches = Vec::new();
        // Planting takes as long as all the rest, and for a preview would have to be done again in a moment.
        for scatter in look.scatters.iter().filter(|_| preview.is_none()) {
            let flock_key = scatter.key.and(&(built.key, scatter.mask.as_ref().map(|mask| mask.key_in(surroundings))));
            key = key.and(&flock_key);
            batches.push(dressing.batches.get_or_try(flock_key, || {
                let mask = scatter.mask.as_ref().map(|mask| baker.mask(mask)).transpose()?;
                Ok::<_, ErosionError>(InstanceBatch::new(
                    gpu,
                    &scatter.settings,
                    Arc::clone(&scatter.model),
                    &built.land,
                    mask.as_deref(),
                ))
            })?);
        }
        dressing.grounds.sweep();
        dressing.probes.sweep();
        dressing.inputs.sweep();
        dressing.batches.sweep();
        let (passes, environment) = (Arc::clone(passes), Arc::clone(&look.environment));
        let (cloud_noise, frame) = (look.cloud_noise.clone(), look.frame.clone());
        Ok((key, GpuScene { passes, ground, colour, water, environment, cloud_noise, frame, batches }))
    }
}
