//! Putting a planned picture together on finished land.

use std::sync::Arc;

use glam::DVec2;
use talweg_core::{Bits, Key, Keyed};
use talweg_fields::{FieldId, Grid, Land, Probe};
use talweg_graph::{Evaluator, FieldSet, Result};
use talweg_loader::Memo;
use talweg_processes::SystemsFrame;
use talweg_render::{Environment, GpuScene, GpuSolids, Ground, PaintedSky, Scenery, posed_batches};
use talweg_runtime::LandChange;
use talweg_solids::{Solids, SolidsCache};

use super::uploader::FieldUploader;
use super::{Drawable, PicturePlan};
use crate::{CloseUp, Preview, Request, StrokePreview};

/// The land of one picture.
#[derive(Clone, Copy)]
pub struct PictureLand<'a> {
    /// The fields as the stack has built them.
    pub built: &'a FieldSet,
    /// The fields as the simulation has them now.
    pub fields: &'a FieldSet,
    pub change: LandChange,
    pub preview: Option<&'a Preview>,
    pub close_ups: &'a [(CloseUp, FieldSet)],
    /// The world as users' systems have it now.
    pub systems: Option<&'a SystemsFrame>,
}

impl PictureLand<'_> {
    /// Whether a process is playing that moves the land, so that the heights are only on the GPU.
    pub(super) fn is_moving(self) -> bool {
        matches!(self.change, LandChange::OnDevice { .. })
    }
}

impl PicturePlan {
    pub fn assemble(
        &mut self,
        evaluator: &mut Evaluator,
        memo: &mut Memo,
        solids_cache: &mut SolidsCache,
        land: PictureLand,
        strokes: &StrokePreview,
        request: &Request,
    ) -> Result<Drawable> {
        let mut uploader = FieldUploader { evaluator, memo, fields: land.fields.clone() };
        // Like planting, meshing would have to be done again in a moment for a preview, and for land on the move.
        let mut solids = None;
        if land.preview.is_none() {
            let mut still = if land.is_moving() { land.built } else { land.fields }.clone();
            solids = self.solids.build_lit(&mut still, uploader.evaluator, solids_cache)?;
        }
        let ground = self.ground(&mut uploader, land, solids.as_ref(), strokes)?;
        let colour = uploader.user_pass(&self.colour)?;
        let water = uploader.user_pass(&self.water)?;
        let image = self.image.as_ref().map(|image| uploader.user_pass(image)).transpose()?;
        let mut model_shaders = Vec::new();
        for (name, shader) in &self.model_shaders {
            model_shaders.push((name.clone(), uploader.user_pass(shader)?));
        }
        // Planting takes as long as all the rest, and for a preview would have to be done again in a moment.
        let mut scatters = Vec::new();
        if land.preview.is_none() {
            let mut planting = FieldUploader {
                fields: self.planting_fields(land, uploader.memo),
                evaluator: uploader.evaluator,
                memo: uploader.memo,
            };
            scatters = self.scatters(&mut planting, solids.as_ref(), request.frame.time_secs)?;
        }
        scatters.extend(self.agents(&mut uploader, &ground)?);
        scatters.extend(self.roads(&mut uploader, &ground));
        let picking_land = if land.is_moving() { land.built.land().value } else { ground.land.clone() };

        if let Some(systems) = land.systems {
            systems.world.copy_scenery_to(&mut self.world.entities);
        }
        self.world.run_systems(request.frame.time_secs.into(), DVec2::ZERO);
        let scenery = Scenery::of(&self.world.entities);
        let (instances, camera_mount) = match land.systems {
            Some(systems) => (systems.instances.clone(), systems.camera_mount),
            None => (self.world.instances(&ground.land), self.world.camera_mount(&ground.land)),
        };
        let mut environment = self.clear_sky(&scenery, uploader.memo);
        let mut sky = None;
        if let Some(plan) = &self.sky {
            let painted = plan.environment(&environment, &scenery, request.frame.time_secs, &mut uploader)?;
            let clear = std::mem::replace(&mut environment, painted);
            sky = Some(PaintedSky { pass: uploader.user_pass(&plan.backdrop)?, clear });
        }
        let memo = uploader.memo;
        let gpu_scene = GpuScene {
            passes: self.passes.clone(),
            scenery,
            colour,
            water,
            displacing: self.displacing.clone(),
            sky,
            image,
            model_shaders,
            solids: solids.map(|solids| memo.get(solids, |gpu, solids| Arc::new(uploaded_solids(gpu, &solids)))),
            environment,
            cloud_noise: self.cloud_noise.clone(),
            frame: self.frame.clone(),
            scatters,
            models: self.models.clone(),
            posed: memo.get((&self.models, &ground, instances), |gpu, (models, ground, instances)| {
                posed_batches(gpu, models, ground, &instances, None)
            }),
            tints_mask: false,
            camera_mount: camera_mount.map(Bits),
            ground,
        };
        Ok(Drawable {
            key: Key::of(&gpu_scene),
            gpu_scene,
            scene: Arc::clone(&request.scene),
            time_secs: request.frame.time_secs,
            is_partial: request.last_step.is_some(),
            picking_land,
            preview: land.preview.cloned(),
        })
    }

    /// The sky without its shader.
    fn clear_sky(&self, scenery: &Scenery, memo: &mut Memo) -> Keyed<Arc<Environment>> {
        if let Some(panorama) = &self.environment {
            return panorama.clone();
        }
        let sun_degrees = Bits(scenery.sun.clone().unwrap_or_default().elevation_degrees);
        let night = scenery.night_now().map(|(night, darkness)| Bits([night.moon_phase, darkness]));
        memo.get((sun_degrees, night), |gpu, (degrees, night)| {
            Arc::new(Environment::procedural(gpu, degrees.0, night.map(|night| night.0.into())))
        })
    }

    fn ground(
        &self,
        uploader: &mut FieldUploader,
        shown: PictureLand,
        solids: Option<&Keyed<Arc<Solids>>>,
        strokes: &StrokePreview,
    ) -> Result<Keyed<Arc<Ground>>> {
        let land = uploader.fields.land();
        let still_land = if shown.is_moving() { shown.built.land() } else { land.clone() };
        let tools = (&self.passes, &self.map_kernels);
        let mut ground = uploader.memo.get((tools, still_land), |gpu, ((passes, kernels), land)| {
            Arc::new(Ground::new(gpu, passes, kernels.as_ref().map(|kernels| &*kernels.value), &land))
        });
        if let LandChange::OnDevice { least_meters, most_meters } = shown.change {
            let inputs = (ground, tools, &land, Bits([least_meters, most_meters]));
            ground = uploader.memo.get(inputs, |gpu, (ground, (passes, kernels), land, Bits([least, most]))| {
                Arc::new(ground.moved(gpu, passes, kernels.as_ref().map(|kernels| &*kernels.value), land, least..=most))
            });
        }
        if !shown.close_ups.is_empty() {
            let mut sculpted = |fields: &FieldSet| strokes.on_close_up(fields.land(), &land, uploader.memo);
            let windows: Vec<_> =
                shown.close_ups.iter().map(|(close_up, fields)| (sculpted(fields), close_up.follows_eye)).collect();
            ground = uploader.memo.get((ground, windows, solids), |gpu, (ground, windows, solids)| {
                let fitted = |land: Land| solids.map_or_else(|| land.clone(), |solids| solids.levelled(&land));
                let windows: Vec<_> =
                    windows.into_iter().map(|(land, follows_eye)| (fitted(land.value), follows_eye)).collect();
                Arc::new(ground.with_close_ups(gpu, &windows))
            });
        }
        let mut probe = self.probe(uploader)?;
        let memo = &mut *uploader.memo;
        if let Some(stroke) = strokes.on_mask() {
            let id = self.probes.iter().map(|(id, _)| id).find(|id| matches!(id, FieldId::Mask(_)));
            let mask = uploader.fields.keyed(id.unwrap_or(&FieldId::Mask("".into())));
            probe = Some(memo.compute((id, mask, stroke, land.domain()), |(id, mask, stroke, domain)| {
                let mut painted = Grid::clone(&mask);
                stroke.apply(&mut painted, &domain);
                Arc::new(Probe::of_field(id.unwrap_or(&FieldId::Mask("".into())), Arc::new(painted)))
            }));
        }
        if let Some(probe) = probe {
            ground = memo.compute((ground, probe), |(ground, probe)| Arc::new(ground.with_probe(Some(probe.value))));
        }
        if let Some(sculpted) = strokes.on_land(&land, !shown.close_ups.is_empty(), memo) {
            ground = memo.get((ground, &self.passes, sculpted), |gpu, (ground, passes, land)| {
                Arc::new(ground.reshaped(gpu, passes, &land))
            });
        }
        Ok(ground)
    }

    fn probe(&self, uploader: &mut FieldUploader) -> Result<Option<Keyed<Arc<Probe>>>> {
        for (id, title) in &self.probes {
            let values = uploader.field(id)?;
            let probe = uploader.memo.compute((id, title, values), |(id, title, values)| match id {
                FieldId::Probe(_) => Probe::new(title.clone(), values.value).map(Arc::new),
                _ => Some(Arc::new(Probe::of_field(id, values.value))),
            });
            // Land from before a layer came to call `probe` has no values for it yet.
            let is_there = !matches!(id, FieldId::Probe(_)) || uploader.fields.get(id).is_some();
            if let Some(value) = probe.value.filter(|_| is_there) {
                return Ok(Some(Keyed { key: probe.key, value }));
            }
        }
        Ok(None)
    }
}

fn uploaded_solids(gpu: &talweg_gpu::Gpu, solids: &Solids) -> GpuSolids {
    let pieces: Vec<_> = solids.pieces.iter().map(|piece| &piece.mesh).collect();
    let enclosures: Vec<_> = solids.enclosures.iter().map(|enclosure| &*enclosure.value).collect();
    GpuSolids::new(gpu, &pieces, &solids.hole, &enclosures)
}
