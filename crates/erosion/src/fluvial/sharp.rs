//! The finer levels of `sharp` relief.

use std::sync::Arc;

use talweg_core::components::Fluvial;
use talweg_fields::{Grid, Patch};
use talweg_graph::Result;

use super::{Rivers, Schedule, inherit, valley_floors};
use crate::hillslopes::{Guide, Shaping, coarsened, coarser_dims, with_margin};
use crate::{Level, Masks, PassContext, thermal};

/// Land that would stand too high is squeezed over this share of the relief.
const SUMMIT_SHARE: f32 = 0.25;

/// Stream power on the coarsest level only lays out the valleys. It leaves their walls steep, for `hillslopes` to shape.
pub fn coarsest_schedule(usual: Schedule) -> Schedule {
    Schedule {
        pull: 3.0 * usual.pull,
        creep_share: 0.45 * usual.creep_share,
        wall_slope: 1.4 * usual.wall_slope,
        ..usual
    }
}

/// Gives the heights, the bedrock under their sediment, and the guide for the next level.
pub fn finer_level(
    base: &Grid,
    coarser: &Level,
    settings: &Fluvial,
    (schedule, seed): (&Schedule, u32),
    context: &mut PassContext,
) -> Result<(Grid, Grid, Arc<Guide>)> {
    let mut rough = coarser.change_on(context.domain.region());
    rough.merge(base, |change, base| base + change);
    let mobility = with_margin(thermal::mobility(masks_on(&rough, settings, schedule, context)?));
    drop(rough);
    let by_level = |figures: &[f32]| figures[coarser.index.min(figures.len() - 1)];
    let bends = Schedule { warp_cells: [by_level(&[1.6, 0.9, 0.5, 0.0]), by_level(&[2.4, 1.0, 0.0])], ..*schedule };
    let (heights, mut cover) = inherit::land(base, coarser, &context.domain, &bends, seed, mobility.as_ref());
    drop(mobility);
    cover.merge(&heights, |bedrock, height| height - bedrock);
    shape_level((heights, cover), (coarser.index + 1, coarser.guide.clone()), settings, (schedule, seed), context)
}

/// Lakes and their shores count as hard.
fn masks_on(heights: &Grid, settings: &Fluvial, schedule: &Schedule, context: &mut PassContext) -> Result<Masks> {
    let mut masks = context.masks(heights)?;
    if settings.lakes {
        let lakes =
            Rivers::of(context.drainage(), context.sea_level_meters, schedule.steepness).lake_surroundings(heights);
        masks.hardness.get_or_insert_with(|| lakes.clone()).merge(&lakes, f32::max);
    }
    Ok(masks)
}

/// `cover` is the depth of sediment. It gives what `finer_level` does.
pub fn shape_level(
    (mut heights, mut cover): (Grid, Grid),
    (index, guide): (usize, Option<Arc<Guide>>),
    settings: &Fluvial,
    (schedule, seed): (&Schedule, u32),
    context: &mut PassContext,
) -> Result<(Grid, Grid, Arc<Guide>)> {
    let (lattice, maturity) = (context.domain.map, schedule.maturity);
    // The last figure of each list holds for all finer levels.
    let by_level = |figures: &[f32]| figures[index.min(figures.len() - 1)];
    let masks = masks_on(&heights, settings, schedule, context)?;
    let (rain, softness) = (masks.rain.clone(), masks.hardness.as_ref().map(|hardness| hardness.map(|own| 1.0 - own)));
    let mobility = with_margin(thermal::mobility(masks));
    let guide = guide.unwrap_or_else(|| {
        let dims = coarser_dims(lattice.dims, 2);
        Arc::new(Guide::new(Patch::whole(heights.resample_linear(dims)), lattice.with_dims(dims).cell_meters(), false))
    });

    let mut freedom = mobility.unwrap_or_else(|| heights.map(|_| 1.0));
    let (sea_level, shore_meters) = (
        context.sea_level_meters.unwrap_or(f32::MIN),
        (schedule.steepness * lattice.cell_meters().min_element()).max(1e-20),
    );
    freedom.merge(&heights, |share, height| share * ((height - sea_level) / shore_meters).clamp(0.0, 1.0));
    let held = coarsened(&heights, context.domain.region(), by_level(&[4.0, 8.0]) as usize);
    let shaping = Shaping {
        rounds: by_level(&[8.0, 8.0, 5.0, 3.0, 2.0, 1.0]) as u32,
        vigour: maturity * settings.detail * by_level(&[2.0, 1.6, 1.0, 0.7, 0.6]),
        steepness: (schedule.wall_slope / 36_f32.to_radians().tan()).sqrt().clamp(0.6, 1.5) * 1.05,
        gullied_slope_share: schedule.steepness.max(1e-6) * 1.3,
        hillslope_samples: by_level(&[8.0, 16.0, 40.0, 80.0]),
        noise_cells: 0.4,
        creep: maturity * by_level(&[0.3, 0.4]),
        filling: 1.96,
        rounding: 0.12,
        held: &held,
        mobility: Some(&freedom),
        seed,
    };
    shaping.run(&mut heights, &guide, context)?;

    let (before, mut rivers) =
        (heights.clone(), Rivers::of(context.drainage(), context.sea_level_meters, schedule.steepness));
    rivers.route(&heights, rain.as_ref(), seed);
    let planation = maturity * (2.0 * settings.deposition).min(1.5);
    if index == 1 {
        valley_floors::build_deltas(&mut heights, &rivers, lattice, planation * schedule.steepness.sqrt(), seed);
    }
    if (1..=2).contains(&index) {
        let meters = planation * schedule.steepness * lattice.size_meters.max_element();
        valley_floors::plane(&mut heights, &rivers, meters, &freedom);
    }
    cover.merge(&heights, |cover, height| cover + height);
    cover.merge(&before, |cover, before| cover - before);
    drop((before, freedom));
    let bed_cells = by_level(&[0.0, 0.15, 0.2, 0.1]);
    rivers.drain(&mut heights, (rain.as_ref(), softness.as_ref()), (maturity, bed_cells), seed);
    cover.merge(&heights, |cover, height| height - cover.max(0.0));
    Ok((heights, cover, guide))
}

/// Lowers the summits until none is over the ceiling. Heights keep their order, so water runs as it did.
pub fn keep_under(heights: &mut Grid, (floor_meters, ceiling_meters): (f32, f32), overshoot_meters: f32) {
    let (knee, highest) =
        (ceiling_meters - SUMMIT_SHARE * (ceiling_meters - floor_meters), ceiling_meters + overshoot_meters);
    if highest > ceiling_meters && knee < ceiling_meters {
        let squeeze = (ceiling_meters - knee) / (highest - knee);
        *heights = heights
            .map(|height| if height > knee { (knee + (height - knee) * squeeze).min(ceiling_meters) } else { height });
    }
}
