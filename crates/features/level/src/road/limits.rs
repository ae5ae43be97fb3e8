//! What a road may do, and what building it costs.

use std::f32::consts::FRAC_PI_2;

use talweg_fields::Domain;

use super::{Footing, Road};

/// Costs are in metres of level road.
pub const BRIDGE_COST: f32 = 7.0;
pub const TUNNEL_COST: f32 = 10.0;

/// A road's settings, as the search uses them.
#[derive(Clone, Copy)]
pub struct Limits {
    pub grade: f32,
    pub radius_meters: f32,
    pub width_meters: f32,
    pub max_bridge_meters: f32,
    pub max_tunnel_meters: f32,
    /// The length of one arc.
    pub step_meters: f32,
}

impl Limits {
    pub fn of(road: &Road, domain: &Domain) -> Self {
        let legs = road.points.0.windows(2).map(|ends| ends[0].xz_meters.distance(ends[1].xz_meters));
        let longest_meters = legs.fold(0.0, f32::max).min(domain.map.size_meters.length());
        let of_bends = (0.8 * road.min_radius_meters).min(longest_meters / 8.0);
        Self {
            // Rounding, and measuring along chords, must not take the finished road past its limits.
            grade: 0.995 * road.max_grade_percent / 100.0,
            radius_meters: 1.01 * road.min_radius_meters,
            width_meters: road.width_meters,
            max_bridge_meters: road.max_bridge_meters,
            max_tunnel_meters: road.max_tunnel_meters,
            step_meters: of_bends
                .max(longest_meters / 200.0)
                .max(road.width_meters)
                .max(domain.cell_meters().min_element() / 4.0),
        }
    }

    /// The height of a bridge's deck above water.
    pub fn clearance_meters(&self) -> f32 {
        0.4 * self.width_meters
    }

    /// An embankment is no higher than this, past which the road is a bridge.
    pub fn highest_fill_meters(&self) -> f32 {
        1.2 * self.width_meters
    }

    /// A cutting is no deeper than this, past which the road is a tunnel.
    pub fn deepest_cut_meters(&self) -> f32 {
        2.0 * self.width_meters
    }

    pub fn footing(&self, above_ground_meters: f32, is_over_water: bool) -> Footing {
        if above_ground_meters < -self.deepest_cut_meters() {
            Footing::Tunnel
        } else if is_over_water || above_ground_meters > self.highest_fill_meters() {
            Footing::Bridge
        } else {
            Footing::Ground
        }
    }

    pub fn tightest_turn_radians(&self) -> f32 {
        (self.step_meters / self.radius_meters).min(FRAC_PI_2)
    }

    /// The distance between the points of a finished course.
    pub fn spacing_meters(&self) -> f32 {
        self.step_meters
            / (self.step_meters / (self.radius_meters / 5.0).min(self.width_meters / 2.0)).ceil().clamp(1.0, 16.0)
    }

    /// What a metre of road costs on an embankment of this height, or below 0, in a cutting.
    pub fn earthwork_cost(&self, above_ground_meters: f32) -> f32 {
        let most_meters =
            if above_ground_meters > 0.0 { self.highest_fill_meters() } else { self.deepest_cut_meters() };
        let share = above_ground_meters.abs() / most_meters;
        1.0 + 2.0 * share + 3.0 * share * share
    }
}
