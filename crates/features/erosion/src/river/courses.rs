//! Where rivers run before they meander: along the flow, or where they were drawn.

use std::collections::VecDeque;

use glam::Vec2;
use talweg_fields::Land;

use super::line::{RiverLine, Station};
use crate::drainage::{OUTLET, routed};
use crate::river::River;

const MAX_RIVERS: usize = 2000;
/// The pieces between one point of a drawn river and the next.
const PIECES: usize = 24;
/// A river that is found on the map starts with this share of the discharge at its source.
const SOURCE_SHARE: f32 = 0.15;
/// A river swells from `SOURCE_SHARE` to its whole discharge over this many samples.
const SOURCE_SAMPLES: usize = 12;

/// The river along the drawn points. It runs from its higher end, and stops once the sea is deeper than its bed.
pub fn drawn(settings: &River, land: &Land, sea_level_meters: Option<f32>) -> Vec<RiverLine> {
    let station = |place: Vec2| {
        let xz_meters = place - land.offset_meters;
        Station {
            xz_meters,
            level_meters: land.ground_at(xz_meters).y,
            cubic_meters_per_sec: settings.cubic_meters_per_sec,
            ..Station::default()
        }
    };
    let mut stations: Vec<_> = settings.points.curve(PIECES).into_iter().map(station).collect();
    match stations[..] {
        [first, .., last] if first.level_meters < last.level_meters => stations.reverse(),
        [_, _, ..] => {}
        _ => return Vec::new(),
    }
    let is_ashore =
        |station: &Station| sea_level_meters.is_none_or(|level| station.level_meters > level - station.depth_meters());
    let Some(last_ashore) = stations.iter().rposition(is_ashore) else { return Vec::new() };
    stations.truncate(last_ashore + 2);
    vec![RiverLine { stations, joins: None, is_oxbow: false }]
}

/// The rivers that the land's drainage makes. Each is followed up from its mouth along its largest feeder. The other
/// feeders become rivers of their own.
pub fn found(settings: &River, land: &Land, sea_level_meters: Option<f32>) -> Vec<RiverLine> {
    let drainage = routed(land.lattice, land.heights.read_back(), sea_level_meters);
    let drained = drainage.discharge.values();
    let (lowest, highest) = land.heights.read_back().range();
    let largest = drainage.discharge.range().1;
    // A few samples in a row are no river, and level land has no way down.
    let least = if highest > lowest { (settings.least_share * largest).max(SOURCE_SAMPLES as f32) } else { f32::MAX };
    let mut channels: Vec<_> =
        (0..drained.len()).filter(|&sample| drained[sample] >= least && !drainage.is_copy(sample)).collect();
    channels.sort_by(|&a, &b| drained[b].total_cmp(&drained[a]));
    let mut feeders = std::collections::BTreeMap::<usize, Vec<usize>>::new();
    let (mouths, upstream): (Vec<_>, Vec<_>) =
        channels.into_iter().partition(|&sample| drainage.headings[sample] == OUTLET);
    for sample in upstream {
        feeders.entry(drainage.taker(drainage.receiver(sample))).or_default().push(sample);
    }

    let station = |&(sample, xz_meters): &(usize, Vec2), share: f32| Station {
        xz_meters,
        level_meters: land.heights.read_back().values()[sample],
        cubic_meters_per_sec: settings.cubic_meters_per_sec * share * drained[sample] / largest,
        ..Station::default()
    };
    // A river that crosses the edge of a map that wraps goes on into the next copy of the map.
    let placed_near = |sample: usize, near_meters: Vec2| {
        let xz_meters = land.lattice.position_meters(sample);
        let laps = ((near_meters - xz_meters) / land.lattice.size_meters).round();
        (sample, if land.lattice.dims.wraps { xz_meters + laps * land.lattice.size_meters } else { xz_meters })
    };
    let mut waiting: VecDeque<_> =
        mouths.into_iter().map(|mouth| ((mouth, land.lattice.position_meters(mouth)), None)).collect();
    let mut lines: Vec<RiverLine> = Vec::new();
    while let Some((mouth, joins)) = waiting.pop_front()
        && lines.len() < MAX_RIVERS
    {
        let upstream = |(sample, xz_meters): &(usize, Vec2)| Some(placed_near(feeders.get(sample)?[0], *xz_meters));
        let course: Vec<_> = std::iter::successors(Some(mouth), upstream).collect();
        if course.len() < SOURCE_SAMPLES {
            continue;
        }
        for (sample, xz_meters) in &course {
            let others = feeders.get(sample).into_iter().flat_map(|all| &all[1..]);
            waiting.extend(others.map(|&feeder| (placed_near(feeder, *xz_meters), Some(lines.len()))));
        }
        let swelling = |index: usize| (SOURCE_SHARE + index as f32 / SOURCE_SAMPLES as f32).min(1.0);
        let stations =
            course.iter().rev().enumerate().map(|(index, sample)| station(sample, swelling(index))).collect();
        lines.push(RiverLine { stations, joins, is_oxbow: false });
    }
    lines
}
