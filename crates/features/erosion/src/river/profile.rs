//! The level of a river's water along its length.

use talweg_fields::{Grid, Land};

use super::line::Station;

/// The water lies this many of its depths below its banks.
const FREEBOARD_DEPTHS: f32 = 0.35;
/// How much more steeply than its land a river may fall, where no hard rock holds it up.
const RAPIDS_SLOPE: f32 = 0.15;
/// A waterfall has worn back this many widths from where the hard rock once ended, and left a gorge.
const GORGE_WIDTHS: f32 = 10.0;
/// The share of its slope that a river keeps in the gorge below a waterfall.
const GORGE_SLOPE_SHARE: f32 = 0.15;

/// Makes the water fall all the way, and never below `mouth_meters`.
pub fn make_falling(stations: &mut [Station], mouth_meters: f32) {
    let mut lowest = f32::MAX;
    for station in stations {
        lowest = lowest.min(station.level_meters);
        station.level_meters = lowest.max(mouth_meters);
    }
}

pub fn sink_into(stations: &mut [Station], land: &Land) {
    for station in stations {
        let bank_meters = station.level_meters.min(land.ground_at(station.xz_meters).y);
        station.level_meters = bank_meters - FREEBOARD_DEPTHS * station.depth_meters();
    }
}

/// Cuts a river down where it would fall much more steeply than its land does. A tributary would otherwise
/// hang over the gorge that its river has cut.
pub fn grade(stations: &mut [Station], land: &Land) {
    for index in (1..stations.len()).rev() {
        let upper = stations[index - 1];
        let lower = stations[index];
        let land_drop_meters = land.ground_at(upper.xz_meters).y - land.ground_at(lower.xz_meters).y;
        let most_drop_meters = land_drop_meters.max(0.0) + RAPIDS_SLOPE * upper.xz_meters.distance(lower.xz_meters);
        stations[index - 1].level_meters = upper.level_meters.min(lower.level_meters + most_drop_meters);
    }
}

/// Where the river leaves hard rock, most of the fall of the reach below is gathered into one step.
pub fn gather_falls(stations: &mut [Station], hardness: &Grid, land: &Land) {
    let is_hard: Vec<_> = stations.iter().map(|station| hardness.sample(land.uv_of(station.xz_meters)) > 0.5).collect();
    for lip in (1..stations.len()).filter(|&index| is_hard[index - 1] && !is_hard[index]) {
        let start = stations[lip].xz_meters;
        let reach_meters = GORGE_WIDTHS * stations[lip].width_meters();
        let gorge = (lip..stations.len())
            .take_while(|&index| !is_hard[index] && stations[index].xz_meters.distance(start) <= reach_meters);
        let end = gorge.last().unwrap_or(lip);
        let foot_meters = stations[end].level_meters;
        for station in &mut stations[lip..end] {
            station.level_meters = foot_meters + GORGE_SLOPE_SHARE * (station.level_meters - foot_meters);
        }
    }
}
