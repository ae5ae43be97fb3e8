//! A spire: one straight trunk, with branches that sag and turn up at their tips.

use glam::Vec3;
use talweg_core::modelling::{add_spindle, outward, vertex};
use talweg_core::{Mesh, Vertex};
use talweg_exact::ExactMath;

use crate::Finish;
use crate::shapes::{Bark, Card, Curve, GOLDEN_TURNS, Rng, add_limb};
use crate::sprig::Sprig;
use crate::{Detail, Shape};

const NEEDLES: Vec3 = Vec3::new(0.042, 0.082, 0.034);
const BARK: Bark = Bark { colour: Vec3::new(0.105, 0.075, 0.055), is_birch: false };

pub const SPRAY: Sprig = Sprig {
    shoots: [13, 4],
    shoot_radians: 0.8,
    disorder: 0.8,
    leaf_length: 0.024,
    leaf_width: 0.0055,
    leaf_spacing: 0.0034,
    leaf_radians: 0.8,
    bare_share: 0.05,
};

struct Outline {
    /// The height of the lowest branch.
    hem: f32,
    /// The length of the lowest branch.
    radius: f32,
}

impl Outline {
    fn radius_at(&self, height: f32) -> f32 {
        let rise = ((height - self.hem) / (1.0 - self.hem)).clamp(0.0, 1.0);
        0.012 + self.radius * (1.0 - rise).exact_powf(0.85) * (0.75 + 2.5 * rise).min(1.0)
    }

    /// A vertex of foliage. Tips catch the light, and the heart of the tree is dark.
    fn lit(&self, position: Vec3) -> Vertex {
        let out = position.with_y(0.0);
        let exposure = (out.length() / self.radius_at(position.y)).min(1.1);
        let colour = NEEDLES * (0.4 + 0.6 * exposure + 0.3 * position.y) * Vec3::new(0.85 + 0.3 * exposure, 1.0, 1.0);
        vertex(position, out.normalize_or_zero() + Vec3::Y * 0.45, colour)
    }
}

pub fn shape(detail: Detail, mut rng: Rng) -> Shape {
    let outline = Outline { hem: rng.between(0.1, 0.22), radius: rng.between(0.16, 0.21) };
    let mut wood = Mesh::default();
    let mut needles = Mesh::default();
    if detail == 3 {
        add_spindle(&mut needles, 1, 4, vertex(Vec3::Y, Vec3::Y, NEEDLES * 0.9), |_, side| {
            let out = outward(side as f32 / 4.0);
            vertex(out * 0.19 + Vec3::Y * 0.06, out + Vec3::Y * 0.45, NEEDLES * 0.6)
        });
        return vec![(Finish::Plain, needles)];
    }
    let trunk = Curve { start: Vec3::Y * -0.05, pull: Vec3::Y * 0.5, end: Vec3::Y * 0.98 };
    add_limb(&mut wood, trunk, [[9, 9], [2, 5], [1, 3]][detail], BARK, |t| {
        0.014 * (1.02 - t) + 0.012 * (-22.0 * t).exact_exp()
    });

    let count = [170, 130, 46][detail];
    for index in 0..count {
        let rise = ((index as f32 + rng.between(0.0, 1.0)) / count as f32).exact_powf(1.1);
        let start = Vec3::Y * (outline.hem + (0.97 - outline.hem) * rise);
        let out = outward(index as f32 * GOLDEN_TURNS + rng.between(0.0, 0.1));
        let length = outline.radius_at(start.y) * rng.between(0.7, 1.15) * [1.0, 1.15, 1.3][detail];
        let pitch = -0.5 + 0.95 * rise * rise + rng.between(-0.12, 0.12) - [0.0, 0.05, 0.35][detail];
        let branch = Curve {
            start,
            pull: start + (out * 0.6 + Vec3::Y * (0.75 * pitch - 0.1)) * length,
            end: start + (out + Vec3::Y * 0.8 * pitch) * length,
        };
        let aside = out.cross(Vec3::Y);
        if detail == 0 {
            add_limb(&mut wood, branch, [3, 3], BARK, |t| 0.012 * length * (1.0 - t));
            add_sprays(&mut needles, branch, aside, &outline, rng.fork());
        } else {
            let aside = aside * (0.006 + length * [0.45, 0.75][detail - 1]);
            let fold = Vec3::NEG_Y * (0.012 + length * [0.35, 0.5][detail - 1]);
            Card { spine: branch, aside, fold, segments: 3 - detail }.add_to(&mut needles, |at| outline.lit(at));
        }
    }
    for aside in [Vec3::X, Vec3::Z] {
        let length = [0.07, 0.1, 0.2][detail];
        Card::flat(Vec3::Y * (1.01 - length), Vec3::Y * length, aside * 0.2 * length)
            .add_to(&mut needles, |at| outline.lit(at));
    }
    vec![(Finish::Cards, needles), (Finish::Bark, wood)]
}

/// Adds sprays of needles, which spread to both sides of a branch and hang under it.
fn add_sprays(needles: &mut Mesh, branch: Curve, aside: Vec3, outline: &Outline, mut rng: Rng) {
    let length = branch.start.distance(branch.end);
    let count = 1 + (length / 0.014) as usize;
    let size = (0.03 + 0.25 * length).min(1.3 * length);
    for index in 0..count {
        let t = (1.0 - 0.75 * size / length).max(0.0) * (1.0 - 0.85 * index as f32 / count as f32);
        let spread = if index == 0 { 0.0 } else { rng.between(0.5, 1.1) * if index % 2 == 0 { 1.0 } else { -1.0 } };
        let droop = if index % 3 == 2 { rng.between(0.7, 1.6) } else { rng.between(0.0, 0.4) };
        let way = (branch.direction_at(t) + aside * spread - Vec3::Y * droop).normalize();
        let across = way.cross(Vec3::Y + 0.5 * rng.direction()).normalize();
        let mut card = Card::flat(branch.at(t), way * size * rng.between(0.85, 1.15), across * 0.42 * size);
        card.fold = Vec3::NEG_Y * 0.17 * size;
        card.add_to(needles, |at| outline.lit(at));
    }
}
