//! Grass, flowers and ferns.

use glam::Vec3;
use talweg_core::modelling::{add_spindle, outward, vertex};
use talweg_core::{Mesh, Vertex};
use talweg_exact::ExactMath;

use crate::Finish;
use crate::shapes::{Card, Curve, GOLDEN_TURNS, Rng, UNTINTED, add_sheet};
use crate::sprig::Sprig;
use crate::{Detail, Shape};

pub const FROND: Sprig = Sprig {
    shoots: [40, 0],
    shoot_radians: 1.3,
    disorder: 0.15,
    leaf_length: 0.03,
    leaf_width: 0.02,
    leaf_spacing: 0.011,
    leaf_radians: 1.1,
    bare_share: 0.08,
};

/// Adds a blade, whose colour multiplies the ground's.
fn add_blade(mesh: &mut Mesh, curve: Curve, aside: Vec3, segments: usize, tip_colour: Vec3, second_uv: f32) {
    let at = |t: f32, side: f32| {
        let position = curve.at(t) + aside * side * (1.0 - t * t);
        let colour = Vec3::new(0.17, 0.2, 0.2).lerp(tip_colour, t.exact_powf(0.8));
        Vertex {
            position,
            normal: (curve.end - curve.start).with_y(0.0) * 0.6 * t,
            colour,
            uv: [1.0, second_uv],
            alpha: 1.0,
            second_uv: [0.0; 2],
        }
    };
    add_sheet(mesh, segments, 2, |row, column| at(row as f32 / segments as f32, 2.0 * column as f32 - 1.0));
    let tip = mesh.vertices.len() as u32;
    mesh.vertices.push(at(1.0, 0.0));
    mesh.indices.extend([tip - 2, tip - 1, tip]);
}

/// A patch of grass that is wide enough to meet its neighbours at a spacing of its own height.
pub fn meadow(detail: Detail, mut rng: Rng) -> Shape {
    let mut mesh = Mesh::default();
    let count = [72, 26, 9, 4][detail];
    let half_width = 0.0105 * (72.0 / count as f32).exact_powf(0.85);
    for index in 0..count {
        let start = outward(index as f32 * GOLDEN_TURNS) * 0.8 * rng.between(0.0, 1.0).sqrt() - Vec3::Y * 0.04;
        let way = outward(rng.between(0.0, 1.0));
        let height = 0.42 + 0.58 * rng.between(0.0, 1.0).exact_powi(2);
        let bend = rng.between(0.2, 1.1) * [1.0, 0.9, 0.6, 0.4][detail];
        let dryness = rng.between(0.0, 1.0).exact_powi(5);
        let curve = Curve {
            start,
            pull: start + (Vec3::Y * 0.8 + way * 0.15 * bend) * height,
            end: start + (Vec3::Y * (1.1 - 0.5 * bend * bend) + way * bend) * height,
        };
        let colour = Vec3::new(0.52, 0.58, 0.65).lerp(Vec3::new(0.95, 0.78, 1.0), dryness) * rng.between(0.7, 1.15);
        add_blade(&mut mesh, curve, way.cross(Vec3::Y) * half_width, [3, 2, 1, 1][detail], colour, 0.0);
    }
    vec![(Finish::Blades, mesh)]
}

/// A clump of flowers. Only the heads take a tint.
pub fn flowers(detail: Detail, mut rng: Rng) -> Shape {
    let mut mesh = Mesh::default();
    for index in 0..[6, 6, 4, 2][detail] {
        let start = outward(index as f32 * GOLDEN_TURNS) * rng.between(0.05, 0.4) - Vec3::Y * 0.04;
        let facing = (Vec3::Y + 0.75 * rng.direction()).normalize();
        let end = start * 1.3 + Vec3::Y * rng.between(0.6, 1.0) + facing * 0.1;
        if detail < 2 {
            let stalk = Curve { start, pull: start.with_y(0.7 * end.y), end };
            add_blade(&mut mesh, stalk, outward(index as f32 * 0.3) * 0.008, 3 - detail, Vec3::splat(0.5), UNTINTED);
        }
        let radius = [0.062, 0.055, 0.07, 0.09][detail];
        let sides = [18, 5, 3, 3][detail];
        let (first, second) = facing.any_orthonormal_pair();
        let mut add_disc = |middle: Vec3, sides: usize, colour: Vec3, reach: &dyn Fn(usize) -> f32| {
            add_spindle(&mut mesh, 1, sides, vertex(middle, facing, colour * 0.8), |_, side| {
                let around = outward(side as f32 / sides as f32) * radius * reach(side);
                vertex(middle + first * around.x + second * around.z, facing, colour)
            });
        };
        add_disc(end, sides, Vec3::splat(0.8), &|side| if detail == 0 && side % 3 == 0 { 0.45 } else { 1.0 });
        if detail == 0 {
            add_disc(end + facing * 0.006, 6, Vec3::new(0.8, 0.5, 0.03), &|_| 0.3);
        }
    }
    vec![(Finish::Blades, mesh)]
}

pub fn fern(detail: Detail, mut rng: Rng) -> Shape {
    let mut mesh = Mesh::default();
    let count = [13, 9, 6, 4][detail];
    for index in 0..count {
        let out = outward(index as f32 * GOLDEN_TURNS);
        let spread = (index as f32 + rng.between(0.0, 1.0)) / count as f32;
        let spine = Curve {
            start: Vec3::Y * -0.03,
            pull: out * (0.15 + 0.3 * spread) + Vec3::Y * (1.1 - 0.4 * spread),
            end: out * (0.55 + 0.6 * spread) + Vec3::Y * (1.0 - 0.65 * spread),
        };
        let aside = (out.cross(Vec3::Y) + Vec3::Y * rng.between(-0.3, 0.3)) * [0.24, 0.28, 0.36, 0.48][detail];
        let card = Card {
            spine,
            aside,
            fold: Vec3::NEG_Y * if detail < 2 { 0.06 } else { 0.0 },
            segments: [5, 3, 2, 1][detail],
        };
        card.add_to(&mut mesh, |at| {
            vertex(at, Vec3::Y + 0.5 * out, Vec3::new(0.085, 0.17, 0.035) * (0.55 + 0.6 * at.length()))
        });
    }
    vec![(Finish::Cards, mesh)]
}
