//! Erosion passes as steps of the stack.
//!
//! A pass works on grids of its own choosing, reads the land below it on each, and adds its change to whatever grid
//! was asked for. So every resolution shows the same landscape.

mod parts;
mod rebuild;

use std::hash::Hash;
use std::sync::Arc;

use talweg_compute::DeviceGrid;
use talweg_core::{Diagnostic, Keyed};
use talweg_fields::{
    DEPOSIT, Dims, Domain, FieldId, Grid, HEIGHT, OVERVIEW_SIDES, Rebuild, Region, SharedGrid, WEAR, Window, ease,
};
use talweg_graph::{
    ALIGNMENT_SAMPLES, Access, Fields, Global, Job, Operator, Planner, Reach, Result, add_wear_and_deposit,
    add_wear_and_deposit_on,
};
use talweg_scene::Entity;
use talweg_scene::schema::Described;

use crate::context::LevelEdits;
use crate::drainage::Boundary;
use crate::{Backend, GpuKernels, Level, OnDevice, PassContext};

/// On a part of a level, this many samples at each side are spoilt by what they cannot see.
pub const HALO_SAMPLES: usize = 32;
/// A finest level of more samples than this is worked without its sediment, if nothing reads that.
const LARGE_SAMPLES: usize = 4097 * 4097;
/// Ground within this of a hardness of 1 is partly spared.
const HARD_MARGIN: f32 = 0.04;

/// An erosion pass. For a component with `rain` and `hardness` masks, `operator!(Component => plan)` makes it a step.
pub trait Pass: Hash + Send + Sync + 'static {
    /// Whether a part of a level needs the water that enters it.
    const ROUTES_WATER: bool;

    /// The first level that is eroded again around a local edit. Those before it need the whole map.
    const FIRST_LOCAL_LEVEL: usize = 1;
    /// The sides of a part of a level must lie on multiples of this many samples.
    const ALIGNMENT_SAMPLES: usize = ALIGNMENT_SAMPLES;

    /// Whether the pass leaves no hollows.
    fn drains(&self) -> bool {
        false
    }

    fn reach(&self, _own_grid: Dims) -> Reach {
        Reach::Pyramid(HALO_SAMPLES)
    }

    /// The grids that the pass works through, coarsest first. With none, the pass does nothing.
    fn grids(&self, asked: &Domain, _own_grid: Dims) -> Vec<Dims> {
        asked.pyramid()
    }

    /// Whether ground of hardness 1 is left as it is on the grid that is asked for, and not only on the pass's own.
    fn spares_hard_ground(&self) -> bool {
        false
    }

    /// Takes `coarser` by value, so that a pass can free it part way.
    fn erode(
        &self,
        heights: &Grid,
        coarser: Option<Arc<Level>>,
        context: &mut PassContext,
        backend: Backend,
        job: &Job,
    ) -> Result<Level>;

    /// Whether `erode_on` can take the level after `coarser`.
    fn runs_on_device(&self, _coarser: Option<&Level>) -> bool {
        false
    }

    /// The GPU version of `erode`, with every grid on the device.
    fn erode_on(
        &self,
        _device: &OnDevice,
        _heights: &DeviceGrid,
        _coarser: Option<&Level>,
        _context: &mut PassContext,
    ) -> Result<Level> {
        unreachable!("this pass does not run on the device")
    }
}

pub fn plan<P: Pass + Described>(planner: &mut Planner, entity: Entity, pass: P) -> Result<(), Diagnostic> {
    plan_with_masks_of::<P, P>(planner, entity, pass)
}

pub fn plan_with_masks_of<C: Described, P: Pass>(
    planner: &mut Planner,
    entity: Entity,
    pass: P,
) -> Result<(), Diagnostic> {
    let rain = planner.field_in::<C>(entity, "rain")?;
    let hardness = planner.hardness_in::<C>(entity)?;
    let uses_gpu = planner.options.drafts && planner.options.erodes;
    let kernels = if uses_gpu { Some(GpuKernels::load(&mut planner.loader)?) } else { None };

    let mask = planner.mask_of_step(entity);
    planner.add_step(entity, Erode { pass, scene_grid: planner.scene_grid(), rain, hardness, mask, kernels });
    Ok(())
}

struct Erode<P> {
    pass: P,
    scene_grid: Dims,
    rain: Option<FieldId>,
    hardness: Option<FieldId>,
    /// Where the pass may work. The land beyond counts as hard, so that valleys are graded to it.
    mask: Option<FieldId>,
    /// The GPU's kernels, for a draft.
    kernels: Option<Keyed<Arc<GpuKernels>>>,
}

impl<P: Pass> Hash for Erode<P> {
    /// A pass that does not depend on the terrain's resolution keeps its levels when that changes.
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let Self { pass, scene_grid, rain, hardness, mask, kernels } = self;
        let scene_grid = matches!(pass.reach(*scene_grid), Reach::OwnGrid(_)).then_some(scene_grid);
        (pass, scene_grid, rain, hardness, mask, kernels).hash(state);
    }
}

impl<P: Pass> Operator for Erode<P> {
    fn access(&self) -> Access {
        let mut access = Access::changing(HEIGHT, self.pass.reach(self.scene_grid));
        access.reads.extend(self.rain.iter().chain(&self.hardness).chain(&self.mask).cloned());
        Access { updates: vec![WEAR, DEPOSIT], ..access.with_global(Global::SeaLevel) }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        fields.refuse_defects()?;
        let is_whole = domain.is_whole() || (domain.rebuild.is_some() && fields.rebuilding().is_whole_build);
        let plain = if is_whole {
            Domain { window: Window::whole(domain.map.dims), rebuild: None, ..*domain }
        } else {
            Domain { rebuild: None, ..*domain }
        };
        let grids = self.pass.grids(&plain, self.scene_grid);
        if grids.is_empty() {
            return fields.shared(&HEIGHT).map(|heights| fields.write(HEIGHT, heights));
        }
        let finest = domain.region().covered_on(grids[grids.len() - 1]);
        let region = if finest.map == domain.map.dims { finest } else { finest.with_halo(HALO_SAMPLES) };
        let skips_deposit = finest.map.samples() > LARGE_SAMPLES
            && !fields.wants(&WEAR)
            && !fields.wants(&DEPOSIT)
            && !fields.has_checkpoint(grids.len() - 1);
        let level =
            if domain.is_whole() && skips_deposit && self.pass.reach(self.scene_grid) == Reach::Pyramid(HALO_SAMPLES) {
                self.erode_whole(&grids, false, domain, fields, job).map(Arc::new)
            } else if is_whole {
                self.whole_level(&grids, &plain, fields, job)
            } else {
                self.level_for_tile(&grids, region, &plain, fields, job)
            }?;
        if let Some(device) = job.device_for(domain.dims())
            && let Some(kernels) = self.kernels.as_deref()
            && device.holds(level.change.grid.dims())
        {
            return device.record("erosion", |recorder| {
                self.apply_on(&OnDevice { recorder, kernels, domain: *domain }, &level, fields)
            });
        }
        let mut effect = Effect::of(&level, domain.region(), fields.wants(&WEAR) || fields.wants(&DEPOSIT));
        if domain.rebuild.is_some() && !fields.rebuilding().is_rough {
            self.erode_edits(&mut effect, &grids, domain, fields, job)?;
        } else if domain.rebuild.is_some() {
            effect.change.merge(&fields.replaced_shares(domain), |change, replaced| change * (1.0 - replaced));
        }
        if let Some(id) = self.hardness_to_spare() {
            let freedom = fields.read_as_mask(id)?.read_back().map(|hardness| ease((1.0 - hardness) / HARD_MARGIN));
            for grid in effect.grids_mut() {
                grid.merge(&freedom, |meters, freedom| meters * freedom);
            }
        }
        let Effect { change: mut heights, wear_and_deposit } = effect;
        heights.merge(&*fields.read(&HEIGHT)?, |change, height| height + change);
        fields.write(HEIGHT, heights);
        match wear_and_deposit {
            Some([wear, deposit]) => add_wear_and_deposit(wear, deposit, fields),
            None => Ok(()),
        }
    }
}

impl<P: Pass> Erode<P> {
    /// Adds a finished level to the fields: the GPU version of the end of `run`.
    fn apply_on(&self, device: &OnDevice, level: &Level, fields: &mut Fields) -> Result<()> {
        let mut freedom = None;
        if let Some(id) = self.hardness_to_spare() {
            let hardness = device.handing_over(|| fields.read_as_mask(id))?;
            let kernels = device.launch(&device.kernels.passes);
            freedom = Some(kernels.make("find_freedom", &[("hardness", &device.of_shared(&hardness))]));
        }
        let spared = |meters: DeviceGrid| match &freedom {
            Some(freedom) => device.product(&meters, freedom),
            None => meters,
        };
        let heights = device.of_shared(&fields.shared(&HEIGHT)?);
        fields.write(HEIGHT, device.sum(&heights, &spared(level.change_on_device(device, device.region()))));
        if fields.wants(&WEAR) || fields.wants(&DEPOSIT) {
            let (wear, deposit) = level.loss_and_deposit_on_device(
                device,
                device.region(),
                level.lifts.as_ref().map(|lifts| &lifts.uplift),
            );
            add_wear_and_deposit_on(device, spared(wear), spared(deposit), fields)?;
        }
        Ok(())
    }

    /// Erodes one level, on the device if the pass has kernels for the level and the level fits.
    fn erode(
        &self,
        base: &SharedGrid,
        coarser: Option<Arc<Level>>,
        context: &mut PassContext,
        job: &Job,
    ) -> Result<Level> {
        let domain = context.domain;
        let is_suited = self.pass.runs_on_device(coarser.as_deref()) && context.boundary.suits_device();
        if !matches!(self.pass.reach(self.scene_grid), Reach::OwnGrid(_)) {
            job.count("levels", 1.0);
        }
        if let Some(device) = job.device_for(domain.dims())
            && let Some(kernels) = self.kernels.as_deref()
            && is_suited
        {
            return device.record("erosion", |recorder| {
                self.pass.erode_on(
                    &OnDevice { recorder, kernels, domain },
                    &recorder.of_shared(base),
                    coarser.as_deref(),
                    context,
                )
            });
        }
        self.pass.erode(base.read_back(), coarser, context, self.backend(job), job)
    }

    /// Whether the level of `dims` is built whole for a tile. Only the coarse levels are, and a pass's own grid.
    fn is_whole(&self, dims: Dims, fields: &Fields) -> bool {
        dims.longer_side() <= fields.overview_domain().dims().longer_side().max(OVERVIEW_SIDES[0])
            || matches!(self.pass.reach(self.scene_grid), Reach::OwnGrid(_))
    }

    /// What the pass does on the last of `grids`, having worked through the others.
    fn whole_level(&self, grids: &[Dims], asked: &Domain, fields: &mut Fields, job: &Job) -> Result<Arc<Level>> {
        fields.checkpoint(grids.len() - 1, |fields| self.erode_whole(grids, true, asked, fields, job))
    }

    fn erode_whole(
        &self,
        grids: &[Dims],
        keeps_deposit: bool,
        asked: &Domain,
        fields: &mut Fields,
        job: &Job,
    ) -> Result<Level> {
        let (&dims, coarser) = grids.split_last().expect("a pyramid has at least one level");
        let coarser = if coarser.is_empty() { None } else { Some(self.whole_level(coarser, asked, fields, job)?) };
        if !keeps_deposit {
            fields.release_memory();
        }
        // Each level has four times the samples of the last, so this one is three quarters of the work so far.
        let so_far = (dims.samples() as f32 / asked.dims().samples() as f32).min(1.0);
        let is_alone = matches!(self.pass.reach(self.scene_grid), Reach::OwnGrid(_));
        let progress = |share: f32| job.report_progress(if is_alone { share } else { so_far * (0.25 + 0.75 * share) });
        let setup = LevelSetup {
            domain: asked.on_grid(dims),
            boundary: Boundary::default(),
            overview_heights: None,
            progress: &progress,
        };
        self.within(&setup, fields, job, |heights, context| {
            context.keeps_deposit = keeps_deposit;
            self.erode(heights, coarser, context, job)
        })
    }

    /// The hardness mask, if the pass spares hard ground on the grid that is asked for.
    fn hardness_to_spare(&self) -> Option<&FieldId> {
        if self.pass.spares_hard_ground() { self.hardness.as_ref() } else { None }
    }

    fn has_masks(&self) -> bool {
        self.rain.is_some() || self.hardness.is_some() || self.mask.is_some()
    }

    fn backend(&self, job: &Job) -> Backend<'_> {
        self.kernels.as_ref().filter(|_| job.is_draft()).map_or(Backend::Cpu, |kernels| Backend::Gpu(kernels))
    }

    /// Gives `work` the land below on one level, and the pass's context there.
    fn within<T>(
        &self,
        setup: &LevelSetup,
        fields: &mut Fields,
        job: &Job,
        work: impl FnOnce(&SharedGrid, &mut PassContext) -> Result<T>,
    ) -> Result<T> {
        fields.on(&setup.domain, |fields| {
            fields.refuse_defects()?;
            let heights = fields.shared(&HEIGHT)?;
            let mut edits = None;
            if setup.domain.rebuild == Some(Rebuild::Edited) {
                edits = Some(LevelEdits::of(&setup.domain, fields)?);
            }
            let mut masks_on = |heights| {
                fields.with_heights(heights, setup.overview_heights.clone(), |fields| {
                    let [rain, hardness] = [&self.rain, &self.hardness]
                        .map(|id| id.as_ref().map(|id| fields.read_as_mask(id)).transpose());
                    let Some(mask) = &self.mask else { return Ok([rain?, hardness?]) };
                    let mut outside = fields.read_as_mask(mask)?.read_back().map(|share| 1.0 - share);
                    if let Some(hardness) = hardness? {
                        outside.merge(hardness.read_back(), f32::max);
                    }
                    Ok([rain?, Some(outside.into())])
                })
            };
            let mut context = PassContext {
                domain: setup.domain,
                boundary: setup.boundary.clone(),
                sea_level_meters: job.globals.sea_level_meters,
                mask_source: self.has_masks().then_some(&mut masks_on),
                keeps_deposit: true,
                edits,
                cancel: job.cancel.clone(),
                progress: setup.progress,
            };
            work(&heights, &mut context)
        })
    }
}

/// What a pass does to some samples, in metres.
struct Effect {
    change: Grid,
    wear_and_deposit: Option<[Grid; 2]>,
}

impl Effect {
    fn of(level: &Level, region: Region, with_wear_and_deposit: bool) -> Self {
        let wear_and_deposit = with_wear_and_deposit.then(|| level.wear_and_deposit_on(region).into());
        Self { change: level.change_on(region), wear_and_deposit }
    }

    fn grids(&self) -> impl Iterator<Item = &Grid> {
        [&self.change].into_iter().chain(self.wear_and_deposit.iter().flatten())
    }

    fn grids_mut(&mut self) -> impl Iterator<Item = &mut Grid> {
        [&mut self.change].into_iter().chain(self.wear_and_deposit.iter_mut().flatten())
    }
}

/// Where one level is run.
struct LevelSetup<'a> {
    domain: Domain,
    boundary: Boundary,
    overview_heights: Option<Keyed<Arc<Grid>>>,
    progress: &'a dyn Fn(f32),
}
