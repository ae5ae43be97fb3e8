//! The picture on a card: a twig with its side shoots and leaves, growing from the middle of the first row.
//!
//! Alpha is the leaves' coverage and blue the twigs'. Red is a leaf's shade and green its random number, both times alpha,
//! so that they average rightly from afar.

use glam::{Vec2, Vec4};
use talweg_core::Picture;
use talweg_exact::ExactMath;

use crate::shapes::Rng;

const SIDE_TEXELS: usize = 384;

/// The settings from which a twig's picture is painted. Lengths are shares of the picture's side.
pub struct Sprig {
    /// Side shoots on the main stem, and on each of those.
    pub shoots: [usize; 2],
    pub shoot_radians: f32,
    /// How much a shoot's place and angle are left to chance.
    pub disorder: f32,
    pub leaf_length: f32,
    pub leaf_width: f32,
    pub leaf_spacing: f32,
    pub leaf_radians: f32,
    /// The share of each shoot, from its base, that has no leaves.
    pub bare_share: f32,
}

struct Painter<'a> {
    sprig: &'a Sprig,
    texels: Vec<Vec4>,
    rng: Rng,
}

impl Sprig {
    pub fn paint(&self) -> Picture {
        let mut painter =
            Painter { sprig: self, texels: vec![Vec4::ZERO; SIDE_TEXELS * SIDE_TEXELS], rng: Rng::new(7) };
        painter.shoot(Vec2::new(0.5, 0.0), Vec2::Y * (0.98 - self.leaf_length), 0);
        let pixels = painter.texels.iter().map(|texel| texel.to_array().map(|part| (part * 255.0).round() as u8));
        Picture { width: SIDE_TEXELS, height: SIDE_TEXELS, pixels: pixels.collect() }
    }
}

impl Painter<'_> {
    fn shoot(&mut self, start: Vec2, reach: Vec2, order: usize) {
        let sprig = self.sprig;
        let radius = 0.0065 / (1.0 + 0.8 * order as f32);
        self.stroke(start, reach, |t| radius * (1.0 - 0.6 * t), |texel, coverage, _| texel.z = texel.z.max(coverage));
        let count = sprig.shoots.get(order).copied().unwrap_or(0);
        for index in 0..count {
            let t = 0.12 + 0.8 * (index as f32 + sprig.disorder * self.rng.between(-0.5, 0.5)) / count as f32;
            let angle = sprig.shoot_radians * (1.0 + 0.3 * sprig.disorder * self.rng.between(-1.0, 1.0));
            let way = talweg_exact::direction(if index % 2 == 0 { angle } else { -angle }).rotate(reach);
            let share = (0.62 * (1.0 - t) + 0.06)
                * (0.6 + 2.0 * t).min(1.0)
                * (1.0 - 0.3 * sprig.disorder * self.rng.between(0.0, 1.0));
            // A shoot ends far enough from the picture's edge to leave room for its leaves.
            let room =
                (0.49 - sprig.leaf_length - ((start + reach * t).x - 0.5).abs()).max(0.0) / way.x.abs().max(1e-6);
            self.shoot(start + reach * t, way * share.min(room), order + 1);
        }
        let count = (reach.length() * (1.0 - sprig.bare_share) / sprig.leaf_spacing).ceil() as usize;
        for index in 0..count {
            let t = 1.0 - (1.0 - sprig.bare_share) * index as f32 / count as f32;
            let spread = if index == 0 { 0.1 } else { 1.0 + 0.6 * sprig.disorder * self.rng.between(-1.0, 0.6) };
            let way = talweg_exact::direction(sprig.leaf_radians * if index % 2 == 0 { spread } else { -spread });
            self.leaf(start + reach * t, way.rotate(reach.normalize_or(Vec2::Y)), 0.55 + 0.35 * t);
        }
    }

    fn leaf(&mut self, stalk: Vec2, way: Vec2, shade: f32) {
        let size = self.rng.between(0.7, 1.0);
        let random = self.rng.between(0.0, 1.0);
        let half_width = size * self.sprig.leaf_width / 2.0;
        let shade = shade * self.rng.between(0.8, 1.1);
        let outline =
            |t: f32| half_width * (std::f32::consts::PI * t.exact_powf(0.8)).exact_sin().max(0.0).exact_powf(0.7);
        self.stroke(stalk, way * size * self.sprig.leaf_length, outline, |texel, coverage, side| {
            // A leaf is folded along its rib, so one half is the darker.
            let leaf = Vec4::new(shade * if side > 0.0 { 1.0 } else { 0.82 }, random, texel.z, 1.0);
            *texel = texel.lerp(leaf, coverage);
        });
    }

    /// Paints a line of varying radius. `paint` takes a texel, how much of it is covered, and its signed distance from
    /// the line.
    fn stroke(&mut self, start: Vec2, reach: Vec2, radius: impl Fn(f32) -> f32, paint: impl Fn(&mut Vec4, f32, f32)) {
        let side = SIDE_TEXELS as f32;
        let margin = radius(0.0).max(radius(0.42)) + 0.005;
        let texel_at = |corner: Vec2| (corner * side).clamp(Vec2::ZERO, Vec2::splat(side - 1.0)).as_uvec2();
        let low = texel_at(start.min(start + reach) - margin);
        let high = texel_at(start.max(start + reach) + margin);
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let offset = (Vec2::new(x as f32, y as f32) + 0.5) / side - start;
            let t = offset.dot(reach) / reach.length_squared();
            let across = offset.perp_dot(reach) / reach.length();
            if (0.0..=1.0).contains(&t) && across.abs() < margin {
                let coverage = ((radius(t) - across.abs()) * side + 0.5).clamp(0.0, 1.0).min(2.0 * radius(t) * side);
                paint(&mut self.texels[y as usize * SIDE_TEXELS + x as usize], coverage, across);
            }
        }
    }
}
