//! The last step: from finished land to a stage that can be drawn, or to what an export writes.

use std::sync::Arc;

use talweg_core::{CancelFlag, Key, Scene};
use talweg_erosion::ErosionError;
use talweg_render::{Flock, Ground, Stage, UserInputs, UserPass};

use super::look::{Look, ScatterPlan};
use super::{Purpose, Workshop};
use crate::cache::Cache;
use crate::stack::{Baker, Built, Surroundings, Tuned};
use crate::viewport::Preview;
use crate::{Bundle, Product, Staged};

#[derive(Default)]
pub struct Dressing {
    grounds: Cache<Arc<Ground>>,
    inputs: Cache<UserInputs>,
    flocks: Cache<Flock>,
}

impl Workshop {
    pub fn finish(
        &mut self,
        purpose: &Purpose,
        built: &Built,
        preview: Option<&Preview>,
        scene: &Arc<Scene>,
        surroundings: Surroundings,
    ) -> Result<Product, ErosionError> {
        let (gpu, cancel) = (self.gpu.clone(), CancelFlag::default());
        let mut baker = Baker::new(&gpu, built.land.clone(), surroundings, &cancel);
        match purpose {
            Purpose::Export(recipe) => Ok(Product::Export(Arc::new(Bundle::bake(recipe, &built.land, &mut baker)?))),
            Purpose::Picture(look) => {
                // Planting takes as long as all the rest, and would have to be done again in a moment.
                let scatters = if preview.is_some() { &[][..] } else { &look.scatters };
                let (key, stage) = gpu.scoped(|| self.stage((look, scatters), built, &mut baker, surroundings))??;
                let tunings = [look.colour.key, look.water.key];
                Ok(Product::Picture(Box::new(Staged {
                    key,
                    stage,
                    scene: Arc::clone(scene),
                    time_secs: surroundings.time_secs,
                    tunings,
                    preview: preview.cloned(),
                })))
            }
        }
    }

    fn stage(
        &mut self,
        (look, scatters): (&Look, &[ScatterPlan]),
        built: &Built,
        baker: &mut Baker,
        surroundings: Surroundings,
    ) -> Result<(Key, Stage), ErosionError> {
        let (gpu, dressing) = (&self.gpu, &mut self.stores.dressing);
        let (passes_key, passes) = &look.passes;
        let ground =
            dressing.grounds.get_or(built.key.and(passes_key), || Arc::new(Ground::new(gpu, passes, &built.land)));
        let mut key = look.key.and(&built.key);

        let mut user_pass = |tuned: &Tuned<wgpu::RenderPipeline>| {
            // Time reaches the shader itself when it is drawn; only the masks that it reads are baked for a moment.
            let inputs_key =
                tuned.masks().fold(tuned.key, |key, mask| key.and(&(built.key, mask.key_in(surroundings))));
            key = key.and(&inputs_key);
            let inputs = dressing.inputs.get_or_try(inputs_key, || baker.inputs(tuned))?;
            Ok::<_, ErosionError>(UserPass { pipeline: tuned.pipeline.clone(), inputs })
        };
        let (colour, water) = (user_pass(&look.colour)?, user_pass(&look.water)?);

        let mut flocks = Vec::new();
        for scatter in scatters {
            let flock_key = scatter.key.and(&(built.key, scatter.mask.as_ref().map(|mask| mask.key_in(surroundings))));
            key = key.and(&flock_key);
            flocks.push(dressing.flocks.get_or_try(flock_key, || {
                let mask = scatter.mask.as_ref().map(|mask| baker.mask(mask)).transpose()?;
                Ok::<_, ErosionError>(Flock::new(
                    gpu,
                    &scatter.settings,
                    Arc::clone(&scatter.model),
                    &built.land,
                    mask.as_deref(),
                ))
            })?);
        }
        dressing.grounds.sweep();
        dressing.inputs.sweep();
        dressing.flocks.sweep();
        let (passes, environment) = (Arc::clone(passes), Arc::clone(&look.environment));
        let (cloud_noise, frame) = (look.cloud_noise.clone(), look.frame.clone());
        Ok((key, Stage { passes, ground, colour, water, environment, cloud_noise, frame, flocks }))
    }
}
