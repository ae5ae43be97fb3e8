//! Putting a planned picture together on finished land.

use std::sync::{Arc, OnceLock};

use glam::DVec2;
use talweg_assets::{BoundShader, Memo};
use talweg_compute::map_texture;
use talweg_core::plants::plant;
use talweg_core::scatter::{Cover, Placed, check_spacing, is_cover};
use talweg_core::{Appearance, Bits, Instances, Key, Keyed};
use talweg_fields::{FieldId, Grid, HEIGHT, LAKE, Probe, SharedGrid};
use talweg_graph::{Evaluator, FieldSet, Global, Result};
use talweg_processes::ProcessState;
use talweg_render::{Environment, GpuScene, Ground, InstanceBatch, UserPass, posed_batches};

use super::plan::DrawnScatter;
use super::{Drawable, PicturePlan};
use crate::preview::Preview;
use crate::request::Request;
use crate::stroke_preview::StrokePreview;

/// The land's fields, and what works out and uploads more of them.
struct FieldUploader<'a, 'e> {
    evaluator: &'a mut Evaluator<'e>,
    memo: &'a mut Memo,
    fields: FieldSet,
}

impl FieldUploader<'_, '_> {
    fn field(&mut self, id: &FieldId) -> Result<Keyed<Arc<Grid>>> {
        self.shared(id).map(|grid| grid.map(Arc::from))
    }

    fn shared(&mut self, id: &FieldId) -> Result<Keyed<SharedGrid>> {
        self.evaluator.derive(&mut self.fields, id).map(|_| self.fields.keyed_shared(id))
    }

    fn user_pass(&mut self, bound: &BoundShader<wgpu::RenderPipeline>) -> Result<UserPass> {
        let upload = |id: &FieldId| {
            self.shared(id).map(|grid| self.memo.get((id, grid), |gpu, (id, grid)| map_texture(gpu, id, &grid)))
        };
        Ok(UserPass { pipeline: bound.pipeline.clone(), inputs: bound.inputs(upload)? })
    }
}

fn keyed_each(key: Key, batches: Vec<InstanceBatch>) -> impl Iterator<Item = Keyed<InstanceBatch>> {
    batches.into_iter().zip(0..).map(move |(value, index)| Keyed { key: Key::of(&(key, index)), value })
}

impl DrawnScatter {
    fn batches(
        &self,
        gpu: &talweg_gpu::Gpu,
        sources: &mut FieldUploader,
        land: &talweg_fields::Land,
    ) -> Result<Vec<InstanceBatch>> {
        let Self { plan, .. } = self;
        let models = self.models.iter().map(|model| model.value.clone());
        if !is_cover(&plan.settings, land.lattice.size_meters) {
            let kinds = plan.place(&mut sources.fields, sources.evaluator)?.into_iter().zip(models);
            return Ok(kinds.map(|(placed, model)| InstanceBatch::new(gpu, placed, model, land)).collect());
        }
        let cover = Arc::new(Cover::new(plan.on(&mut sources.fields, sources.evaluator)?));
        let kinds = Placed::kinds_of(&plan.settings).into_iter().zip(models).enumerate();
        Ok(kinds
            .map(|(kind, (placed, model))| {
                InstanceBatch::of_cover(gpu, &placed, model, (Arc::clone(&cover), kind, plan.shader_key()))
            })
            .collect())
    }
}

impl PicturePlan {
    pub fn assemble(
        &mut self,
        (evaluator, memo): (&mut Evaluator, &mut Memo),
        (fields, preview): (&FieldSet, Option<&Preview>),
        strokes: &StrokePreview,
        request: &Request,
    ) -> Result<Drawable> {
        let mut sources = FieldUploader { evaluator, memo, fields: fields.clone() };
        let ground = self.ground(&mut sources, strokes)?;
        let colour = sources.user_pass(&self.colour)?;
        let water = sources.user_pass(&self.water)?;
        // Planting takes as long as all the rest, and for a preview would have to be done again in a moment.
        let mut scatters = match preview {
            Some(_) => Vec::new(),
            None => self.scatters(&mut self.with_starting_water(&mut sources, fields), request.frame.time_secs)?,
        };
        scatters.extend(self.agents(&mut sources, &ground));

        self.runtime.run_systems(request.frame.time_secs.into(), DVec2::ZERO);
        let scenery = self.runtime.scenery();
        let instances = self.runtime.instances(&ground.land);
        let memo = sources.memo;
        let sun_degrees = Bits(scenery.sun.clone().unwrap_or_default().elevation_degrees);
        let night = scenery.night_now().map(|(night, darkness)| Bits([night.moon_phase, darkness]));
        let procedural = || {
            memo.get((sun_degrees, night), |gpu, (degrees, night)| {
                Arc::new(Environment::procedural(gpu, degrees.0, night.map(|night| night.0.into())))
            })
        };
        let gpu_scene = GpuScene {
            passes: self.passes.clone(),
            scenery,
            colour,
            water,
            environment: self.environment.clone().unwrap_or_else(procedural),
            cloud_noise: self.cloud_noise.clone(),
            frame: self.frame.clone(),
            scatters,
            models: self.models.clone(),
            posed: memo.get((&self.models, &ground, instances), |gpu, (models, ground, instances)| {
                posed_batches(gpu, models, ground, &instances, None)
            }),
            tints_mask: false,
            camera_mount: self.runtime.camera_mount(&ground.land).map(Bits),
            ground,
        };
        Ok(Drawable {
            key: Key::of(&gpu_scene),
            gpu_scene,
            scene: Arc::clone(&request.scene),
            time_secs: request.frame.time_secs,
            is_partial: request.last_step.is_some(),
            shader_keys: [&self.colour, &self.water].map(Key::of),
            preview: preview.cloned(),
        })
    }

    fn ground(&self, sources: &mut FieldUploader, strokes: &StrokePreview) -> Result<Keyed<Arc<Ground>>> {
        let land = sources.fields.land();
        let mut ground = sources.memo.get((&self.passes, &self.map_kernels, &land), |gpu, (passes, kernels, land)| {
            Arc::new(Ground::new(gpu, (passes, kernels.as_ref().map(|own| &*own.value)), land))
        });
        let mut probe = self.probe(sources)?;
        let memo = &mut *sources.memo;
        if let Some(stroke) = strokes.on_mask() {
            let id = self.probes.iter().map(|(id, _)| id).find(|id| matches!(id, FieldId::Mask(_)));
            let mask = sources.fields.keyed(id.unwrap_or(&FieldId::Mask("".into())));
            probe = Some(memo.get((id, mask, stroke, land.domain()), |_, (id, mask, stroke, domain)| {
                let mut painted = Grid::clone(&mask);
                stroke.apply(&mut painted, &domain);
                Arc::new(Probe::of_field(id.unwrap_or(&FieldId::Mask("".into())), Arc::new(painted)))
            }));
        }
        if let Some(probe) = probe {
            ground = memo.get((ground, probe), |_, (ground, probe)| Arc::new(ground.with_probe(Some(probe.value))));
        }
        if let Some(sculpted) = strokes.on_land(&land, memo) {
            ground = memo.get((ground, &self.passes, sculpted), |gpu, (ground, passes, land)| {
                Arc::new(ground.reshaped(gpu, passes, &land))
            });
        }
        Ok(ground)
    }

    fn probe(&self, sources: &mut FieldUploader) -> Result<Option<Keyed<Arc<Probe>>>> {
        for (id, title) in &self.probes {
            let values = sources.field(id)?;
            let probe = sources.memo.get((id, title, values), |_, (id, title, values)| match id {
                FieldId::Probe(_) => Probe::new(title.clone(), values.value).map(Arc::new),
                _ => Some(Arc::new(Probe::of_field(id, values.value))),
            });
            // Land from before a layer came to call `probe` has no values for it yet.
            let is_there = !matches!(id, FieldId::Probe(_)) || sources.fields.get(id).is_some();
            if let Some(value) = probe.value.filter(|_| is_there) {
                return Ok(Some(Keyed { key: probe.key, value }));
            }
        }
        Ok(None)
    }

    fn agents(
        &self,
        FieldUploader { memo, fields, .. }: &mut FieldUploader,
        ground: &Keyed<Arc<Ground>>,
    ) -> Vec<Keyed<InstanceBatch>> {
        let batch = |(id, appearance): &(FieldId, Appearance)| {
            let inputs = (fields.payload::<ProcessState>(id)?, appearance, &self.models, ground);
            let Keyed { key, value } = memo.get(inputs, |gpu, (state, appearance, models, ground)| {
                let instances = Instances { appearance: appearance.clone(), poses: state.poses(&ground.land) };
                posed_batches(gpu, models, ground, &[instances], None).pop()
            });
            Some(Keyed { key, value: value? })
        };
        self.agents.iter().filter_map(batch).collect()
    }

    /// Plants keep out of the ponds that running water starts with, and stay put as it runs.
    fn with_starting_water<'a, 'e>(
        &self,
        sources: &'a mut FieldUploader<'_, 'e>,
        built: &FieldSet,
    ) -> FieldUploader<'a, 'e> {
        let has_plants = !self.scatters.is_empty() || !self.vegetation.is_empty();
        let mut fields = sources.fields.clone();
        if let Some(water) = self.starting_water.as_ref().filter(|_| has_plants) {
            let depths = sources.memo.get((water, built.only(|id| *id == HEIGHT)), |_, (water, land)| {
                water.depths_on(&land).fitted_to(land.domain.dims())
            });
            fields = built.clone();
            fields.replace(LAKE, depths);
        }
        FieldUploader { evaluator: sources.evaluator, memo: sources.memo, fields }
    }

    fn scatters(&self, sources: &mut FieldUploader, time_secs: f32) -> Result<Vec<Keyed<InstanceBatch>>> {
        let land = sources.fields.only(|id| *id == HEIGHT).land();
        let mut batches = Vec::new();
        // Land from before the terrain shrank may be far too large for the new spacing.
        let fits = |scatter: &&DrawnScatter| check_spacing(&scatter.plan.settings, land.lattice.size_meters).is_ok();
        for scatter in self.scatters.iter().filter(fits) {
            let access = scatter.plan.access();
            let sea = self.runtime.scenery().sea.map(|sea| Bits(sea.level_meters));
            let read = access.reads.iter().map(|id| sources.shared(id)).collect::<Result<Vec<_>>>()?;
            let uses = |global| access.globals.contains(&global);
            let globals = (uses(Global::Time).then_some(Bits(time_secs)), sea.filter(|_| uses(Global::SeaLevel)));
            // Filled outside the memo, which would keep a failure or a cancellation too.
            let Keyed { key, value: (gpu, slot) } =
                sources.memo.get((&scatter.plan, &scatter.models, &land, read, globals), |gpu, _| {
                    (gpu.clone(), Arc::new(OnceLock::new()))
                });
            if slot.get().is_none() {
                _ = slot.set(scatter.batches(&gpu, sources, &land)?);
            }
            batches.extend(keyed_each(key, slot.get().cloned().unwrap_or_default()));
        }
        for own in &self.vegetation {
            let maps = own.maps.iter().map(|id| sources.field(id)).collect::<Result<Vec<_>>>()?;
            let Keyed { key, value } =
                sources.memo.get((&own.settings, &own.models, &land, maps), |gpu, (settings, models, land, maps)| {
                    let placed =
                        plant(settings, land, std::array::from_fn(|index| &*maps[index].value)).into_iter().zip(models);
                    placed
                        .map(|(placed, model)| InstanceBatch::new(gpu, placed, model.value.clone(), land))
                        .collect::<Vec<_>>()
                });
            batches.extend(keyed_each(key, value));
        }
        Ok(batches)
    }
}
