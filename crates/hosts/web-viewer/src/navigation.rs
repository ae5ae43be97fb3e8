//! Orbiting and walking.

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_engine::Drawable;
use talweg_scene::camera::toward_eye;
use talweg_scene::components::{Camera, Placement};

const ORBIT_DEGREES_PER_POINT: f32 = 0.3;
const LOOK_DEGREES_PER_POINT: f32 = 0.15;
const EYE_METERS: f32 = 1.7;
/// In eye heights for each second.
const WALKING_SPEED: f32 = 6.0;

/// A camera that the viewer has taken over from the scene.
pub struct Navigation {
    orbit: Camera,
    /// Where the viewer stands, and the way back from where they look. `None` while orbiting.
    walker: Option<(Vec2, Camera)>,
}

fn eye_meters(drawable: &Drawable) -> f32 {
    EYE_METERS.min(drawable.picking_land.lattice.size_meters.max_element() / 100.0)
}

impl Navigation {
    pub fn of(drawable: &Drawable, camera: &Camera, size_pixels: [u32; 2]) -> Self {
        let eye = drawable.gpu_scene.eye(camera, size_pixels);
        let orbit = Camera {
            target_meters: eye.target,
            distance_meters: eye.distance_meters(),
            ..drawable.gpu_scene.carried(camera)
        };
        Self { orbit, walker: None }
    }

    pub fn set_walking(&mut self, is_walking: bool) {
        self.walker = is_walking
            .then(|| (self.orbit.target_meters.xz(), Camera { elevation_degrees: 0.0, ..self.orbit.clone() }));
    }

    pub fn drag(&mut self, points: Vec2) {
        let (camera, degrees, lowest) = match &mut self.walker {
            Some((_, heading)) => (heading, -points * LOOK_DEGREES_PER_POINT, -80.0),
            None => (&mut self.orbit, points * ORBIT_DEGREES_PER_POINT, -10.0),
        };
        camera.azimuth_degrees = (camera.azimuth_degrees + degrees.x).rem_euclid(360.0);
        camera.elevation_degrees = (camera.elevation_degrees + degrees.y).clamp(lowest, 89.0);
    }

    /// A factor above 1 goes nearer, or walks on.
    pub fn zoom(&mut self, drawable: &Drawable, factor: f32) {
        let size_meters = drawable.picking_land.lattice.size_meters.max_element();
        if self.walker.is_some() {
            self.walk(drawable, Vec2::Y * 4.0 * (factor - 1.0));
        } else {
            self.orbit.distance_meters =
                (self.orbit.distance_meters / factor).clamp(eye_meters(drawable), 10.0 * size_meters);
        }
    }

    /// `secs` is the time spent going to the right, and ahead.
    pub fn walk(&mut self, drawable: &Drawable, secs: Vec2) {
        let Some((xz_meters, heading)) = &mut self.walker else { return };
        let ahead = -toward_eye(heading).xz().normalize_or(Vec2::Y);
        let half_size = drawable.picking_land.lattice.size_meters / 2.0;
        let stride = (ahead.perp() * secs.x + ahead * secs.y) * WALKING_SPEED * eye_meters(drawable);
        *xz_meters = (*xz_meters + stride).clamp(-half_size, half_size);
    }

    pub fn camera(&self, drawable: &Drawable) -> Camera {
        let Some((xz, heading)) = &self.walker else { return self.orbit.clone() };
        Camera {
            placement: Placement::Ground,
            eye_meters: Vec3::new(xz.x, eye_meters(drawable), xz.y),
            direction: -toward_eye(heading),
            ..heading.clone()
        }
    }
}
