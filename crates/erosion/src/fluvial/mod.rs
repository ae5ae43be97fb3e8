//! Fluvial erosion: rivers cut by stream power, from the coarsest level to the finest.
//!
//! The coarsest level lays out the valleys. It runs for long enough that the land nears a steady state, while rebound
//! keeps it at the stature that the designer gave it. Each finer level inherits that land and cuts only the gullies
//! that the last was too coarse to hold, so no level moves a river.

mod inherit;
mod river;
mod sediment;

pub use river::Cut;
pub use river::Rivers;
use talweg_core::components::Fluvial;
use talweg_core::{Grid, hash_u32};

use crate::smooth::blurred;
use crate::{ErosionError, Level, Masks, Site, thermal};

pub(crate) fn tune(name: &str, index: usize, default: &[f32]) -> f32 {
    let given: Option<Vec<f32>> = std::env::var(name).ok().map(|t| t.split(',').map(|p| p.parse().unwrap()).collect());
    let all = given.as_deref().unwrap_or(default);
    all[index.min(all.len() - 1)]
}

/// How one level is run. Lengths and areas are in its own cells, so a terrain of any size erodes alike.
struct Schedule {
    steps: usize,
    /// How far a slope that drains one sample retreats in all.
    retreat_cells: f32,
    /// Streams larger than this were cut by a coarser level, and gain no more power.
    most_samples_drained: f32,
    /// The area drained at which a slope holds its height.
    neutral: f32,
    carries_sediment: bool,
}

impl Schedule {
    fn of(index: usize, settings: &Fluvial) -> Self {
        let vigour = if index == 0 { settings.strength } else { settings.strength.min(1.0) * settings.detail };
        Self {
            steps: tune("STEPS", index, &[96.0, 32.0, 16.0, 8.0, 4.0, 2.0]) as usize,
            retreat_cells: vigour * tune("RETREAT", index, &[3.0, 1.5, 1.2, 0.9, 0.6]),
            most_samples_drained: tune("CAP", index, &[1e9, 200.0, 100.0, 60.0]),
            neutral: tune("NEUTRAL", index, &[0.0, 1.7]),
            carries_sediment: index < tune("SEDLEVELS", 0, &[3.0]) as usize && settings.deposition > 0.0,
        }
    }
}

/// How often in a level masks are computed afresh.
const ROUNDS_WITH_MASKS: usize = 8;
/// Lakes shallower than this share of the relief are not worth keeping.
pub const SHALLOWEST_LAKE: f32 = 0.004;

/// Erodes `base`, the land on one level's grid, carrying on from the level before.
pub fn erode_level(
    base: &Grid,
    coarser: Option<&Level>,
    settings: &Fluvial,
    site: &mut Site,
) -> Result<Level, ErosionError> {
    let (dims, index) = (base.dims(), coarser.map_or(0, |coarser| coarser.index + 1));
    if settings.strength == 0.0 && settings.uplift_meters == 0.0 {
        return Ok(Level::of_change(index, Grid::zeros(dims)));
    }
    let schedule = Schedule::of(index, settings);
    let (mut heights, mut bedrock) = inherit::land(base, coarser, site.lattice);
    let mut rivers = Rivers::new(site.lattice, site.sea_level_meters);
    let lakes = settings.lakes.then(|| lake_surroundings(&mut rivers, &heights));
    let pull = schedule.retreat_cells / schedule.steps as f32;
    let mut rise = match coarser {
        Some(_) => inherit::drops(&heights, site.lattice).map(|drop| drop * pull * schedule.neutral),
        None => base.map(|_| settings.uplift_meters / schedule.steps as f32),
    };
    let mut lift = coarser.is_none().then(|| Grid::zeros(dims));
    let mut load = schedule.carries_sediment.then(|| sediment::Load::new(dims));
    let walls =
        thermal::Step::new(site.lattice, settings.wall_angle_degrees.to_radians().tan(), tune("WALL", index, &[1.0]));

    let (mut rain, mut softness) = (None, None);
    for step in 0..schedule.steps {
        site.report(step as f32 / schedule.steps as f32)?;
        if step % schedule.steps.div_ceil(ROUNDS_WITH_MASKS) == 0 {
            (rain, softness) = rain_and_softness(site.masks(&heights)?, lakes.as_ref());
        }
        let seed = hash_u32(hash_u32(settings.seed) ^ (index << 16 | step) as u32);
        rivers.route(&heights, rain.as_ref(), seed);
        let before = (load.is_some() || lift.is_some()).then(|| heights.clone());
        if let Some(load) = &mut load {
            load.lay_down(
                &rivers.drainage,
                &mut heights,
                softness.as_ref(),
                settings.deposition * tune("G", index, &[1.6]),
            );
        }
        let is_last = step + 1 == schedule.steps;
        let cut = Cut {
            pull,
            most_samples_drained: schedule.most_samples_drained,
            fill_share: if is_last { 1.0 } else { tune("FILL", index, &[0.03, 0.5]) },
            rise: Some(&rise),
            softness: softness.as_ref(),
        };
        rivers.cut(&mut heights, &cut);
        bedrock.merge(&rise, |rock, rise| rock + rise);
        bedrock.merge(&heights, f32::min);

        if let Some(mut lost) = before {
            lost.merge(&heights, |before, after| before - after);
            lost.merge(&rise, |lost, rise| lost + rise);
            if let Some(lift) = &mut lift {
                lift.merge(&rise, |lift, rise| lift + rise);
                let uplift = settings.uplift_meters / schedule.steps as f32;
                rise = blurred(&lost, tune("BLUR", 0, &[24.0]) as usize)
                    .map(|lost| uplift + settings.rebound * lost.max(0.0));
                let sea_level = site.sea_level_meters.unwrap_or(f32::MIN);
                rise.merge(&heights, |rise, height| if height > sea_level { rise } else { 0.0 });
            }
            if let Some(load) = &mut load {
                load.take_up(lost);
                if !is_last {
                    sediment::spread(&mut heights, &bedrock, softness.as_ref(), site, index)?;
                }
            }
        }
        if !is_last {
            thermal::relax_on_cpu(
                &mut heights,
                softness.as_ref(),
                &walls,
                tune("WALLN", index, &[1.0]) as usize,
                &site.cancel,
            )?;
        }
    }
    bedrock.merge(&heights, |rock, height| (height - rock).max(0.0));
    heights.merge(base, |height, base| height - base);
    Ok(Level { index, change: heights, deposit: Some(bedrock), lift: lift.or_else(|| coarser?.lift.clone()) })
}

/// 1 on and beside every lake. That ground is left alone, or the lake's outlet would cut down and drain it.
fn lake_surroundings(rivers: &mut Rivers, heights: &Grid) -> Grid {
    let (lowest, highest) = heights.range();
    rivers.route(heights, None, 0);
    let depths = rivers.drainage.lake_depths(heights, SHALLOWEST_LAKE * (highest - lowest));
    blurred(&depths.map(|depth| f32::from(depth > 0.0)), 4).map(|nearness| (nearness * 12.0).min(1.0))
}

fn rain_and_softness(masks: Masks, lakes: Option<&Grid>) -> (Option<Grid>, Option<Grid>) {
    let mut hardness = masks.hardness.or_else(|| lakes.cloned());
    if let (Some(hardness), Some(lakes)) = (&mut hardness, lakes) {
        hardness.merge(lakes, f32::max);
    }
    (masks.rain, hardness.map(|hardness| hardness.map(|hardness| 1.0 - hardness)))
}
