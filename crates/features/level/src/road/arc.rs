//! Arcs of circles, which a road is made of.

use glam::Vec2;
use talweg_exact::{ExactMath, direction};

#[derive(Clone, Copy, Default)]
pub struct Arc {
    pub length_meters: f32,
    pub turn_radians: f32,
}

impl Arc {
    /// The offset of the point at `share` of the way, for an arc that starts toward the east.
    pub fn offset(self, share: f32) -> Vec2 {
        let half_turn = share * self.turn_radians / 2.0;
        let shortening = if half_turn.abs() < 1e-4 { 1.0 } else { half_turn.exact_sin() / half_turn };
        direction(half_turn) * share * self.length_meters * shortening
    }

    /// The arc from a heading to an offset.
    pub fn to(offset: Vec2, heading: Vec2) -> Self {
        let half_turn = heading.perp_dot(offset).exact_atan2(heading.dot(offset));
        let lengthening = if half_turn.abs() < 1e-4 { 1.0 } else { half_turn / half_turn.exact_sin() };
        Self { length_meters: offset.length() * lengthening, turn_radians: 2.0 * half_turn }
    }
}

/// An arc, with what is needed of it again and again.
pub struct Move {
    pub arc: Arc,
    /// The offsets of its middle and its end.
    pub offsets: [Vec2; 2],
    pub turn: Vec2,
}

impl From<Arc> for Move {
    fn from(arc: Arc) -> Self {
        Self { arc, offsets: [arc.offset(0.5), arc.offset(1.0)], turn: direction(arc.turn_radians) }
    }
}
