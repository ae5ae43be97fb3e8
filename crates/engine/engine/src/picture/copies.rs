//! The copies in a picture: scatters, plants and agents.

use std::sync::{Arc, OnceLock};

use talweg_core::{Bits, Key, Keyed};
use talweg_fields::{FLOW, FieldId, HEIGHT, LAKE};
use talweg_gpu::GpuError;
use talweg_graph::{FieldSet, Global, Result};
use talweg_level::road::Route;
use talweg_loader::Memo;
use talweg_processes::{DeviceFrame, ProcessState};
use talweg_render::{Ground, InstanceBatch, Scenery, posed_batches};
use talweg_scatter::plants::plant;
use talweg_scatter::{Cover, Floors, Placed, check_spacing, is_cover};
use talweg_scene::{Appearance, Instances};
use talweg_solids::Solids;

use super::plan::DrawnScatter;
use super::uploader::FieldUploader;
use super::{PictureLand, PicturePlan};

fn keyed_each(key: Key, batches: Vec<InstanceBatch>) -> impl Iterator<Item = Keyed<InstanceBatch>> {
    batches.into_iter().zip(0..).map(move |(value, index)| Keyed { key: Key::of(&(key, index)), value })
}

impl DrawnScatter {
    fn batches(
        &self,
        gpu: &talweg_gpu::Gpu,
        uploader: &mut FieldUploader,
        land: &talweg_fields::Land,
        floors: Option<Arc<dyn Floors>>,
    ) -> Result<Vec<InstanceBatch>> {
        let Self { plan, .. } = self;
        let models = self.models.iter().map(|model| model.value.clone());
        if !is_cover(&plan.settings, land.lattice.size_meters) {
            let kinds = plan.place(&mut uploader.fields, floors, uploader.evaluator)?.into_iter().zip(models);
            return Ok(kinds.map(|(placed, model)| InstanceBatch::new(gpu, placed, model, land)).collect());
        }
        let cover = Arc::new(Cover::new(plan.on(&mut uploader.fields, floors, uploader.evaluator)?));
        let kinds = Placed::kinds_of(&plan.settings).into_iter().zip(models).enumerate();
        Ok(kinds
            .map(|(kind, (placed, model))| {
                InstanceBatch::of_cover(gpu, &placed, model, Arc::clone(&cover), kind, plan.shader_key())
            })
            .collect())
    }
}

impl PicturePlan {
    /// The fields that scatters and plants are placed by.
    pub(super) fn planting_fields(&self, land: PictureLand, memo: &mut Memo) -> FieldSet {
        let mut fields = land.fields.clone();
        // Placing is done on the CPU, so copies follow the moving land only once it has stopped.
        if land.is_moving() {
            fields.revert(land.built, &[HEIGHT, FLOW, LAKE]);
        }
        // Plants keep out of the ponds that running water starts with, and stay put as it runs.
        if let Some(water) = &self.starting_water
            && (!self.scatters.is_empty() || !self.vegetation.is_empty())
        {
            let depths = memo.compute((water, fields.only(|id| *id == HEIGHT)), |(water, land)| {
                water.depths_on(&land).fitted_to(land.domain.dims())
            });
            fields.replace(LAKE, depths);
        }
        fields
    }

    pub(super) fn scatters(
        &self,
        uploader: &mut FieldUploader,
        solids: Option<&Keyed<Arc<Solids>>>,
        time_secs: f32,
    ) -> Result<Vec<Keyed<InstanceBatch>>> {
        let land = uploader.fields.only(|id| *id == HEIGHT).land();
        let mut batches = Vec::new();
        // Land from before the terrain shrank may be far too large for the new spacing.
        let fits = |scatter: &&DrawnScatter| check_spacing(&scatter.plan.settings, land.lattice.size_meters).is_ok();
        for scatter in self.scatters.iter().filter(fits) {
            let access = scatter.plan.access();
            let sea = Scenery::of(&self.world.entities).sea.map(|sea| Bits(sea.level_meters));
            let read = access.reads.iter().map(|id| uploader.shared(id)).collect::<Result<Vec<_>>>()?;
            let uses = |global| access.globals.contains(&global);
            let globals = (uses(Global::Time).then_some(Bits(time_secs)), sea.filter(|_| uses(Global::SeaLevel)));
            // Filled outside the memo, which would keep a failure or a cancellation too.
            let Keyed { key, value: (gpu, slot) } =
                uploader.memo.get((&scatter.plan, &scatter.models, &land, solids, read, globals), |gpu, _| {
                    (gpu.clone(), Arc::new(OnceLock::new()))
                });
            if slot.get().is_none() {
                let floors = solids.map(|solids| Arc::clone(solids) as Arc<dyn Floors>);
                _ = slot.set(scatter.batches(&gpu, uploader, &land, floors)?);
            }
            batches.extend(keyed_each(key, slot.get().cloned().unwrap_or_default()));
        }
        for plants in &self.vegetation {
            let maps = plants.maps.iter().map(|id| uploader.field(id)).collect::<Result<Vec<_>>>()?;
            let Keyed { key, value } = uploader.memo.get(
                (&plants.settings, &plants.models, &land, solids, maps),
                |gpu, (settings, models, land, solids, maps)| {
                    let floors = solids.map(|solids| &*solids.value as &dyn Floors);
                    let placed = plant(settings, land, floors, std::array::from_fn(|index| &*maps[index].value));
                    placed
                        .into_iter()
                        .zip(models)
                        .map(|(placed, model)| InstanceBatch::new(gpu, placed, model.value.clone(), land))
                        .collect::<Vec<_>>()
                },
            );
            batches.extend(keyed_each(key, value));
        }
        Ok(batches)
    }

    pub(super) fn roads(&self, uploader: &mut FieldUploader, ground: &Keyed<Arc<Ground>>) -> Vec<Keyed<InstanceBatch>> {
        let offset_meters = Bits(ground.land.offset_meters);
        let mut batches = Vec::new();
        for route in self.routes.iter().filter_map(|id| uploader.fields.payload::<Route>(id)) {
            let Keyed { key, value } = uploader.memo.get((route, offset_meters), |gpu, (route, offset_meters)| {
                let highest_meters =
                    route.stations.iter().map(|station| station.position.y - station.ground_meters).fold(0.0, f32::max);
                InstanceBatch::fixed(gpu, route.mesh(offset_meters.0), highest_meters + 2.0 * route.width_meters)
            });
            batches.extend(value.map(|value| Keyed { key, value }));
        }
        batches
    }

    pub(super) fn agents(
        &self,
        uploader: &mut FieldUploader,
        ground: &Keyed<Arc<Ground>>,
    ) -> Result<Vec<Keyed<InstanceBatch>>> {
        let mut batches = Vec::new();
        for (id, appearance) in &self.agents {
            if let Some(Keyed { key, value: Some(value) }) = self.agents_of(id, appearance, uploader, ground)? {
                batches.push(Keyed { key, value });
            }
        }
        Ok(batches)
    }

    fn agents_of(
        &self,
        id: &FieldId,
        appearance: &Appearance,
        FieldUploader { memo, fields, .. }: &mut FieldUploader,
        ground: &Keyed<Arc<Ground>>,
    ) -> Result<Option<Keyed<Option<InstanceBatch>>>, GpuError> {
        let look = (appearance, &self.models, ground);
        let Some(frame) = fields.payload::<DeviceFrame>(id) else {
            let Some(state) = fields.payload::<ProcessState>(id) else { return Ok(None) };
            return Ok(Some(memo.get((state, look), |gpu, (state, (appearance, models, ground))| {
                let instances = Instances { appearance: appearance.clone(), poses: state.poses(&ground.land) };
                posed_batches(gpu, models, ground, &[instances], None).pop()
            })));
        };
        let heights = Keyed { key: ground.key, value: ground.land.heights.clone() };
        let heights = Keyed { key: ground.key, value: frame.device.memoised(memo, &heights) };
        let batch = memo.get((frame, heights, look), |gpu, (frame, heights, (appearance, models, ground))| {
            let Some((poses, buffer)) = frame.poses(&ground.land, &heights)? else { return Ok(None) };
            let instances = Instances { appearance: appearance.clone(), poses };
            Ok(posed_batches(gpu, models, ground, &[instances], Some(&buffer)).pop())
        });
        batch.transpose().map(Some)
    }
}
