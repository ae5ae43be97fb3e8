//! Trees and shrubs whose crown is a heap of leafy lobes, each at the end of a bough.

use glam::{Vec2, Vec3};
use talweg_core::modelling::{add_lump, outward, vertex};
use talweg_core::{Mesh, Vertex};
use talweg_exact::ExactMath;

use crate::Finish;
use crate::shapes::{Bark, Card, Curve, GOLDEN_TURNS, Rng, add_limb};
use crate::sprig::Sprig;
use crate::{Detail, Shape};

/// How a species grows.
pub struct Habit {
    pub sprig: Sprig,
    pub is_deciduous: bool,
    pub sway: f32,
    leaves: Vec3,
    bark: Bark,
    trunk_radius: f32,
    /// The height of the lowest fork.
    fork: f32,
    /// Half the crown's width and height. Its top is at 1.
    crown: Vec2,
    lobes: usize,
    /// Half a lobe's width and height.
    lobe: Vec2,
    cards_a_lobe: usize,
    card_length: f32,
    /// Above 0 the twigs hang, and below 0 they turn up.
    droop: f32,
}

const BROAD_LEAVES: Sprig = Sprig {
    shoots: [7, 2],
    shoot_radians: 0.8,
    disorder: 1.0,
    leaf_length: 0.085,
    leaf_width: 0.048,
    leaf_spacing: 0.05,
    leaf_radians: 0.9,
    bare_share: 0.3,
};

pub const OAK: Habit = Habit {
    sprig: BROAD_LEAVES,
    is_deciduous: true,
    sway: 0.018,
    leaves: Vec3::new(0.066, 0.12, 0.028),
    bark: Bark { colour: Vec3::new(0.1, 0.082, 0.062), is_birch: false },
    trunk_radius: 0.026,
    fork: 0.2,
    crown: Vec2::new(0.4, 0.39),
    lobes: 32,
    lobe: Vec2::new(0.125, 0.095),
    cards_a_lobe: 40,
    card_length: 0.095,
    droop: 0.1,
};

pub const BIRCH: Habit = Habit {
    sprig: Sprig {
        shoot_radians: 0.6,
        leaf_length: 0.055,
        leaf_width: 0.038,
        leaf_spacing: 0.04,
        bare_share: 0.15,
        ..BROAD_LEAVES
    },
    sway: 0.045,
    leaves: Vec3::new(0.1, 0.16, 0.038),
    bark: Bark { colour: Vec3::new(0.6, 0.58, 0.53), is_birch: true },
    trunk_radius: 0.011,
    fork: 0.24,
    crown: Vec2::new(0.2, 0.37),
    lobes: 26,
    lobe: Vec2::new(0.07, 0.08),
    cards_a_lobe: 30,
    card_length: 0.085,
    droop: 0.9,
    ..OAK
};

pub const PINE: Habit = Habit {
    sprig: Sprig {
        shoots: [7, 2],
        leaf_length: 0.075,
        leaf_width: 0.0065,
        leaf_spacing: 0.0045,
        leaf_radians: 0.65,
        bare_share: 0.5,
        ..BROAD_LEAVES
    },
    is_deciduous: false,
    sway: 0.025,
    leaves: Vec3::new(0.042, 0.078, 0.036),
    bark: Bark { colour: Vec3::new(0.19, 0.105, 0.06), is_birch: false },
    trunk_radius: 0.015,
    fork: 0.48,
    crown: Vec2::new(0.23, 0.26),
    lobes: 22,
    lobe: Vec2::new(0.085, 0.04),
    cards_a_lobe: 36,
    card_length: 0.06,
    droop: -0.45,
};

pub const SHRUB: Habit = Habit {
    sprig: Sprig { leaf_length: 0.1, leaf_width: 0.055, leaf_spacing: 0.065, ..BROAD_LEAVES },
    sway: 0.05,
    leaves: Vec3::new(0.07, 0.118, 0.036),
    trunk_radius: 0.014,
    fork: 0.0,
    crown: Vec2::new(0.66, 0.52),
    lobes: 16,
    lobe: Vec2::new(0.27, 0.23),
    cards_a_lobe: 20,
    card_length: 0.3,
    droop: -0.2,
    ..OAK
};

impl Habit {
    fn middle(&self) -> Vec3 {
        Vec3::Y * (1.0 - self.crown.y)
    }

    /// A vertex of foliage. The crown is shaded as one body, with each lobe swelling from it, and is dark inside and
    /// underneath.
    fn lit(&self, position: Vec3, lobe_middle: Vec3) -> Vertex {
        let in_crown = (position - self.middle()) / radii(self.crown);
        let in_lobe = (position - lobe_middle) / radii(self.lobe);
        let exposure = 0.3 + 0.55 * in_crown.length().min(1.1) + 0.15 * in_crown.y + 0.15 * in_lobe.y.clamp(-1.0, 1.0);
        vertex(position, in_crown + 0.7 * in_lobe.clamp_length_max(1.0) + Vec3::Y * 0.3, self.leaves * exposure)
    }

    pub fn shape(&self, detail: Detail, mut rng: Rng) -> Shape {
        let mut wood = Mesh::default();
        let mut leaves = Mesh::default();
        if detail == 3 {
            add_lump(
                &mut leaves,
                self.middle() - Vec3::Y * 0.05,
                radii(self.crown) * 1.05,
                4,
                |position, direction| {
                    vertex(position, direction + Vec3::Y * 0.4, self.leaves * (0.75 + 0.2 * direction.y))
                },
            );
            return vec![(Finish::Plain, leaves)];
        }
        let top = self.middle() + Vec3::Y * 0.7 * self.crown.y + rng.direction().with_y(0.0) * 0.05;
        let trunk = Curve { start: Vec3::Y * -0.06, pull: top / 2.0 + rng.direction().with_y(0.0) * 0.07, end: top };
        let girth = |t: f32| self.trunk_radius * (1.03 - t + 1.1 * (-18.0 * t).exact_exp());
        add_limb(&mut wood, trunk, [[12, 10], [4, 5], [2, 3]][detail], self.bark, girth);

        for index in 0..self.lobes {
            let up = 1.0 - 1.8 * (index as f32 + 0.3) / self.lobes as f32;
            let way =
                outward(index as f32 * GOLDEN_TURNS + rng.between(0.0, 0.12)) * (1.0 - up * up).sqrt() + Vec3::Y * up;
            let end = self.middle() + way * radii(self.crown - 0.7 * self.lobe) * rng.between(0.7, 1.12);
            // A bough leaves the trunk well below its lobe, and bends up toward the light.
            let reach = end.with_y(0.0).length();
            let t = ((end.y - reach * rng.between(0.6, 1.2)).max(self.fork + rng.between(0.0, 0.08)) + 0.06)
                / (top.y + 0.06);
            let t = t.min(0.95);
            let start = trunk.at(t);
            let pull = start.lerp(end, 0.55) + (Vec3::Y * 0.25 * self.droop + 0.25 * rng.direction()) * reach;
            let bough = Curve { start, pull, end };
            let radius = 0.42 * girth(t).min(self.trunk_radius);
            if detail < 2 {
                let bark = Bark { colour: self.bark.colour.min(Vec3::splat(0.16)), is_birch: false };
                add_limb(&mut wood, bough, [[5, 5], [2, 3]][detail], bark, |t| radius * (1.0 - 0.85 * t));
            }
            self.add_lobe(&mut leaves, &mut wood, bough, detail, rng.fork());
        }
        vec![(Finish::Cards, leaves), (Finish::Bark, wood)]
    }

    fn add_lobe(&self, leaves: &mut Mesh, wood: &mut Mesh, bough: Curve, detail: Detail, mut rng: Rng) {
        // Fewer cards are larger, and cover about as much.
        let count = [self.cards_a_lobe, self.cards_a_lobe / 4, 2][detail];
        let length = self.card_length * (self.cards_a_lobe as f32 / count as f32).exact_powf(0.44);
        let outside = (bough.end - self.middle()).normalize_or(Vec3::Y);
        let shade = rng.between(0.85, 1.15);
        for index in 0..count {
            let out = (rng.direction() + 0.45 * outside).normalize();
            let middle = bough.end + out * radii(self.lobe) * rng.between(0.45, 0.95) * [1.0, 0.8, 0.3][detail];
            let way = (out.with_y(0.6 * out.y) + 0.7 * rng.direction() - Vec3::Y * self.droop).normalize();
            let facing = [out + Vec3::Y * 0.5, out + 0.5 * outside, 1.5 * outside][detail] + 0.7 * rng.direction();
            let way = if detail == 0 { way } else { way.reject_from(facing).normalize_or(way) };
            let start = middle - way * length / 2.0;
            let aside = way.cross(facing).normalize_or(Vec3::X);
            Card::flat(start, way * length, aside * length / 2.0).add_to(leaves, |at| {
                let lit = self.lit(at, bough.end);
                Vertex { colour: lit.colour * shade, ..lit }
            });
            if detail == 0 && index % 2 == 0 {
                let root = bough.at(rng.between(0.55, 1.0));
                let twig = Curve { start: root, pull: root.lerp(start, 0.6) - way * 0.2 * length, end: start };
                add_limb(wood, twig, [2, 3], OAK.bark, |t| 0.008 * length * (2.0 - 1.2 * t));
            }
        }
    }
}

fn radii(half_width_and_height: Vec2) -> Vec3 {
    half_width_and_height.extend(half_width_and_height.x)
}
