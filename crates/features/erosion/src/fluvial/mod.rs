//! Fluvial erosion: rivers cut by stream power, from the coarsest level to the finest.
//!
//! The coarsest level lays out the valleys. It runs until the land nears a steady state, while rebound holds it to the
//! shape that the designer gave it. Each finer level inherits that land and cuts only the gullies that the last was
//! too coarse to hold, so no level moves a river. Those gullies are cut by stream power too, or for `sharp` relief, by
//! `hillslopes`.

mod component;
mod device;
mod edge;
mod inherit;
mod lagoons;
mod rebound;
mod river;
mod schedule;
mod sediment;
mod sharp;
mod valley_floors;

pub use component::{Fluvial, Relief};

use std::sync::Arc;

use edge::Edge;
use rebound::Rebound;

pub use river::{Cut, PLAIN_SLOPE, Rivers};
use schedule::Schedule;
use sediment::Load;
use talweg_compute::DeviceGrid;
use talweg_core::{Cancelled, hash_u32};
use talweg_fields::{Dims, Domain, Grid, Lattice, Patch};
use talweg_graph::{BuildError, Job};

use crate::level::{Lifts, Statistics};
use crate::operator::{Pass, plan};
use crate::small_hills::SmallHills;
use crate::smooth::blurred;
use crate::thermal::{self, relax_on_cpu};
use crate::{Backend, Level, Masks, OnDevice, PassContext};

/// How many times in a level the masks are computed afresh.
const ROUNDS_WITH_MASKS: usize = 16;
/// The share of the relief by which the coarsest level may end under the lowest designed point.
const DEEPEST_VALLEY: f32 = 0.02;

talweg_graph::operator!(Fluvial => plan);

impl Pass for Fluvial {
    const ROUTES_WATER: bool = true;
    const ALIGNMENT_SAMPLES: usize = 8;

    fn drains(&self) -> bool {
        !self.lakes && self.strength >= 1.0
    }

    fn grids(&self, asked: &Domain, _: Dims) -> Vec<Dims> {
        let mut grids = asked.pyramid();
        let is_coarse_enough =
            |dims: &&Dims| asked.map.with_dims(**dims).cell_meters().max_element() >= self.finest_cell_meters;
        grids.truncate(grids.iter().take_while(is_coarse_enough).count().max(1));
        grids
    }

    fn spares_hard_ground(&self) -> bool {
        self.relief == Relief::Sharp
    }

    fn erode(
        &self,
        heights: &Grid,
        coarser: Option<Arc<Level>>,
        context: &mut PassContext,
        _: Backend,
        _: &Job,
    ) -> Result<Level, BuildError> {
        erode_level(heights, coarser, self, context)
    }

    /// The coarsest level is small, and so chaotic that one rounding moves a river, so it runs on the CPU for every back end.
    fn runs_on_device(&self, coarser: Option<&Level>) -> bool {
        self.relief == Relief::Sharp
            && coarser.is_some_and(|coarser| coarser.guide.is_some() && coarser.statistics.small_hills.is_none())
    }

    fn erode_on(
        &self,
        device: &OnDevice,
        base: &DeviceGrid,
        coarser: Option<&Level>,
        context: &mut PassContext,
    ) -> Result<Level, BuildError> {
        device::finer_level(device, base, coarser.expect("the coarsest level runs on the CPU"), self, context)
    }
}

/// Erodes `base`, the land on one level's grid, carrying on from the level before.
pub fn erode_level(
    base: &Grid,
    coarser: Option<Arc<Level>>,
    settings: &Fluvial,
    context: &mut PassContext,
) -> Result<Level, BuildError> {
    let domain = context.domain;
    let index = coarser.as_ref().map_or(0, |coarser| coarser.index + 1);
    let mut statistics = match &coarser {
        Some(coarser) if !domain.is_whole() => coarser.statistics.finer(&domain),
        _ => Statistics { range_meters: base.range(), ..Statistics::default() },
    };
    statistics.small_hills = match &coarser {
        Some(coarser) => {
            coarser.statistics.small_hills.and_then(|hills| hills.on_finer(base, &domain, settings.uplift_meters))
        }
        None => SmallHills::in_land(base, settings.uplift_meters),
    };
    let strength = settings.strength * SmallHills::work_share(statistics.small_hills);
    let settings = &Fluvial { strength, ..settings.clone() };
    let (lowest, highest) = statistics.range_meters;
    let width_meters = domain.map.size_meters.max_element();
    let schedule = Schedule::of(index, settings, (highest - lowest + settings.uplift_meters) / width_meters);
    if settings.relief == Relief::Sharp && context.sea_level_meters.is_some_and(|level| highest <= level) {
        return Ok(Level { statistics, ..Level::of_change(index, domain.region(), Grid::zeros(base.dims())) });
    }
    let seed = hash_u32(hash_u32(settings.seed) ^ index as u32);
    let mut lifts = coarser.as_ref().and_then(|coarser| coarser.lifts.clone());
    let mut guide = None;
    let surfaces = match (coarser, settings.relief) {
        (Some(coarser), Relief::Sharp) => {
            let (surfaces, next_guide) = sharp::finer_level(base, coarser, settings, &schedule, seed, context)?;
            guide = Some(next_guide);
            surfaces
        }
        (None, Relief::Sharp) => {
            let schedule = sharp::coarsest_schedule(schedule);
            let (Surfaces { heights, bedrock: mut cover }, raised) =
                cut_by_stream_power(base, None, settings, schedule, seed, &mut statistics, context)?;
            lifts = raised;
            if let Some(cover) = &mut cover {
                cover.merge(&heights, |bedrock, height| height - bedrock);
            }
            let start = sharp::LevelStart { index: 0, heights, cover, guide: None };
            let (surfaces, next_guide) = sharp::shape_level(start, settings, &schedule, seed, context)?;
            guide = Some(next_guide);
            surfaces
        }
        (coarser, Relief::Rounded) => {
            let (surfaces, raised) =
                cut_by_stream_power(base, coarser, settings, schedule, seed, &mut statistics, context)?;
            lifts = raised.or(lifts);
            surfaces
        }
    };
    let mut change = surfaces.heights;
    let mut deposit = surfaces.bedrock;
    if let Some(deposit) = &mut deposit {
        deposit.merge(&change, |rock, height| (height - rock).max(0.0));
    }
    let sea_level = context.sea_level_meters.unwrap_or(f32::MIN);
    let deepest_fill = schedule.deepest_fill_meters(width_meters);
    let ceiling_meters = highest + settings.uplift_meters;
    if settings.relief == Relief::Sharp && domain.is_whole() {
        statistics.overshoot_meters = change.range().1 - ceiling_meters;
    }
    let summits = sharp::Summits::new(lowest.max(sea_level), ceiling_meters, statistics.overshoot_meters);
    match &context.edits {
        // What an edit has raised may stand above the ceiling.
        Some(edits) => change.merge(&edits.change, |height, edit| summits.lower(height - edit) + edit),
        None => change = change.mapped(|height| summits.lower(height)),
    }
    change
        .merge(base, |height, base| (height - base).max(if base > sea_level { f32::MIN } else { -0.5 * deepest_fill }));
    if let Some(deposit) = &mut deposit {
        deposit.merge(&change, |deposit, change| deposit.min(change.max(0.0) + deepest_fill));
    }
    let patch = |grid| Patch::new(domain.region(), grid);
    Ok(Level {
        index,
        change: patch(change),
        statistics,
        deposit: deposit.map(patch),
        lifts,
        guide,
        held_change: None,
        shortfall: None,
    })
}

/// The land after one level.
struct Surfaces {
    heights: Grid,
    /// The top of the rock under the sediment, unless the level leaves its sediment out.
    bedrock: Option<Grid>,
}

/// Cuts one level by stream power. On the coarsest level, it also returns how far the rock was raised.
fn cut_by_stream_power(
    base: &Grid,
    coarser: Option<Arc<Level>>,
    settings: &Fluvial,
    schedule: Schedule,
    seed: u32,
    statistics: &mut Statistics,
    context: &mut PassContext,
) -> Result<(Surfaces, Option<Lifts>), BuildError> {
    let domain = context.domain;
    let is_coarsest = coarser.is_none();
    let (heights, bedrock) = match coarser {
        Some(coarser) => inherit::land(base, &coarser, context, &schedule, seed, None),
        None => (base.clone(), base.clone()),
    };
    let bedrock = (context.keeps_deposit || schedule.deposition > 0.0).then_some(bedrock);
    let mut grain = crate::noise::erodibility(domain.region(), schedule.grain_stops, seed);
    let mut rebound = if is_coarsest {
        Rebound::of_shape(base, settings, schedule.steps, context.sea_level_meters)
    } else {
        Rebound::of_slopes(&heights, &domain, schedule.pull, &mut grain, &mut statistics.mean_drop_meters)
    };
    // Loads are summed on the way down, and the order of a sum shows in its rounding.
    let drainage = if schedule.deposition > 0.0 { context.drainage().in_one_band() } else { context.drainage() };
    let mut rivers = Rivers::of(drainage, context.sea_level_meters, schedule.steepness);
    let lakes = settings.lakes.then(|| rivers.lake_surroundings(&heights));
    let (lowest, highest) = statistics.range_meters;
    let edge = Edge::new(&heights, lowest, highest);
    let load = (schedule.deposition > 0.0).then(|| Load::new(base.dims()));
    let mut state = LevelState {
        schedule,
        heights,
        bedrock,
        grain,
        rivers,
        edge,
        load,
        rain: None,
        softness: None,
        mobility: None,
    };

    for step in 0..schedule.steps {
        context.report(step as f32 / schedule.steps as f32)?;
        if step % schedule.steps.div_ceil(ROUNDS_WITH_MASKS) == 0 {
            state.set_masks(context.masks(&state.heights)?, lakes.as_ref());
        }
        state.rivers.route(&state.heights, state.rain.as_ref(), hash_u32(seed ^ hash_u32(step as u32)));
        let rise = rebound.next_rise(&mut state.heights, state.mobility.as_ref());
        state.step(&rise, step + 1 == schedule.steps, context)?;
    }
    if let Some(sea_level) = context.sea_level_meters
        && schedule.channels_sea_floor
        && domain.is_whole()
    {
        state.channel_sea_floor(domain.map, sea_level, seed);
    }
    if is_coarsest {
        let floor_meters = lowest - DEEPEST_VALLEY * (highest - lowest + settings.uplift_meters);
        state.heights = state.heights.mapped(|height| height.max(floor_meters));
    }
    Ok((Surfaces { heights: state.heights, bedrock: state.bedrock }, rebound.into_lifts()))
}

/// One level, part way through.
struct LevelState {
    schedule: Schedule,
    heights: Grid,
    /// The top of the rock. All above it is loose sediment.
    bedrock: Option<Grid>,
    grain: Grid,
    rivers: Rivers,
    edge: Edge,
    load: Option<Load>,
    rain: Option<Grid>,
    /// How freely rock gives way to a river, which may have come from a wetter place.
    softness: Option<Grid>,
    /// How freely a hillside wears under the rain that falls on it.
    mobility: Option<Grid>,
}

impl LevelState {
    fn set_masks(&mut self, mut masks: Masks, lakes: Option<&Grid>) {
        if let Some(lakes) = lakes {
            masks.hardness.get_or_insert_with(|| lakes.clone()).merge(lakes, f32::max);
        }
        self.softness = masks.hardness.as_ref().map(|hardness| hardness.map(|hardness| 1.0 - hardness));
        self.rain.clone_from(&masks.rain);
        self.mobility = thermal::mobility(masks);
    }

    /// Carries river beds on under the sea, which would otherwise end in a wall at the shore.
    fn channel_sea_floor(&mut self, lattice: Lattice, sea_level_meters: f32, seed: u32) {
        let mut rivers = Rivers::new(lattice, None, self.schedule.steepness);
        rivers.route(&self.heights, self.rain.as_ref(), seed);
        let sunk = |height, depth| if height <= sea_level_meters { height - depth } else { height };
        rivers.apply_beds(&mut self.heights, self.softness.as_ref(), self.schedule.bed_cells, sunk);
    }

    /// Takes one step of time. The last leaves out all that could dam a river, so that the land ends up drained.
    fn step(&mut self, rise: &Grid, is_last: bool, context: &PassContext) -> Result<(), Cancelled> {
        let Self { schedule, heights, bedrock, rivers, .. } = self;
        let softness = self.softness.as_ref();
        let mobility = self.mobility.as_ref();
        rivers.breach(heights, softness, schedule.breach_share);
        self.edge.find_mouths(heights, rivers.discharge());
        let sink = rivers.drainage.sink.map(|sample| (sample, heights.values()[sample]));
        heights.merge(rise, |height, rise| height + rise);
        // A sink is the level that rivers cut down to, as the sea is.
        if let Some((sample, height)) = sink {
            heights.values_mut()[sample] = height;
        }
        if let Some(bedrock) = bedrock.as_mut() {
            bedrock.merge(rise, |rock, rise| rock + rise);
        }
        let mut load = if is_last { None } else { self.load.as_mut() };
        if let Some(load) = &mut load {
            load.lay_down(rivers, heights, softness, schedule.deposition);
        }

        let Schedule { pull, most_samples_drained, maturity, .. } = *schedule;
        let fill_share = if is_last { maturity } else { schedule.fill_share };
        rivers.cut(heights, &Cut { pull, most_samples_drained, fill_share, softness, grain: Some(&self.grain) });
        if is_last {
            rivers.apply_beds(heights, softness, schedule.bed_cells, |height, depth| height - depth);
        }
        if let Some(bedrock) = bedrock.as_mut() {
            bedrock.merge(heights, f32::min);
        }

        if let Some(load) = load
            && let Some(bedrock) = bedrock.as_ref()
        {
            load.take_up(heights);
            sediment::spread(heights, bedrock, softness, schedule, context)?;
        }
        if !is_last {
            let creep = thermal::Step::new(&context.domain, 0.0, schedule.creep_share);
            relax_on_cpu(heights, mobility, &creep, usize::from(schedule.creep_share > 0.0), &context.cancel)?;
            let walls = thermal::Step::new(&context.domain, schedule.wall_slope, maturity);
            relax_on_cpu(heights, mobility, &walls, schedule.wall_steps, &context.cancel)?;
        }
        self.edge.follow(heights, mobility, maturity);
        if let Some(sea_level) = context.sea_level_meters
            && schedule.silts_lagoons
            && context.domain.is_whole()
        {
            let dry = sea_level + 4.0 * PLAIN_SLOPE * rivers.depth_unit_meters;
            lagoons::silt_up(heights, sea_level, dry, |at| {
                maturity * mobility.map_or(1.0, |mobility| mobility.values()[at])
            });
        }
        Ok(())
    }
}

impl Rivers {
    /// A mask that is 1 on and beside every lake. That ground is left alone, or the lake's outlet would cut down and
    /// drain it.
    fn lake_surroundings(&mut self, heights: &Grid) -> Grid {
        self.route(heights, None, 0);
        let is_lake = self.drainage.lake_depths(heights).mapped(|depth| f32::from(depth > 0.0));
        blurred(is_lake, 4).mapped(|nearness| (nearness * 12.0).min(1.0))
    }
}
