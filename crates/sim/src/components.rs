//! The components that exist only at run time, beside the copies of the scene's own.

use std::ops::Range;

use glam::Vec2;
use hecs::Entity;
use talweg_core::{Pose, Transform};
use talweg_fields::Land;

/// Where an entity is now. All of its components share it.
#[derive(Clone, Copy)]
pub struct Place {
    pub transform: Transform,
    /// The water's surface, for a floater and what it carries. Anything else stands on the land.
    pub float_height_meters: Option<f32>,
}

impl Place {
    pub fn pose_on(self, land: &Land) -> Pose {
        let xz_meters = self.transform.xz_meters - land.offset_meters;
        let height_meters = self.float_height_meters.unwrap_or_else(|| land.ground_at(xz_meters).y);
        Pose { xz_meters, height_meters, heading_radians: self.transform.heading_radians }
    }
}

/// Its `position` on the map when the clock is at 0.
pub struct Origin(pub Vec2);

/// Goes wherever its parent does. A floater has none, since it only starts from its parent.
#[derive(Clone, Copy)]
pub struct Carried {
    pub parent: Entity,
    pub offset_meters: Vec2,
    pub ancestor_count: usize,
}

/// The curve that a `model` or a `camera` travels along.
pub struct Route {
    /// At least two points, each with the metres from the first. No two are in one place.
    pub stations: Vec<(Vec2, f32)>,
    /// Its head start, and how far it keeps to the right.
    pub offset_meters: Vec2,
    pub speed_meters_per_sec: f32,
    /// It heads from the point this far behind to the one as far ahead, so that it turns without a jolt.
    pub smoothing_meters: f32,
}

/// A floater's copies, in the water's buffer of poses.
pub struct Afloat(pub Range<u32>);

/// The pose of a floater's first copy. It is read back from the GPU only for one that something else depends on.
pub struct Tracked(pub Option<Pose>);

/// The entity whose place a camera's target is measured from.
pub struct Rides(pub Entity);
