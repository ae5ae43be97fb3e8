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

/// The last figure holds for all finer levels.
fn by_level(index: usize, figures: &[f32]) -> f32 {
    figures[index.min(figures.len() - 1)]
}

/// How a level is run, besides its `Schedule`.
pub struct Figures {
    /// How far the inherited land is bent.
    pub warp_cells: [f32; 2],
    /// The land is held to a grid whose cells are this many of the level's.
    pub held_stride: usize,
    pub shaping: Shaping,
    /// Both are 0 on the levels that leave these out.
    pub delta_share: f32,
    pub planation_meters: f32,
    pub bed_cells: f32,
}

impl Figures {
    pub fn of(index: usize, settings: &Fluvial, (schedule, seed): (&Schedule, u32), width_meters: f32) -> Self {
        let planation = schedule.maturity * (2.0 * settings.deposition).min(1.5);
        Self {
            warp_cells: [by_level(index, &[0.0, 1.6, 0.9, 0.5, 0.0]), by_level(index, &[0.0, 2.4, 1.0, 0.0])],
            held_stride: by_level(index, &[4.0, 8.0]) as usize,
            shaping: Shaping {
                rounds: by_level(index, &[8.0, 8.0, 5.0, 3.0, 2.0, 1.0]) as u32,
                vigour: schedule.maturity * settings.detail * by_level(index, &[2.0, 1.6, 1.0, 0.7, 0.6]),
                steepness: (schedule.wall_slope / 36_f32.to_radians().tan()).sqrt().clamp(0.6, 1.5) * 1.05,
                gullied_slope_share: schedule.steepness.max(1e-6) * 1.3,
                hillslope_samples: by_level(index, &[8.0, 16.0, 40.0, 80.0]),
                noise_cells: 0.4,
                creep: schedule.maturity * by_level(index, &[0.3, 0.4]),
                filling: 1.96,
                rounding: 0.12,
                seed,
            },
            delta_share: by_level(index, &[0.0, 1.0, 0.0]) * planation * schedule.steepness.sqrt(),
            planation_meters: by_level(index, &[0.0, 1.0, 1.0, 0.0]) * planation * schedule.steepness * width_meters,
            bed_cells: by_level(index, &[0.0, 0.15, 0.2, 0.1]),
        }
    }
}

/// Gives the heights, the bedrock under their sediment, and the guide for the next level.
pub fn finer_level(
    base: &Grid,
    coarser: &Level,
    settings: &Fluvial,
    (schedule, seed): (&Schedule, u32),
    context: &mut PassContext,
) -> Result<(Grid, Option<Grid>, Arc<Guide>)> {
    let mut rough = coarser.change_on(context.domain.region());
    rough.merge(base, |change, base| base + change);
    let mobility = with_margin(thermal::mobility(masks_on(&rough, settings, schedule, context)?));
    drop(rough);
    let figures =
        Figures::of(coarser.index + 1, settings, (schedule, seed), context.domain.map.size_meters.max_element());
    let bends = Schedule { warp_cells: figures.warp_cells, ..*schedule };
    let (heights, mut cover) = inherit::land(base, coarser, &context.domain, &bends, seed, mobility.as_ref());
    drop(mobility);
    cover.merge(&heights, |bedrock, height| height - bedrock);
    let cover = context.keeps_deposit.then_some(cover);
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
    (mut heights, mut cover): (Grid, Option<Grid>),
    (index, guide): (usize, Option<Arc<Guide>>),
    settings: &Fluvial,
    (schedule, seed): (&Schedule, u32),
    context: &mut PassContext,
) -> Result<(Grid, Option<Grid>, Arc<Guide>)> {
    let lattice = context.domain.map;
    let figures = Figures::of(index, settings, (schedule, seed), lattice.size_meters.max_element());
    let masks = masks_on(&heights, settings, schedule, context)?;
    let rain = masks.rain.clone();
    let softness = masks.hardness.as_ref().map(|hardness| hardness.map(|own| 1.0 - own));
    let mobility = with_margin(thermal::mobility(masks));
    let guide = guide.unwrap_or_else(|| {
        let dims = coarser_dims(lattice.dims, 2);
        Arc::new(Guide::new(Patch::whole(heights.resample_linear(dims)), lattice.with_dims(dims).cell_meters(), false))
    });

    let mut freedom = mobility.unwrap_or_else(|| heights.map(|_| 1.0));
    let sea_level = context.sea_level_meters.unwrap_or(f32::MIN);
    let shore_meters = (schedule.steepness * lattice.cell_meters().min_element()).max(1e-20);
    freedom.merge(&heights, |share, height| share * ((height - sea_level) / shore_meters).clamp(0.0, 1.0));
    let held = coarsened(&heights, context.domain.region(), figures.held_stride);
    figures.shaping.run(&mut heights, (&guide, &held), Some(&freedom), context)?;

    let mut rivers = Rivers::of(context.drainage(), context.sea_level_meters, schedule.steepness);
    if figures.planation_meters > 0.0 {
        let before = heights.clone();
        rivers.route(&heights, rain.as_ref(), seed);
        valley_floors::build_deltas(&mut heights, &rivers, lattice, figures.delta_share, seed);
        valley_floors::plane(&mut heights, &rivers, figures.planation_meters, &freedom);
        if let Some(cover) = &mut cover {
            cover.merge(&heights, |cover, height| cover + height);
            cover.merge(&before, |cover, before| cover - before);
        }
    }
    drop(freedom);
    rivers.drain(&mut heights, (rain.as_ref(), softness.as_ref()), (schedule.maturity, figures.bed_cells), seed);
    cover.iter_mut().for_each(|cover| cover.merge(&heights, |cover, height| height - cover.max(0.0)));
    Ok((heights, cover, guide))
}

talweg_core::gpu_struct! {
    #[wgsl("erosion/fluvial", Summits)]
    /// Lowers the summits until none is over the ceiling. Heights keep their order, so water runs as it did.
    pub struct Summits {
        knee_meters: f32,
        ceiling_meters: f32,
        squeeze: f32,
    }
}

impl Summits {
    /// For land that rises `overshoot_meters` past its ceiling.
    pub fn new((floor_meters, ceiling_meters): (f32, f32), overshoot_meters: f32) -> Self {
        let knee = ceiling_meters - SUMMIT_SHARE * (ceiling_meters - floor_meters);
        let highest = ceiling_meters + overshoot_meters;
        let is_needed = highest > ceiling_meters && knee < ceiling_meters;
        Self {
            knee_meters: if is_needed { knee } else { f32::MAX },
            ceiling_meters,
            squeeze: if is_needed { (ceiling_meters - knee) / (highest - knee) } else { 1.0 },
        }
    }

    pub fn lower(self, height: f32) -> f32 {
        let Self { knee_meters: knee, ceiling_meters, squeeze } = self;
        if height > knee { (knee + (height - knee) * squeeze).min(ceiling_meters) } else { height }
    }
}
