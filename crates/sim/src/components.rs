//! The components that exist only at run time, beside the copies of the scene's own.

use std::ops::Range;

use glam::Vec2;
use hecs::Entity;
use talweg_core::{Pose, Transform};
use talweg_fields::Land;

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

/// The range of a floater's copies in the water's buffer of poses.
pub struct Afloat(pub Range<u32>);

/// The pose of a floater's first copy. The pose is read back from the GPU only if something depends on it.
pub struct Tracked(pub Option<Pose>);

/// The entity whose place a camera's target is measured from.
pub struct MountedOn(pub Entity);
