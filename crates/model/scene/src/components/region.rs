//! Parts of the map that have steps, materials and plants of their own.

use glam::Vec2;
use talweg_fields::ease;

use crate::{Outline, Points, component};

component! {
    /// A part of the map. The steps, materials and scatters whose `parent` it is work only there. A `mask` or `range_mask` on the same entity multiplies it.
    Region as "region" in Level, Confines, SizedFor(1000.0), Icon("lasso") {
        /// The x and z of each corner. With fewer than three, it is the whole map.
        points as "points": Points = Points::default();
        /// The width of the blend at its edge.
        border_meters as "border": f32 = 60.0, 0..=10_000_000, "m";
    }
}

impl Region {
    pub fn outline(&self) -> Option<Outline> {
        (self.points.0.len() >= 3).then(|| Outline::polygon(self.points.0.clone()))
    }

    /// The region's share of a place, given its `outline`.
    pub fn share_at(&self, outline: &Outline, place_meters: Vec2) -> f32 {
        ease(0.5 - outline.distance_meters(place_meters) / self.border_meters.max(1e-9))
    }
}
