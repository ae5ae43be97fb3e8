//! Evening out the heights along a course, and deciding what each stretch runs on.

use glam::Vec3Swizzles;

use super::course::Peg;
use super::limits::Limits;
use super::terrain::Terrain;
use super::{Footing, Station};

const SWEEPS: usize = 300;
/// How strongly a road on the ground is drawn to the land, against being drawn straight.
const LAND_WEIGHT: f32 = 0.02;

/// What holds the height of one peg.
struct Hold {
    is_fixed: bool,
    goal_meters: f32,
    goal_weight: f32,
    range_meters: (f32, f32),
}

pub fn finished(mut course: Vec<Peg>, terrain: &Terrain, limits: &Limits) -> Vec<Station> {
    let holds: Vec<_> = course.iter().map(|peg| hold_of(peg, terrain, limits)).collect();
    let lengths: Vec<_> = course.windows(2).map(|ends| ends[0].position.xz().distance(ends[1].position.xz())).collect();
    // Each height moves only as far as its neighbours allow, so the course keeps to its grade throughout.
    for index in (0..SWEEPS).flat_map(|_| 1..lengths.len()).filter(|&index| !holds[index].is_fixed) {
        let Hold { goal_meters, goal_weight, range_meters, .. } = holds[index];
        let [before, after] = [course[index - 1].position.y, course[index + 1].position.y];
        let [back, ahead] = [lengths[index - 1], lengths[index]];
        let straight = before + (after - before) * back / (back + ahead);
        let lowest = (before - limits.grade * back).max(after - limits.grade * ahead).max(range_meters.0);
        let highest = (before + limits.grade * back).min(after + limits.grade * ahead).min(range_meters.1);
        if lowest <= highest {
            course[index].position.y = (straight + goal_weight * (goal_meters - straight)).clamp(lowest, highest);
        }
    }
    let station_at = |peg: &Peg| {
        let place = peg.position.xz();
        let ground_meters = terrain.ground.at(place);
        let footing = limits.footing(peg.position.y - ground_meters, terrain.water_at(place).is_some());
        Station { position: peg.position, footing, ground_meters }
    };
    let mut stations: Vec<_> = course.iter().map(station_at).collect();
    tidy_footings(&mut stations, terrain, limits);
    stations
}

fn hold_of(peg: &Peg, terrain: &Terrain, limits: &Limits) -> Hold {
    let place = peg.position.xz();
    let height = peg.position.y;
    let ground = terrain.ground.at(place);
    let water = terrain.water_at(place);
    let footing = limits.footing(height - ground, water.is_some());
    let mut hold = Hold {
        is_fixed: peg.is_fixed,
        goal_meters: terrain.preferred.at(place),
        goal_weight: LAND_WEIGHT,
        range_meters: (f32::MIN, f32::MAX),
    };
    match footing {
        // What the search took for ground stays ground, or a bridge or tunnel could grow past its limit.
        Footing::Ground => {
            hold.range_meters =
                (ground - 0.999 * limits.deepest_cut_meters(), ground + 0.999 * limits.highest_fill_meters())
        }
        Footing::Bridge | Footing::Tunnel => hold.goal_weight = 0.0,
    }
    if let Some(surface) = water.filter(|_| footing == Footing::Bridge) {
        hold.range_meters.0 = height.min(surface + limits.clearance_meters());
    }
    if footing == Footing::Ground {
        if terrain.has_stream(place) {
            hold.goal_meters = hold.goal_meters.max(ground + limits.clearance_meters());
            hold.goal_weight = 0.3;
        }
        if let Some(built) = terrain.pad_at(place).map(|pad| pad.level_meters).or_else(|| terrain.road_at(place)) {
            hold.goal_meters = built;
            hold.goal_weight = 1.0;
        }
    }
    hold
}

fn tidy_footings(stations: &mut [Station], terrain: &Terrain, limits: &Limits) {
    let length_of = |stretch: &[Station]| stretch.windows(2).map(|ends| ends[0].distance_meters(&ends[1])).sum::<f32>();
    // A tunnel that is hardly longer than it is wide is a cutting, and so short a bridge over dry land is an embankment.
    for stretch in stations.chunk_by_mut(|station, next| station.footing == next.footing) {
        let is_dry = stretch.iter().all(|station| terrain.water_at(station.position.xz()).is_none());
        if length_of(stretch) < 2.0 * limits.width_meters && is_dry {
            for station in stretch {
                station.footing = Footing::Ground;
            }
        }
    }

    // A stream passes under a short bridge, with room for the ends of the embankments on both sides.
    let half_span_meters =
        (0.5 * limits.width_meters).max(terrain.domain.cell_meters().max_element()) + limits.spacing_meters();
    let is_crossing = |station: &Station| {
        let place = station.position.xz();
        let above_meters = station.position.y - station.ground_meters;
        let is_wet = terrain.has_stream(place) || terrain.water_at(place).is_some();
        is_wet && above_meters > 0.1 * limits.clearance_meters() && terrain.built_at(place).is_none()
    };
    let crossings: Vec<_> = (0..stations.len()).filter(|&index| is_crossing(&stations[index])).collect();
    for index in crossings {
        let crossing = stations[index];
        let (before, after) = stations.split_at_mut(index);
        let is_near = |station: &&mut Station| {
            station.distance_meters(&crossing) <= half_span_meters && station.footing != Footing::Tunnel
        };
        for station in before.iter_mut().rev().take_while(is_near).chain(after.iter_mut().take_while(is_near)) {
            station.footing = Footing::Bridge;
        }
    }
}
