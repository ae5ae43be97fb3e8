//! Eroding the land around local edits.
//!
//! The finer levels are run on a window, with the edits and without, and the difference is added to what the pass did
//! to the whole map. Whatever the window gets wrong, it gets wrong both times.

use std::sync::Arc;

use talweg_fields::{Dims, Domain, FLOW, Grid, HEIGHT, Region, Window, ease};
use talweg_graph::{Checkpoint, Fields, Job, Reach, Result};

use super::{Effect, Erode, Pass};
use crate::context::LevelEdits;
use crate::dams::{PondRules, dammed_lakes};
use crate::drainage::Drainage;

/// The samples around a window on each level.
const HALO_SAMPLES: usize = 12;
/// The land is eroded again this far around an edit, as a share of the map's width.
const MARGIN_SHARE: f32 = 0.012;
/// On the grid of a very fine window, lakes are looked for no further around than this.
const MOST_MARGIN_SAMPLES: usize = 512;
/// An edit of this share of the relief has its land eroded anew. Under a slighter one, the old gullies partly stay.
const FULL_EDIT_SHARE: f32 = 0.005;
/// A part that is no wider than this is eroded whole, so that its unedited land serves for the next edit too.
const SMALL_PART_SAMPLES: usize = 64;

impl Checkpoint for Effect {
    fn size_bytes(&self) -> usize {
        self.grids().map(Grid::size_bytes).sum()
    }
}

impl<P: Pass> Erode<P> {
    /// Corrects `effect`, which is what the pass did to the unedited land on `domain`, for the edits.
    pub(super) fn erode_edits(
        &self,
        effect: &mut Effect,
        grids: &[Dims],
        domain: &Domain,
        fields: &mut Fields,
        job: &Job,
    ) -> Result<()> {
        let edits = LevelEdits::of(domain, fields)?;
        let kept = fields.rebuilding().kept.covered_on(domain.map.dims);
        let Some((core, mut shares)) = shares_to_erode(&edits, kept, domain) else { return Ok(()) };
        if P::ROUTES_WATER {
            spare_dams(&mut shares, &core, fields, job)?;
        }

        let window = core.window.within(domain.window);
        let has_wear = effect.wear_and_deposit.is_some();
        let (with, without) = match self.pass.reach(self.scene_grid) {
            // Droplets fall elsewhere in a window, so their new rills take the place of the old.
            Reach::OwnGrid(_) => {
                (self.effect_on(&core, 0, grids, has_wear, fields, job)?, Arc::new(effect.cropped(window)))
            }
            _ if grids.len() <= P::FIRST_LOCAL_LEVEL => {
                effect.change.merge(&edits.replaced, |change, replaced| change * (1.0 - replaced));
                return Ok(());
            }
            _ => {
                let first = P::FIRST_LOCAL_LEVEL;
                let unedited =
                    |fields: &mut Fields| self.effect_on(&core.unedited(), first, grids, has_wear, fields, job);
                // A mask may read `flow`, which is routed over the part's context.
                let part = fields.rebuilding();
                let surroundings = (part.is_whole_build, self.has_masks().then_some(part.context));
                let without = fields.checkpoint((core, has_wear, surroundings), unedited)?;
                (self.effect_on(&core, first, grids, has_wear, fields, job)?, without)
            }
        };
        let replaced = edits.replaced.cropped(window);
        for (index, (grid, (with, without))) in effect.grids_mut().zip(with.grids().zip(without.grids())).enumerate() {
            let least = if index == 0 { f32::MIN } else { 0.0 };
            let old = grid.cropped(window);
            let new = Grid::from_fn(window.dims, |x, y| {
                let reworked = old.at(x, y) + shares.at(x, y) * (with.at(x, y) - without.at(x, y));
                // Ground that an edit has set outright keeps nothing of the old valleys, even where it is not eroded.
                let fresh = shares.at(x, y) * with.at(x, y);
                (reworked + replaced.at(x, y) * (fresh - reworked)).max(least)
            });
            grid.merge_within(window, &new, |_, new| new);
        }
        if self.pass.drains() {
            fill_hollows(effect, &edits, &core, domain, fields, job)?;
        }
        Ok(())
    }

    /// What the levels from `first` on do to `core`.
    fn effect_on(
        &self,
        core: &Domain,
        first: usize,
        grids: &[Dims],
        has_wear: bool,
        fields: &mut Fields,
        job: &Job,
    ) -> Result<Effect> {
        let mut regions = Vec::<Region>::new();
        for &dims in grids[first..].iter().rev() {
            let mut region = core.region().covered_on(dims).with_halo(HALO_SAMPLES);
            if let Some(finer) = regions.last() {
                region.window = region.window.joined(finer.covered_on(dims).with_halo(2).window);
            }
            regions.push(region.aligned(P::ALIGNMENT_SAMPLES));
        }
        let whole = self.last_whole_level(&grids[..first], core, fields, job)?;
        let level = self.levels_on(whole, regions, None, core, fields, job)?;
        Ok(Effect::of(&level, core.region(), has_wear))
    }
}

impl Effect {
    fn cropped(&self, window: Window) -> Self {
        let wear_and_deposit =
            self.wear_and_deposit.as_ref().map(|grids| grids.each_ref().map(|grid| grid.cropped(window)));
        Self { change: self.change.cropped(window), wear_and_deposit }
    }
}

fn margin_meters(domain: &Domain) -> f32 {
    MARGIN_SHARE * domain.map.size_meters.max_element()
}

/// The samples of `kept` that are near an edit, and how far each is to be eroded anew, from 0 to 1.
fn shares_to_erode(edits: &LevelEdits, kept: Region, domain: &Domain) -> Option<(Domain, Grid)> {
    let margin_samples = (margin_meters(domain) / domain.cell_meters().min_element()).ceil() as usize;
    let near = kept.with_halo(margin_samples).window.overlap(domain.window).filter(is_a_grid)?;
    let full_meters = (FULL_EDIT_SHARE * (edits.range_meters.1 - edits.range_meters.0)).max(1e-9);
    let mut shares =
        edits.change.cropped(near.within(domain.window)).mapped(|change| (change.abs() / full_meters).min(1.0));
    shares.merge(&edits.replaced.cropped(near.within(domain.window)), f32::max);
    let edited = near.samples().zip(shares.values()).filter(|(_, share)| **share > 0.0);
    let edited =
        edited.map(|((column, row), _)| Window::spanning(column..column + 1, row..row + 1)).reduce(Window::joined)?;

    let mut window = kept.window.overlap(near)?;
    if kept.dims().longer_side() > SMALL_PART_SAMPLES {
        window = window.overlap(Region { window: edited, ..kept }.with_halo(margin_samples).window)?;
    }
    let window = Some(window).filter(is_a_grid)?;
    let mut spread = shares.gaussian_blurred(margin_meters(domain) / 3.0, domain.cell_meters());
    spread.merge(&shares, |around, own| (2.0 * around).max(own).min(1.0));
    Some((Domain { window, ..*domain }, spread.cropped(window.within(near))))
}

fn is_a_grid(window: &Window) -> bool {
    window.dims.columns.min(window.dims.rows) >= 2
}

/// Lowers `shares` to 0 on and around each lake that an edit dams, or the pass would breach the dam.
fn spare_dams(shares: &mut Grid, core: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
    if core.map.dims != fields.rebuilding().context.map {
        return Ok(());
    }
    let lakes = dammed_lakes(core, true, fields, job)?;
    let margin_meters = margin_meters(core).max(2.0 * core.cell_meters().max_element());
    let margin_samples = (margin_meters / core.cell_meters().min_element()).ceil() as usize;
    let around = core.region().with_halo(margin_samples.min(MOST_MARGIN_SAMPLES)).window;
    let mut is_wet = Grid::zeros(around.dims);
    for &(column, row) in
        lakes.iter().flat_map(|lake| &lake.samples).filter(|&&(column, row)| around.contains(column, row))
    {
        is_wet.values_mut()[around.index_of(column, row)] = 1.0;
    }
    if is_wet.range().1 > 0.0 {
        let distances = is_wet.distances_to(|is_wet| is_wet > 0.0, core.cell_meters());
        shares.merge(&distances.cropped(core.window.within(around)), |share, meters| {
            share * ease(3.0 * meters / margin_meters - 2.0)
        });
    }
    Ok(())
}

/// Silts up the hollows that the edits have left, but for those that were dug or that hold a lake.
fn fill_hollows(
    effect: &mut Effect,
    edits: &LevelEdits,
    core: &Domain,
    domain: &Domain,
    fields: &mut Fields,
    job: &Job,
) -> Result<()> {
    let around =
        core.region().with_halo(HALO_SAMPLES).window.overlap(domain.window).expect("the core is in the domain");
    let around = Domain { window: around, ..*domain };
    let window = around.window.within(domain.window);
    let mut heights = fields.read(&HEIGHT)?.cropped(window);
    heights.merge(&effect.change.cropped(window), |height, change| height + change);
    let drainage = Drainage::over(&around, &heights, job.globals.sea_level_meters);
    let rules = PondRules::new(domain, edits.range_meters);
    let flow = fields.unedited_after(&FLOW, &around)?;
    let unedited = fields.unedited_after(&HEIGHT, &around)?;
    let change = edits.change.cropped(window);

    let mut is_filled = vec![false; heights.values().len()];
    for pond in drainage.ponds(&heights) {
        let any = |holds: &dyn Fn(usize) -> bool| pond.samples.iter().any(|&sample| holds(sample));
        let is_new = any(&|sample| {
            (heights.values()[sample] - unedited.values()[sample]).abs() > 0.01 * rules.shallowest_meters
        });
        let is_meant = any(&|sample| {
            flow.values()[sample] >= rules.river_square_meters || change.values()[sample] < -rules.shallowest_meters
        });
        let stays = pond.depth_meters >= rules.shallowest_meters * if is_meant { 1.0 } else { PondRules::DEEP };
        for &sample in pond.samples.iter().filter(|_| is_new && !stays) {
            is_filled[sample] = true;
        }
    }
    let mut fill = drainage.filled(&heights, &is_filled);
    fill.merge(&heights, |filled, height| filled - height);
    effect.change.merge_within(window, &fill, |change, fill| change + fill);
    if let Some([_, deposit]) = &mut effect.wear_and_deposit {
        deposit.merge_within(window, &fill, |deposit, fill| deposit + fill);
    }
    Ok(())
}
