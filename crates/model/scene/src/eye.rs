//! The camera, worked out for one picture.

use glam::{Mat4, Vec2, Vec3, Vec4};
use talweg_exact::ExactMath;

use crate::components::{Camera, direction_from};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub fn over(north_west: Vec2, south_east: Vec2, (lowest, highest): (f32, f32)) -> Self {
        Self {
            low: Vec3::new(north_west.x, lowest, north_west.y),
            high: Vec3::new(south_east.x, highest, south_east.y),
        }
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.high, self.low)
        })
    }

    pub fn distance_to(self, point: Vec3) -> f32 {
        point.distance(point.max(self.low).min(self.high))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub position: Vec3,
    pub target: Vec3,
    pub forward: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    /// Half the picture's width and height at a depth of 1.
    pub half_extent: Vec2,
    pub pixel_radians: f32,
}

impl Eye {
    pub fn new(camera: &Camera, [width, height]: [u32; 2], scene: Bounds) -> Self {
        let forward = -direction_from(camera.azimuth_degrees, camera.elevation_degrees);
        let right = direction_from(camera.azimuth_degrees - 90.0, 0.0);
        let up = right.cross(forward);
        let half_height = (camera.field_of_view_degrees.to_radians() / 2.0).exact_tan();
        let half_extent = Vec2::new(half_height * width as f32 / height as f32, half_height);

        let mut target = camera.target_meters;
        let mut distance = camera.distance_meters;
        if distance == 0.0 {
            let to_fit = |target: Vec3| {
                let for_corner = |corner: Vec3| {
                    let offset = corner - target;
                    (Vec2::new(offset.dot(right), offset.dot(up)).abs() / half_extent).max_element() * 1.03
                        - offset.dot(forward)
                };
                scene.corners().map(for_corner).into_iter().fold(1e-3, f32::max)
            };
            if target == Vec3::ZERO {
                // Perspective enlarges the near corner, so the land is centred by aiming under its middle.
                let middle = 0.5 * (scene.low.y + scene.high.y);
                let reach = 0.25 * scene.low.distance(scene.high);
                let targets = (0..=32).map(|step| Vec3::Y * (middle - reach * step as f32 / 32.0));
                let cost = |target: &Vec3| to_fit(*target) + (middle - target.y) * forward.y.abs();
                target = targets.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(target);
            }
            distance = to_fit(target);
        }
        let pixel_radians = 2.0 * half_height / height as f32;
        Self { position: target - forward * distance, target, forward, right, up, half_extent, pixel_radians }
    }

    pub fn distance_meters(&self) -> f32 {
        self.position.distance(self.target)
    }

    /// The direction of the ray through a point of the picture. The picture runs from -1 to 1, with y up.
    pub fn ray(&self, point: Vec2) -> Vec3 {
        (self.forward + self.right * point.x * self.half_extent.x + self.up * point.y * self.half_extent.y).normalize()
    }

    /// The point of the picture that shows `world`, or `None` if `world` is behind the eye.
    pub fn project(&self, world: Vec3) -> Option<Vec2> {
        let offset = world - self.position;
        let depth = (world - self.position).dot(self.forward);
        (depth > self.near_meters())
            .then(|| Vec2::new(offset.dot(self.right), offset.dot(self.up)) / self.half_extent / depth)
    }

    /// The distance to the near plane. Depth is reversed with no far plane, so a close one costs no precision.
    pub fn near_meters(&self) -> f32 {
        (self.distance_meters() * 1e-3).max(1e-5)
    }

    /// The view-projection matrix. `jitter` moves the picture, in units of half its size, with y up.
    pub fn clip_from_world(&self, jitter: Vec2) -> Mat4 {
        let row = |axis: Vec3| axis.extend(-axis.dot(self.position));
        let depth = row(self.forward);
        let x = row(self.right) / self.half_extent.x + depth * jitter.x;
        let y = row(self.up) / self.half_extent.y + depth * jitter.y;
        Mat4::from_cols(x, y, Vec4::W * self.near_meters(), depth).transpose()
    }
}
