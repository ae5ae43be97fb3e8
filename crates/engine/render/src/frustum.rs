//! Culling.

use glam::{Mat4, Vec3, Vec4};
use talweg_scene::Bounds;

/// The sides of a view. Depth is never a reason to cull: views reach to infinity, and shadows come from anywhere.
#[derive(Clone, Copy)]
pub struct Frustum([Vec4; 4]);

impl Frustum {
    pub fn of(clip_from_world: Mat4) -> Self {
        let [x, y, _, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self([w + x, w - x, w + y, w - y])
    }

    pub fn touches(&self, bounds: Bounds) -> bool {
        let furthest_in = |plane: &Vec4| Vec3::select(plane.truncate().cmpge(Vec3::ZERO), bounds.high, bounds.low);
        self.0.iter().all(|plane| plane.dot(furthest_in(plane).extend(1.0)) >= 0.0)
    }
}
