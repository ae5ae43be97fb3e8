//! The finer levels of `sharp` relief.

use std::sync::Arc;

use talweg_exact::ExactMath;
use talweg_fields::{Grid, Patch};
use talweg_graph::Result;

use super::{Rivers, Schedule, Surfaces, inherit, valley_floors};
use crate::fluvial::Fluvial;
use crate::hillslopes::{Guide, Shaping, coarsened, coarser_dims, with_margin};
use crate::packed::PackedGrid;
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

/// The figure for level `index`. The last of `figures` holds for all finer levels.
fn by_level(index: usize, figures: &[f32]) -> f32 {
    figures[index.min(figures.len() - 1)]
}

/// How a level of sharp relief is run, besides its `Schedule`.
pub struct SharpSchedule {
    /// How far the inherited land is bent, by fine and by broad noise.
    pub warp_cells: [f32; 2],
    /// The land is held to a grid whose cells are this many of the level's.
    pub held_stride: usize,
    pub shaping: Shaping,
    /// Scales the area of deltas. It is 0 on the levels that build none.
    pub delta_share: f32,
    /// Scales the height of flood plains and terraces. It is 0 on the levels that plane none.
    pub planation_meters: f32,
    pub bed_cells: f32,
}

impl SharpSchedule {
    pub fn of(index: usize, settings: &Fluvial, schedule: &Schedule, seed: u32, width_meters: f32) -> Self {
        let planation = schedule.maturity * (2.0 * settings.deposition).min(1.5);
        Self {
            warp_cells: [by_level(index, &[0.0, 1.6, 0.9, 0.5, 0.0]), by_level(index, &[0.0, 2.4, 1.0, 0.0])],
            held_stride: by_level(index, &[4.0, 8.0]) as usize,
            shaping: Shaping {
                rounds: by_level(index, &[8.0, 8.0, 5.0, 3.0, 2.0, 1.0]) as u32,
                vigour: schedule.maturity * settings.detail * by_level(index, &[2.0, 1.6, 1.0, 0.7, 0.6]),
                steepness: (schedule.wall_slope / 36_f32.to_radians().exact_tan()).sqrt().clamp(0.6, 1.5) * 1.05,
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

/// Inherits the land of `coarser` and shapes it. Also returns the guide for the next level.
pub(super) fn finer_level(
    base: &Grid,
    coarser: Arc<Level>,
    settings: &Fluvial,
    schedule: &Schedule,
    seed: u32,
    context: &mut PassContext,
) -> Result<(Surfaces, Arc<Guide>)> {
    let mut rough = coarser.change_on(context.domain.region());
    rough.merge(base, |change, base| base + change);
    let mobility = with_margin(thermal::mobility(masks_on(&rough, settings, schedule, context)?));
    drop(rough);
    let sharp =
        SharpSchedule::of(coarser.index + 1, settings, schedule, seed, context.domain.map.size_meters.max_element());
    let bends = Schedule { warp_cells: sharp.warp_cells, ..*schedule };
    let (heights, mut cover) = inherit::land(base, &coarser, context, &bends, seed, mobility.as_ref());
    drop(mobility);
    cover.merge(&heights, |bedrock, height| height - bedrock);
    let cover = context.keeps_deposit.then_some(cover);
    let start = LevelStart { index: coarser.index + 1, heights, cover, guide: coarser.guide.clone() };
    drop(coarser);
    shape_level(start, settings, schedule, seed, context)
}

/// The masks for `heights`, in which lakes and their shores count as hard.
fn masks_on(heights: &Grid, settings: &Fluvial, schedule: &Schedule, context: &mut PassContext) -> Result<Masks> {
    let mut masks = context.masks(heights)?;
    if settings.lakes {
        let lakes =
            Rivers::of(context.drainage(), context.sea_level_meters, schedule.steepness).lake_surroundings(heights);
        masks.hardness.get_or_insert_with(|| lakes.clone()).merge(&lakes, f32::max);
    }
    Ok(masks)
}

/// How freely each sample may be shaped. The sea floor may not be, and the shore only a little.
fn freedom_of(heights: &Grid, mobility: Option<Grid>, schedule: &Schedule, context: &PassContext) -> PackedGrid {
    let mut freedom = mobility.unwrap_or_else(|| heights.map(|_| 1.0));
    let sea_level = context.sea_level_meters.unwrap_or(f32::MIN);
    let shore_meters = (schedule.steepness * context.domain.cell_meters().min_element()).max(1e-20);
    freedom.merge(heights, |share, height| share * ((height - sea_level) / shore_meters).clamp(0.0, 1.0));
    PackedGrid::of(&freedom)
}

/// The land that a level starts from.
pub struct LevelStart {
    pub index: usize,
    pub heights: Grid,
    /// The depth of sediment in metres, unless the level leaves its sediment out.
    pub cover: Option<Grid>,
    /// `None` on the coarsest level, which makes the guide.
    pub guide: Option<Arc<Guide>>,
}

/// Shapes a level's hillslopes and valley floors, and drains it. Also returns the guide for the next level.
pub(super) fn shape_level(
    start: LevelStart,
    settings: &Fluvial,
    schedule: &Schedule,
    seed: u32,
    context: &mut PassContext,
) -> Result<(Surfaces, Arc<Guide>)> {
    let LevelStart { index, mut heights, mut cover, guide } = start;
    let lattice = context.domain.map;
    let sharp = SharpSchedule::of(index, settings, schedule, seed, lattice.size_meters.max_element());
    let masks = masks_on(&heights, settings, schedule, context)?;
    let rain = masks.rain.clone();
    let softness = masks.hardness.as_ref().map(|hardness| PackedGrid::of(&hardness.map(|hardness| 1.0 - hardness)));
    let mobility = with_margin(thermal::mobility(masks));
    let guide = guide.unwrap_or_else(|| {
        let dims = coarser_dims(lattice.dims, 2);
        Arc::new(Guide::new(Patch::whole(heights.resample_linear(dims)), lattice.with_dims(dims).cell_meters(), false))
    });

    let freedom = freedom_of(&heights, mobility, schedule, context);
    let held = coarsened(&heights, context.domain.region(), sharp.held_stride);
    sharp.shaping.run(&mut heights, &guide, &held, Some(&freedom), context)?;

    let mut rivers = Rivers::of(context.drainage(), context.sea_level_meters, schedule.steepness);
    if sharp.planation_meters > 0.0 && context.domain.is_whole() {
        let before = heights.clone();
        rivers.route(&heights, rain.as_ref(), seed);
        valley_floors::build_deltas(&mut heights, &rivers, lattice, sharp.delta_share, seed);
        valley_floors::plane(&mut heights, &rivers, sharp.planation_meters, &freedom.unpacked());
        if let Some(cover) = &mut cover {
            cover.merge(&heights, |cover, height| cover + height);
            cover.merge(&before, |cover, before| cover - before);
        }
    }
    drop(freedom);
    let softness = softness.map(|softness| softness.unpacked());
    rivers.drain(&mut heights, rain.as_ref(), softness.as_ref(), schedule.maturity, sharp.bed_cells, seed);
    let bedrock = cover.map(|mut cover| {
        cover.merge(&heights, |cover, height| height - cover.max(0.0));
        cover
    });
    Ok((Surfaces { heights, bedrock }, guide))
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
    /// The squeeze for land that rises `overshoot_meters` past its ceiling.
    pub fn new(floor_meters: f32, ceiling_meters: f32, overshoot_meters: f32) -> Self {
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
