//! Places on the map.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::components::Camera;

/// A position on the map, with a heading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform {
    /// The position as shaders see it, pan included.
    pub xz_meters: Vec2,
    /// The heading, clockwise from east.
    pub heading_radians: f32,
}

impl Transform {
    /// The transform of a child at `offset_meters`. The offset's x points ahead and its z to the right.
    pub fn moved_by(self, offset_meters: Vec2) -> Self {
        Self { xz_meters: self.xz_meters + talweg_exact::direction(self.heading_radians).rotate(offset_meters), ..self }
    }

    /// The inverse of `moved_by`.
    pub fn offset_to(self, xz_meters: Vec2) -> Vec2 {
        talweg_exact::direction(-self.heading_radians).rotate(xz_meters - self.xz_meters)
    }
}

/// The pose of the entity that a camera is attached to.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Mount {
    /// The position, measured from the terrain's middle.
    pub position_meters: Vec3,
    pub heading_radians: f32,
    /// Replaces a camera's distance of 0, since a view of the whole terrain would lose sight of the mount.
    pub distance_meters: f32,
}

impl Mount {
    fn transform(self) -> Transform {
        Transform { xz_meters: self.position_meters.xz(), heading_radians: self.heading_radians }
    }

    /// Converts a camera that is relative to this mount into one that needs no mount.
    pub fn carry(self, camera: &Camera) -> Camera {
        let xz = self.transform().moved_by(camera.target_meters.xz()).xz_meters;
        Camera {
            target_meters: Vec3::new(xz.x, self.position_meters.y + camera.target_meters.y, xz.y),
            azimuth_degrees: camera.azimuth_degrees + self.heading_radians.to_degrees(),
            distance_meters: if camera.distance_meters > 0.0 { camera.distance_meters } else { self.distance_meters },
            ..*camera
        }
    }

    /// The inverse of `carry`.
    pub fn relative(self, camera: &Camera) -> Camera {
        let xz = self.transform().offset_to(camera.target_meters.xz());
        Camera {
            target_meters: Vec3::new(xz.x, camera.target_meters.y - self.position_meters.y, xz.y),
            azimuth_degrees: camera.azimuth_degrees - self.heading_radians.to_degrees(),
            ..*camera
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_that_faces_south_carries_what_is_ahead_to_the_south() {
        let mount = Mount {
            position_meters: Vec3::new(1.0, 2.0, 3.0),
            heading_radians: 90_f32.to_radians(),
            distance_meters: 7.0,
        };
        let camera = Camera { target_meters: Vec3::new(10.0, 1.0, 0.0), azimuth_degrees: 270.0, ..Camera::default() };
        let carried = mount.carry(&camera);
        assert!(carried.target_meters.abs_diff_eq(Vec3::new(1.0, 3.0, 13.0), 1e-5), "{carried:?}");
        assert_eq!((carried.azimuth_degrees, carried.distance_meters), (360.0, 7.0));
        assert!(mount.relative(&carried).target_meters.abs_diff_eq(camera.target_meters, 1e-5));
    }
}
