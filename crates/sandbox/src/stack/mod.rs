//! Running the stack.
//!
//! The land after a step, on any grid, is defined by recursion and remembered by key. A layer bakes over the land
//! before it. An erosion pass works on grids of its own choosing, asks for the land before it on each, and adds its
//! change to whatever grid was asked for. So every resolution shows the same landscape.

mod bake;
mod plan;
mod spline;
mod stamp;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

pub use bake::{Baker, Paint, STRIP_BINDINGS};
pub use plan::{Action, BoundShader, Erosion, Kernel, StackPlan, Step, Surroundings, TextureInput};
pub use stamp::Stamp;
use talweg_core::{CancelFlag, Cancelled, Diagnostic, Key};
use talweg_erosion::{Backend, ErosionError, Level, Masks, PassContext, droplets, fluvial, levels, thermal};
use talweg_fields::{Dims, Grid, Land};
use talweg_gpu::Gpu;

use crate::StageReport;
use crate::cache::Cache;

/// Heights beyond this would overflow when erosion squares their differences.
const HIGHEST_METERS: f32 = 1e9;

#[derive(Clone)]
pub struct Built {
    pub key: Key,
    pub land: Land,
    /// Says where a layer's heights were not finite.
    pub flaw: Option<Diagnostic>,
}

/// What is remembered between builds.
#[derive(Default)]
pub struct Memory {
    lands: Cache<Built>,
    changes: Cache<Arc<Level>>,
    /// Set for a single export, where nothing is built twice and memory is what counts.
    is_frugal: bool,
    unfinished_builds: usize,
}

impl Memory {
    pub fn new(is_frugal: bool) -> Self {
        Self { is_frugal, ..Self::default() }
    }

    /// Drops what the latest build had no use for. One that was cut short did not get to ask for all that it needs,
    /// so only a run of those is a reason to.
    pub fn tidy(&mut self, is_finished: bool) {
        self.unfinished_builds = if is_finished { 0 } else { (self.unfinished_builds + 1) % 4 };
        if self.is_frugal {
            *self = Self::new(true);
        } else if self.unfinished_builds == 0 {
            self.lands.sweep();
            self.changes.sweep();
        }
    }

    pub fn has_change(&mut self, step: Key, level: usize) -> bool {
        self.changes.get(step.and(&level)).is_some()
    }
}

pub struct Run<'a> {
    pub gpu: &'a Gpu,
    pub memory: &'a mut Memory,
    pub cancel: &'a CancelFlag,
    /// Takes a step's name and the share of it that is done.
    pub progress: &'a dyn Fn(&str, f32),
    pub reports: Vec<StageReport>,
    /// The lands and changes whose inputs have been looked up. Doing that twice would take exponential time.
    pub visited: HashSet<Key>,
}

/// A plan, with what the recursion looks up in it.
struct Keyed<'a> {
    plan: &'a StackPlan,
    keys: Vec<Key>,
    ladder: Vec<Dims>,
    first_climber: usize,
}

impl Run<'_> {
    /// The finished land or, given `last_level`, a preview whose coarse-to-fine passes stop there.
    pub fn build(&mut self, plan: &StackPlan, last_level: Option<usize>) -> Result<Built, ErosionError> {
        let finest =
            Dims::new(plan.dims.columns.max(plan.lattice.dims.columns), plan.dims.rows.max(plan.lattice.dims.rows));
        let first_climber = plan.steps.iter().position(Step::climbs_levels).unwrap_or(usize::MAX);
        let keyed = Keyed { plan, keys: plan.keys(), ladder: levels(plan.lattice.with_dims(finest)), first_climber };
        let mut built = self.land_after(&keyed, plan.steps.len(), plan.dims, last_level)?;
        if plan.routes_water() {
            let Surroundings { sea_level_meters, keeps_lakes, .. } = plan.surroundings;
            let key = built.key.and(&(sea_level_meters, keeps_lakes));
            if self.memory.is_frugal {
                self.memory.tidy(true);
            }
            built = match self.memory.lands.get(key) {
                Some(watered) => watered,
                None => {
                    let start = Instant::now();
                    let land = crate::maps::with_water(&built.land, sea_level_meters, keeps_lakes);
                    self.report("maps", "maps").add_work(start);
                    self.memory.lands.insert(key, Built { key, land, ..built })
                }
            };
        }
        Ok(built)
    }

    fn report(&mut self, name: &str, kind: &'static str) -> &mut StageReport {
        let found = self.reports.iter().position(|report| report.name == name && report.kind == kind);
        let index = found.unwrap_or_else(|| {
            self.reports.push(StageReport::idle(name, kind));
            self.reports.len() - 1
        });
        &mut self.reports[index]
    }

    fn can_skip_inputs(&mut self, key: Key) -> bool {
        !self.visited.insert(key) || self.memory.is_frugal
    }

    /// The land after the first `count` steps.
    fn land_after(
        &mut self,
        keyed: &Keyed,
        count: usize,
        dims: Dims,
        last_level: Option<usize>,
    ) -> Result<Built, ErosionError> {
        let plan = keyed.plan;
        let lattice = plan.lattice.with_dims(dims);
        let own_level = levels(lattice).len() - 1;
        let last_level = last_level.filter(|&level| level < own_level && keyed.first_climber < count);
        let has_wear = plan.tracks_wear && plan.steps[..count].iter().any(Step::is_erosion);
        let key = keyed.keys[count].and(&(dims, last_level, has_wear));
        let Some(step) = count.checked_sub(1).map(|index| &plan.steps[index]) else {
            return Ok(Built {
                key,
                land: Land { offset_meters: plan.offset_meters, ..Land::new(lattice, Grid::zeros(dims)) },
                flaw: None,
            });
        };

        // Looking up the inputs first keeps them remembered for an edit further up the stack.
        let remembered = self.memory.lands.get(key);
        if let (true, Some(built)) = (self.can_skip_inputs(key), remembered.clone()) {
            return Ok(built);
        }
        let before = self.land_after(keyed, count - 1, dims, last_level)?;
        let built = match &step.action {
            Action::Layer { kernel, normalise_meters } => {
                let range = (*normalise_meters > 0.0).then(|| self.own_range(keyed, count, kernel)).transpose()?;
                match remembered {
                    Some(built) => built,
                    None => {
                        let mut built = self.bake(keyed, count, kernel, before)?;
                        if let Some((low, high)) = range {
                            let scale = if high > low { normalise_meters / (high - low) } else { 0.0 };
                            built.land.heights = Arc::new(built.land.heights.map(|height| (height - low) * scale));
                        }
                        Built { key, ..built }
                    }
                }
            }
            Action::Stamp(stamp) => {
                remembered.map_or_else(|| self.shape(step, key, before, |land| Ok(stamp.lay_on(land))), Ok)?
            }
            Action::Spline(spline) => {
                remembered.map_or_else(|| self.shape(step, key, before, |land| Ok(spline::lay_on(spline, land))), Ok)?
            }
            Action::Sculpt(_, strokes) => {
                let cancel = self.cancel;
                let sculpt = |land: &Land| {
                    let mut heights = Grid::clone(&land.heights);
                    strokes
                        .iter()
                        .try_for_each(|stroke| cancel.check().map(|()| stroke.apply(&mut heights, land)))
                        .map(|()| heights)
                };
                remembered.map_or_else(|| self.shape(step, key, before, sculpt), Ok)?
            }
            Action::Erode { pass, .. } => {
                if let Some(flaw) = before.flaw {
                    return Err(flaw.into());
                }
                let level = last_level.unwrap_or(own_level);
                let change =
                    self.change(keyed, count, if matches!(pass, Erosion::Droplets(_)) { 0 } else { level }, &before)?;
                remembered.unwrap_or_else(|| {
                    let start = Instant::now();
                    let land = changed(before.land, &change, has_wear);
                    self.report(&step.name, step.kind).add_work(start);
                    Built { key, land, flaw: None }
                })
            }
        };
        let is_kept = !self.memory.is_frugal || dims.samples() < plan.dims.samples() || dims.samples() < 1 << 23;
        Ok(if is_kept { self.memory.lands.insert(key, built) } else { built })
    }

    /// A step that the CPU works out from the heights alone.
    fn shape(
        &mut self,
        step: &Step,
        key: Key,
        before: Built,
        shape: impl FnOnce(&Land) -> Result<Grid, Cancelled>,
    ) -> Result<Built, Cancelled> {
        let start = Instant::now();
        let heights = Arc::new(shape(&before.land)?);
        self.report(&step.name, step.kind).add_work(start);
        Ok(Built { key, land: Land { heights, ..before.land }, flaw: before.flaw })
    }

    /// Bakes step `count`, before any normalising.
    fn bake(&mut self, keyed: &Keyed, count: usize, kernel: &Kernel, before: Built) -> Result<Built, ErosionError> {
        let (step, key) = (&keyed.plan.steps[count - 1], before.key.and(&kernel.key_in(keyed.plan.surroundings)));
        if let Some(built) = self.memory.lands.get(key) {
            return Ok(built);
        }
        (self.progress)(&step.name, 0.0);
        let start = Instant::now();
        let (land, flaw) = Baker::new(self.gpu, before.land, keyed.plan.surroundings, self.cancel).layer(kernel)?;
        let report = self.report(&step.name, step.kind);
        report.add_work(start);
        report.count("samples", land.lattice.dims.samples() as f64);
        let is_own_grid = land.lattice.dims == keyed.plan.lattice.dims && !self.memory.is_frugal;
        let built = Built { key, land, flaw: before.flaw.or(flaw) };
        Ok(if is_own_grid { self.memory.lands.insert(key, built) } else { built })
    }

    /// A layer's range on the scene's own grid, so that every resolution is normalised alike.
    fn own_range(&mut self, keyed: &Keyed, count: usize, kernel: &Kernel) -> Result<(f32, f32), ErosionError> {
        let before = self.land_after(keyed, count - 1, keyed.plan.lattice.dims, None)?;
        let baked = self.bake(keyed, count, kernel, before)?;
        Ok(self.memory.lands.insert(baked.key, baked).land.heights.range())
    }

    /// What erosion step `count` does, on one of its levels. `at_hand` is the land before it on some grid.
    fn change(
        &mut self,
        keyed: &Keyed,
        count: usize,
        level: usize,
        at_hand: &Built,
    ) -> Result<Arc<Level>, ErosionError> {
        let (plan, step) = (keyed.plan, &keyed.plan.steps[count - 1]);
        let key = keyed.keys[count].and(&level);
        let remembered = self.memory.changes.get(key);
        if let (true, Some(change)) = (self.can_skip_inputs(key), remembered.clone()) {
            return Ok(change);
        }
        let dims = if step.climbs_levels() { keyed.ladder[level] } else { plan.lattice.dims };
        let coarser = level.checked_sub(1).map(|coarser| self.change(keyed, count, coarser, at_hand)).transpose()?;
        let before = match self.memory.is_frugal && at_hand.land.lattice.dims == dims {
            true => at_hand.clone(),
            false => self.land_after(keyed, count - 1, dims, None)?,
        };
        if let Some(change) = remembered {
            return Ok(change);
        }
        if let Some(flaw) = before.flaw {
            return Err(flaw.into());
        }
        if self.memory.is_frugal && dims.samples() >= plan.dims.samples() && plan.dims.samples() >= 1 << 23 {
            // Coarser lands are not asked for again, unless by a later pass, which can afford to rebuild them.
            self.memory.lands.retain(|built| built.land.lattice.dims.samples() < 1 << 23);
        }
        let start = Instant::now();
        let change = self.erode(plan, step, &before.land, coarser.as_deref())?;
        self.report(&step.name, step.kind).add_work(start);
        Ok(self.memory.changes.insert(key, Arc::new(change)))
    }

    fn erode(
        &mut self,
        plan: &StackPlan,
        step: &Step,
        land: &Land,
        coarser: Option<&Level>,
    ) -> Result<Level, ErosionError> {
        let Action::Erode { pass, rain, hardness } = &step.action else { unreachable!("only erosion has a change") };
        let (gpu, cancel, progress) = (self.gpu, self.cancel, self.progress);
        let mut weather = |heights: &Grid| {
            let land = Land { heights: Arc::new(heights.clone()), ..land.clone() };
            let mut baker = Baker::new(gpu, land, plan.surroundings, cancel);
            let [rain, hardness] = [rain, hardness].map(|mask| mask.as_ref().map(|mask| baker.mask(mask)).transpose());
            drop(baker);
            Ok(Masks { rain: rain?.map(Arc::unwrap_or_clone), hardness: hardness?.map(Arc::unwrap_or_clone) })
        };
        // Each level has four times the samples of the last, so this one is three quarters of the work so far.
        let level_share = if step.climbs_levels() {
            (land.lattice.dims.samples() as f32 / plan.dims.samples() as f32).min(1.0)
        } else {
            1.0
        };
        let already = if step.climbs_levels() { 0.25 } else { 0.0 };
        let mut site = PassContext {
            lattice: land.lattice,
            sea_level_meters: plan.surroundings.sea_level_meters,
            mask_source: (rain.is_some() || hardness.is_some()).then_some(&mut weather),
            cancel: cancel.clone(),
            progress: &|share| progress(&step.name, level_share * (already + (1.0 - already) * share)),
        };
        let backend = plan.gpu_kernels.as_ref().map_or(Backend::Cpu, |(_, kernels)| Backend::Gpu(kernels));
        let report = self.report(&step.name, step.kind);
        match pass {
            Erosion::Fluvial(settings) => {
                report.count("levels", 1.0);
                fluvial::erode_level(&land.heights, coarser, settings, &mut site)
            }
            Erosion::Thermal(settings) => {
                report.count("levels", 1.0);
                thermal::erode_level(&land.heights, coarser, settings, &mut site, backend)
            }
            Erosion::Droplets(settings) => {
                let mut change = Grid::clone(&land.heights);
                let balance = droplets::erode(&mut change, settings, &mut site, backend)?;
                change.merge(&land.heights, |after, before| after - before);
                let cell_area = f64::from(land.lattice.cell_meters().element_product());
                report.count("droplets", settings.count.into());
                report.count("steps", balance.steps as f64);
                report.count("moved", balance.moved * cell_area);
                report.count("carried_off", balance.carried_off * cell_area);
                Ok(Level::of_change(0, change))
            }
        }
    }
}

fn changed(before: Land, level: &Level, has_wear: bool) -> Land {
    let dims = before.lattice.dims;
    let mut heights = level.change_on(dims);
    heights.merge(&before.heights, |change, height| height + change);
    let (mut wear, mut deposit) = (None, None);
    if has_wear {
        let (mut cut, mut laid) = level.wear_and_deposit_on(dims);
        if let Some(mut earlier) = before.deposit.map(Arc::unwrap_or_clone) {
            earlier.merge(&cut, |earlier, cut| (earlier - cut).max(0.0));
            laid.merge(&earlier, |laid, earlier| laid + earlier);
        }
        before.wear.iter().for_each(|earlier| cut.merge(earlier, |cut, earlier| cut + earlier));
        (wear, deposit) = (Some(Arc::new(cut)), Some(Arc::new(laid)));
    }
    Land { heights: Arc::new(heights), wear, deposit, ..before }
}
