//! The ground that something covers, seen from above.

use std::hash::{Hash, Hasher};

use glam::Vec2;

use crate::nearest_on_segment;

/// All that is within a radius of a line, and for a closed line, all that lies inside it too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// The line's x and z as shaders see them, pan included.
    pub points_meters: Vec<Vec2>,
    pub radius_meters: f32,
    pub is_closed: bool,
}

impl Hash for Outline {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { points_meters, radius_meters, is_closed } = self;
        (bytemuck::cast_slice::<_, u32>(points_meters), radius_meters.to_bits(), is_closed).hash(state);
    }
}

impl Outline {
    pub fn disc(middle_meters: Vec2, radius_meters: f32) -> Self {
        Self::line(vec![middle_meters], radius_meters)
    }

    pub fn line(points_meters: Vec<Vec2>, radius_meters: f32) -> Self {
        Self { points_meters, radius_meters, is_closed: false }
    }

    pub fn polygon(corners_meters: Vec<Vec2>) -> Self {
        Self { points_meters: corners_meters, radius_meters: 0.0, is_closed: true }
    }

    /// A rectangle that is turned clockwise about its middle.
    pub fn rectangle(middle_meters: Vec2, size_meters: Vec2, rotation_degrees: f32) -> Self {
        let turn = talweg_exact::direction(rotation_degrees.to_radians());
        let corners = [(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)].map(Vec2::from);
        Self::polygon(corners.map(|corner| middle_meters + turn.rotate(corner * size_meters)).into())
    }

    pub fn shifted(&self, shift_meters: Vec2) -> Self {
        Self { points_meters: self.points_meters.iter().map(|&point| point + shift_meters).collect(), ..*self }
    }

    /// The ends of each straight piece. A single point is a piece of no length.
    pub fn segments(&self) -> impl Iterator<Item = [Vec2; 2]> + '_ {
        let points = &self.points_meters;
        let count = if self.is_closed || points.len() == 1 { points.len() } else { points.len().saturating_sub(1) };
        (0..count).map(|index| [points[index], points[(index + 1) % points.len()]])
    }

    /// Whether a place lies inside a closed line, by the even-odd rule.
    pub fn encloses(&self, place_meters: Vec2) -> bool {
        let is_crossed = |&[from, to]: &[Vec2; 2]| {
            (from.y > place_meters.y) != (to.y > place_meters.y)
                && place_meters.x < from.x + (place_meters.y - from.y) / (to.y - from.y) * (to.x - from.x)
        };
        self.is_closed && self.segments().filter(is_crossed).count() % 2 == 1
    }

    /// The distance to the outline's edge, which is below 0 inside it.
    pub fn distance_meters(&self, place_meters: Vec2) -> f32 {
        let to_segment = |[from, to]: [Vec2; 2]| nearest_on_segment(place_meters - from, to - from).0;
        let to_line = self.segments().map(to_segment).fold(f32::MAX, f32::min);
        (if self.encloses(place_meters) { -to_line } else { to_line }) - self.radius_meters
    }

    /// The radius of a line, or half the narrower side of the box around a closed one.
    pub fn half_width_meters(&self) -> f32 {
        let points = self.points_meters.iter().copied().filter(|_| self.is_closed);
        let size = points.clone().reduce(Vec2::max).zip(points.reduce(Vec2::min)).map(|(high, low)| high - low);
        self.radius_meters + size.map_or(0.0, |size| size.min_element() / 2.0)
    }

    /// How far a local edit of this outline changes the land, given its setting `reach`.
    pub fn reach_meters(&self, setting_meters: f32, terrain_meters: Vec2) -> f32 {
        if setting_meters > 0.0 {
            return setting_meters;
        }
        (3.0 * self.half_width_meters()).max(terrain_meters.max_element() / 32.0)
    }
}
