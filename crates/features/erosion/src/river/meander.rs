//! Bends that grow, travel and are cut off, after Howard and Knutson (1984).
//!
//! A bank wears by the curvature just upstream of it, less its own. That feeds bends of some ten widths, and smooths out
//! shorter ones.

use glam::Vec2;
use talweg_core::{hash_u32, unit_float};
use talweg_exact::ExactMath;
use talweg_fields::{Land, ease};

use super::line::{Station, respaced, smooth};

const STEPS_AT_MEANDER_1: f32 = 400.0;
/// The widths that a bank moves in a step, for each width times curvature. Past 0.12 it is unstable.
const PACE: f32 = 0.1;
const UPSTREAM_WEIGHT: f32 = 2.5;
/// The strength of the random push of uneven banks. It starts bends, even at the upstream end, from which the old ones
/// travel away.
const NUDGE: f32 = 1.6;
/// The current forgets a bend over this many widths.
const MEMORY_WIDTHS: f32 = 1.55;
const SPACING_WIDTHS: f32 = 0.5;
const STEPS_BETWEEN_RESPACING: u32 = 4;
/// Two reaches this close break through, if the loop between them has a number of stations in this range.
const NECK_WIDTHS: f32 = 1.3;
const LOOP_STATIONS: std::ops::Range<usize> = 14..260;
/// A river meanders freely where its valley's slope is under the first of these, and not at all past the second.
const VALLEY_SLOPES: (f32, f32) = (0.012, 0.035);
/// A river cannot wear into land that stands this many of its depths above it.
const BLUFF_DEPTHS: f32 = 5.0;
/// A river's ends are held in place over this many stations.
const HELD_STATIONS: f32 = 8.0;

pub struct Meandering<'a> {
    pub land: &'a Land,
    pub age: f32,
    pub seed: u32,
    /// A narrower river bends as one of this width, which bounds the work.
    pub least_width_meters: f32,
}

impl Meandering<'_> {
    fn width_meters(&self, station: &Station) -> f32 {
        station.width_meters().max(self.least_width_meters)
    }

    pub fn respace(&self, stations: &[Station]) -> Vec<Station> {
        respaced(stations, |station| SPACING_WIDTHS * self.width_meters(station))
    }

    /// Lets the river meander for its age, and returns the loops that were cut off.
    pub fn run(&self, stations: &mut Vec<Station>) -> Vec<Vec<Station>> {
        let steps = (self.age * STEPS_AT_MEANDER_1) as u32;
        let mut oxbows = Vec::new();
        for step in 0..steps {
            self.migrate(stations, step);
            if step % STEPS_BETWEEN_RESPACING == 0 {
                oxbows.extend(self.cut_off(stations));
                *stations = self.respace(stations);
            }
        }
        smooth(stations);
        oxbows
    }

    fn migrate(&self, stations: &mut [Station], step: u32) {
        let before = stations.to_vec();
        let mut upstream = 0.0;
        for (index, three) in (1..).zip(before.windows(3)) {
            let behind = three[1].xz_meters - three[0].xz_meters;
            let ahead = three[2].xz_meters - three[1].xz_meters;
            let width = self.width_meters(&three[1]);
            let run = (behind.length() + ahead.length()).max(1e-20) / 2.0;
            let bend = (behind.perp_dot(ahead).exact_atan2(behind.dot(ahead)) * width / run).clamp(-1.5, 1.5);
            let kept = (-run / (MEMORY_WIDTHS * width)).exact_exp();
            // The mean of `earlier` and `upstream` is the remembered bend at the station itself.
            let earlier: f32 = upstream;
            upstream = kept * earlier + (1.0 - kept) * bend;
            let nudge = unit_float(hash_u32(hash_u32(self.seed ^ step) ^ index as u32)) - 0.5;
            let push = UPSTREAM_WEIGHT * earlier.midpoint(upstream) - bend + NUDGE * nudge;
            let moved = three[1].xz_meters - (behind + ahead).normalize_or_zero().perp() * PACE * width * push;
            let held = (index.min(before.len() - 1 - index) as f32 / HELD_STATIONS).min(1.0);
            stations[index].xz_meters = three[1].xz_meters.lerp(moved, held * self.freedom(&before, index, moved));
        }
    }

    fn freedom(&self, stations: &[Station], index: usize, moved: Vec2) -> f32 {
        let station = &stations[index];
        let land = self.land;
        let above = index.saturating_sub(8);
        let below = (index + 8).min(stations.len() - 1);
        let run_meters = (below - above) as f32 * SPACING_WIDTHS * self.width_meters(station);
        let slope = (stations[above].level_meters - stations[below].level_meters) / run_meters;
        let ground = land.ground_at(moved).y;
        let is_on_map = moved.abs().cmplt(land.lattice.size_meters / 2.0).all();
        // A river is always free to move back down off a bluff.
        let bluff = if ground < land.ground_at(station.xz_meters).y {
            0.0
        } else {
            (ground - station.level_meters) / (BLUFF_DEPTHS * station.depth_meters())
        };
        f32::from(is_on_map)
            * ease(2.0 - 2.0 * bluff)
            * ease((VALLEY_SLOPES.1 - slope) / (VALLEY_SLOPES.1 - VALLEY_SLOPES.0))
    }

    fn cut_off(&self, stations: &mut Vec<Station>) -> Option<Vec<Station>> {
        let neck = |first: usize| {
            let start = stations[first].xz_meters;
            let reach_meters = NECK_WIDTHS * self.width_meters(&stations[first]);
            let others = first + LOOP_STATIONS.start..stations.len().min(first + LOOP_STATIONS.end);
            others
                .step_by(2)
                .rfind(|&other| stations[other].xz_meters.distance_squared(start) < reach_meters * reach_meters)
                .map(|last| (first, last))
        };
        let (first, last) = (0..stations.len()).step_by(2).find_map(neck)?;
        let oxbow = stations.drain(first + 1..last).collect();
        let around = first.saturating_sub(4)..stations.len().min(first + 6);
        for _ in 0..4 {
            smooth(&mut stations[around.clone()]);
        }
        Some(oxbow)
    }
}
