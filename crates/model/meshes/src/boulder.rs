//! A boulder: a ball that planes have been cut from, sunk a third of the way into the ground.

use glam::Vec3;
use talweg_core::Mesh;
use talweg_core::modelling::vertex;
use talweg_exact::ExactMath;

use crate::Finish;
use crate::shapes::{Rng, add_sheet};
use crate::{Detail, Shape};

const STONE: Vec3 = Vec3::new(0.2, 0.19, 0.175);
/// How sharp the edges between a boulder's faces are. A lower value looks more weathered.
const SHARPNESS: i32 = 36;

pub fn shape(detail: Detail, mut rng: Rng) -> Shape {
    let radii = Vec3::new(rng.between(1.3, 1.8), 1.05, rng.between(1.0, 1.3));
    let faces: Vec<_> = (0..20).map(|_| rng.direction() / rng.between(0.5, 0.85)).collect();
    let surface = |way: Vec3| {
        let way = way.normalize();
        let cuts: f32 = faces.iter().map(|face| face.dot(way).max(0.0).exact_powi(SHARPNESS)).sum();
        way * radii / (1.0 + cuts).exact_powf(1.0 / SHARPNESS as f32) + Vec3::Y * 0.22
    };
    let mut mesh = Mesh::default();
    let quads = [20, 7, 3, 1][detail];
    for axis in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let first = Vec3::new(axis.y, axis.z, axis.x);
        add_sheet(&mut mesh, quads + 1, quads + 1, |row, column| {
            let [along, across] = [row, column].map(|index| 2.0 * index as f32 / quads as f32 - 1.0);
            let way = (axis + first * along + axis.cross(first) * across).normalize();
            let (u, v) = way.any_orthonormal_pair();
            let step = 0.5 / quads as f32;
            let tangent = |aside: Vec3| surface(way + aside * step) - surface(way - aside * step);
            let position = surface(way);
            let normal = tangent(u).cross(tangent(v));
            // A boulder is damp and dark where it meets the ground.
            vertex(position, normal * normal.dot(way).signum(), STONE * (0.55 + 1.5 * position.y).clamp(0.5, 1.0))
        });
    }
    vec![(Finish::Stone, mesh)]
}
