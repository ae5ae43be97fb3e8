//! Converts any camera to an orbit with no parent, and back.

use glam::{Vec3, Vec3Swizzles};
use talweg_exact::ExactMath;
use talweg_fields::Land;

use crate::Mount;
use crate::components::{Camera, Placement, direction_from};

/// An eye's target is this many times as far ahead as the eye is above the land.
const CLEARANCES_TO_TARGET: f32 = 10.0;

/// What a camera's fields are measured from.
#[derive(Clone, Copy)]
pub struct CameraFrame<'a> {
    pub mount: Option<Mount>,
    pub land: &'a Land,
}

impl CameraFrame<'_> {
    pub fn orbit_of(&self, camera: &Camera) -> Camera {
        let to_world = |camera: Camera| self.mount.map_or(camera.clone(), |mount| mount.carry(&camera));
        if camera.placement == Placement::Orbit {
            return to_world(camera.clone());
        }
        let back = -camera.direction.normalize_or(Vec3::X);
        let at_eye = to_world(Camera {
            placement: Placement::Orbit,
            target_meters: camera.eye_meters,
            azimuth_degrees: back.x.exact_atan2(-back.z).to_degrees(),
            elevation_degrees: back.y.exact_atan2(back.xz().length()).to_degrees(),
            ..*camera
        });
        let ground = self.land.ground_at(at_eye.target_meters.xz());
        let eye = if camera.placement == Placement::Ground {
            ground + Vec3::Y * camera.eye_meters.y
        } else {
            at_eye.target_meters
        };
        let least_meters = (self.land.lattice.size_meters.max_element() / 200.0).min(1.0);
        let distance_meters = CLEARANCES_TO_TARGET * (eye.y - ground.y).abs().max(least_meters);
        Camera { target_meters: eye - toward_eye(&at_eye) * distance_meters, distance_meters, ..at_eye }
    }

    /// The camera of this `placement` that sees what `orbit` does.
    pub fn placed(&self, orbit: &Camera, placement: Placement) -> Camera {
        let relative = |camera: Camera| self.mount.map_or(camera.clone(), |mount| mount.relative(&camera));
        if placement == Placement::Orbit {
            return relative(orbit.clone());
        }
        let eye = orbit.target_meters + toward_eye(orbit) * orbit.distance_meters;
        let at_eye = relative(Camera { target_meters: eye, ..*orbit });
        let mut eye_meters = at_eye.target_meters;
        if placement == Placement::Ground {
            eye_meters.y = eye.y - self.land.ground_at(eye.xz()).y;
        }
        Camera { placement, eye_meters, direction: -toward_eye(&at_eye), ..*orbit }
    }
}

pub fn toward_eye(orbit: &Camera) -> Vec3 {
    direction_from(orbit.azimuth_degrees, orbit.elevation_degrees)
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use talweg_fields::{Dims, Domain, Grid, Lattice};

    use super::*;
    use talweg_core::{hash_u32, unit_float};

    #[test]
    fn an_eye_comes_back_from_its_orbit_on_any_mount() {
        let lattice = Lattice { dims: Dims::square(2), size_meters: Vec2::splat(400.0) };
        let land =
            Land::new(&Domain::whole(lattice, Vec2::ZERO), Grid::new(lattice.dims, vec![10.0, 50.0, 30.0, 90.0]));
        for seed in 0..200 {
            let random = |part: u32| {
                Vec3::from([0, 1, 2].map(|axis| 2.0 * unit_float(hash_u32(9 * seed + 3 * part + axis)) - 1.0))
            };
            let mount =
                Mount { position_meters: 50.0 * random(0), heading_radians: 3.0 * random(0).y, distance_meters: 5.0 };
            let footing = CameraFrame { mount: (seed % 2 == 0).then_some(mount), land: &land };
            let placement = if seed % 4 < 2 { Placement::Eye } else { Placement::Ground };
            let camera = Camera {
                placement,
                eye_meters: 100.0 * random(1),
                direction: random(2).normalize(),
                ..Camera::default()
            };
            let orbit = footing.orbit_of(&camera);
            let back = footing.placed(&orbit, placement);
            assert!(
                back.eye_meters.distance(camera.eye_meters) < 0.01 && back.direction.distance(camera.direction) < 1e-3,
                "{seed}"
            );
            if footing.mount.is_none() {
                assert!(toward_eye(&orbit).distance(-camera.direction) < 1e-3, "{seed}");
            }
        }
    }
}
