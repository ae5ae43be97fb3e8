//! A road's cuttings and embankments, on any grid.

use glam::Vec3Swizzles;
use talweg_fields::{Domain, Grid, Window};
use talweg_scene::nearest_on_segment;

use super::{Footing, Route, Station};
use crate::survey::within_limit;

const CUT_SLOPE: f32 = 1.0;
const FILL_SLOPE: f32 = 0.67;
/// Banks have twice their slope at this many widths from the road, so that they meet a steep hillside too.
const STEEPENING_WIDTHS: f32 = 2.0;
/// Earthworks end in a face this many times as steep, where a bridge or a tunnel begins.
const END_STEEPNESS: f32 = 6.0;

/// What the pieces of a road ask of one sample.
#[derive(Clone, Copy)]
struct Demand {
    /// The distance from the middle of the nearest piece that lies on the ground, and the road's height there.
    nearest: (f32, f32),
    /// The distance from the middle of the nearest piece that is not in a tunnel.
    open_meters: f32,
    /// The same, also past the mouth of a tunnel.
    bank_meters: f32,
    lowest_meters: f32,
    highest_meters: f32,
}

/// Builds `route` into `heights`, and marks it in `roads`. Sites, and the surfaces of earlier roads, stay as they are.
pub fn build(route: &Route, heights: &mut Grid, roads: &mut Grid, sites: &Grid, domain: &Domain) {
    let cell_meters = domain.cell_meters().max_element();
    let half_width = route.width_meters / 2.0;
    // The bed is wider than the road by a cell, so that no triangle of the land rises through the road's edge.
    let bed_meters = half_width + cell_meters.min(route.limit_meters / 2.0);
    let reach_meters = (half_width + route.limit_meters).min(bed_meters + 6.0 * route.width_meters);
    let places: Vec<_> = route.stations.iter().map(|station| station.position.xz()).collect();
    let Some(whole) = domain.window_around(&places, reach_meters) else { return };
    let none = Demand {
        nearest: (f32::MAX, 0.0),
        open_meters: f32::MAX,
        bank_meters: f32::MAX,
        lowest_meters: f32::MIN,
        highest_meters: f32::MAX,
    };
    let mut demands = vec![none; whole.dims.samples()];
    let rise =
        |slope: f32, beyond: f32| slope * beyond * (1.0 + 0.5 * beyond / (STEEPENING_WIDTHS * route.width_meters));

    let stations = with_abutments(&route.stations);
    for (index, (ends, to_ends)) in stations.windows(2).zip(end_distances(&stations, route.width_meters)).enumerate() {
        let is_end_of_road = [index == 0, index + 2 == stations.len()];
        let [from, to] = [ends[0].position, ends[1].position];
        if ends.iter().any(|end| end.footing == Footing::Tunnel) {
            continue;
        }
        let is_on_ground = ends.iter().all(|end| end.footing == Footing::Ground);
        let along = (to - from).xz();
        let heading = along.normalize_or_zero();
        for (column, row) in
            domain.window_around(&[from.xz(), to.xz()], reach_meters).into_iter().flat_map(Window::samples)
        {
            let offset = domain.position_meters(column, row) - from.xz();
            let (distance, share) = nearest_on_segment(offset, along);
            let height = from.y + share * (to.y - from.y);
            let ahead = offset.dot(heading);
            // A piece's banks overlap those of its neighbours enough to close the gap on the outside of a bend.
            let overlap = along.length() + 0.25 * offset.perp_dot(heading).abs();
            let [most_back, most_on] = is_end_of_road.map(|is_end| if is_end { f32::MAX } else { overlap });
            let past = |[back, on]: [f32; 2]| {
                END_STEEPNESS * (-ahead - back.min(most_back)).max(ahead - along.length() - on.min(most_on)).max(0.0)
            };
            let beyond = (distance - bed_meters).max(0.0);
            let demand = &mut demands[whole.index_of(column, row)];
            demand.highest_meters = demand.highest_meters.min(height + rise(CUT_SLOPE, beyond) + past(to_ends.tunnel));
            demand.bank_meters = demand.bank_meters.min(distance);
            if past(to_ends.tunnel) == 0.0 {
                demand.open_meters = demand.open_meters.min(distance);
            }
            if is_on_ground {
                demand.lowest_meters =
                    demand.lowest_meters.max(height - rise(FILL_SLOPE, beyond) - past(to_ends.structure));
                if distance < demand.nearest.0 && past(to_ends.structure) == 0.0 {
                    demand.nearest = (distance, height);
                }
            }
        }
    }

    for ((column, row), demand) in whole.samples().zip(demands).filter(|(_, demand)| demand.highest_meters < f32::MAX) {
        let sample = domain.window.index_of(column, row);
        let Demand { nearest: (distance, road_height), open_meters, bank_meters, lowest_meters, highest_meters } =
            demand;
        let height = &mut heights.values_mut()[sample];
        // Between the legs of a switchback, the cutting of one may meet the embankment of the other.
        let banked = if lowest_meters <= highest_meters {
            height.clamp(lowest_meters, highest_meters)
        } else {
            lowest_meters.midpoint(highest_meters)
        };
        let goal = if distance <= bed_meters { road_height } else { banked };
        let is_taken = sites.values()[sample] == 1.0 || roads.values()[sample] == 1.0;
        if !is_taken {
            *height = within_limit(*height, goal, bank_meters - half_width, reach_meters - half_width);
        }
        let road = &mut roads.values_mut()[sample];
        *road = road.max((1.0 - (open_meters - half_width) / cell_meters).min(1.0));
    }
}

/// The stations, with the ends of each bridge and tunnel on the ground, so that the earthworks meet those.
fn with_abutments(stations: &[Station]) -> Vec<Station> {
    let mut built = stations.to_vec();
    for (index, ends) in stations.windows(2).enumerate() {
        if ends.iter().any(|end| end.footing == Footing::Ground) {
            built[index].footing = Footing::Ground;
            built[index + 1].footing = Footing::Ground;
        }
    }
    built
}

/// How far a piece of road is from the end of its stretch, behind it and ahead of it.
#[derive(Clone, Copy)]
struct EndDistances {
    /// To a bridge or a tunnel.
    structure: [f32; 2],
    tunnel: [f32; 2],
}

/// The `EndDistances` of each piece. Ends further off than a bank's width count as none, since the road may bend.
fn end_distances(stations: &[Station], width_meters: f32) -> Vec<EndDistances> {
    let furthest_meters = 2.0 * width_meters;
    let distance = |first: usize, indices: &mut dyn Iterator<Item = usize>, is_end: fn(Footing) -> bool| {
        let mut last = first;
        for index in indices.take_while(|&index| stations[index].distance_meters(&stations[first]) <= furthest_meters) {
            if is_end(stations[index].footing) {
                return stations[last].distance_meters(&stations[first]);
            }
            last = index;
        }
        f32::MAX / 4.0
    };
    let of_piece = |index: usize| {
        let both = |is_end| {
            [
                distance(index, &mut (0..index).rev(), is_end),
                distance(index + 1, &mut (index + 2..stations.len()), is_end),
            ]
        };
        EndDistances {
            structure: both(|footing| footing != Footing::Ground),
            tunnel: both(|footing| footing == Footing::Tunnel),
        }
    };
    (0..stations.len().saturating_sub(1)).map(of_piece).collect()
}
