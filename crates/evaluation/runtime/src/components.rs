//! The components that exist only at run time, beside the copies of the scene's own.

use glam::Vec2;
use hecs::Entity;
use talweg_fields::Land;
use talweg_scene::{Pose, Transform};

/// Where an entity is now. All of the entity's components share this one place.
#[derive(Clone, Copy)]
pub struct Place {
    pub transform: Transform,
    /// The height of the water's surface, for a floater and what it carries. `None` stands the entity on the land.
    pub float_height_meters: Option<f32>,
}

impl Place {
    pub fn pose_on(self, land: &Land) -> Pose {
        let xz_meters = self.transform.xz_meters - land.offset_meters;
        let height_meters = self.float_height_meters.unwrap_or_else(|| land.ground_at(xz_meters).y);
        Pose { xz_meters, height_meters, heading_radians: self.transform.heading_radians }
    }
}

/// An entity's `position` on the map when the clock is at 0.
pub struct Origin(pub Vec2);

/// Makes an entity follow its parent. A floater never has this component, since it only starts from its parent.
#[derive(Clone, Copy)]
pub struct Carried {
    pub parent: Entity,
    pub offset_meters: Vec2,
    pub ancestor_count: usize,
}

/// The curve that a `model` or a `camera` travels along.
pub struct Route {
    /// The points along the curve. There are at least two, and no two are at the same distance from the start.
    pub stations: Vec<Station>,
    /// The traveller's head start along the curve in x, and how far it keeps to the right in y.
    pub offset_meters: Vec2,
    pub speed_meters_per_sec: f32,
    /// The heading runs from the point this far behind to the point this far ahead, so that turns have no jolt.
    pub smoothing_meters: f32,
}

/// A point on a `Route`.
#[derive(Clone, Copy)]
pub struct Station {
    pub xz_meters: Vec2,
    /// The distance along the route from its start.
    pub distance_meters: f32,
}

/// The entity whose place a camera's target is measured from.
pub struct MountedOn(pub Entity);

/// Marks an entity whose `Place` is set by its own component, and by no parent or wind.
pub struct MovesItself;

/// Marks an entity whose `Place` something else depends on: a child, a camera, or another of its components.
pub struct Followed;

/// Marks an entity whose `model` is drawn by another of its components.
pub struct ModelIsTaken;

/// The size of an entity that has no `model`, for a camera that is mounted on it.
pub struct SizeMeters(pub f32);
