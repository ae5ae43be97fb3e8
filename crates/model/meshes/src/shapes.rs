//! The pieces that plants are made of. `render/flora.wgsl` says what their coordinates mean.

use glam::Vec3;
use talweg_core::modelling::{outward, vertex};
use talweg_core::{Mesh, Vertex, hash_u32, unit_float};
use talweg_exact::ExactMath;

/// The `uv.y` of a vertex that takes no tint.
pub const UNTINTED: f32 = -1.0;
/// The golden angle, in turns. Leaves or branches that are this far apart never line up.
pub const GOLDEN_TURNS: f32 = 0.381_966;

/// Repeatable random numbers.
pub struct Rng(u32);

impl Rng {
    pub fn new(seed: u32) -> Self {
        Self(hash_u32(seed))
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        self.0 = hash_u32(self.0);
        least + (most - least) * unit_float(self.0)
    }

    pub fn direction(&mut self) -> Vec3 {
        let up = self.between(-1.0, 1.0);
        outward(self.between(0.0, 1.0)) * (1.0 - up * up).sqrt() + Vec3::Y * up
    }

    /// A separate generator, for a part that draws more or fewer numbers at each level of detail. The rest of the plant
    /// then keeps its shape.
    pub fn fork(&mut self) -> Self {
        Self::new(!self.between(0.0, 1.0).to_bits())
    }
}

/// A quadratic Bézier curve from `start` to `end`, with `pull` as its control point.
#[derive(Clone, Copy)]
pub struct Curve {
    pub start: Vec3,
    pub pull: Vec3,
    pub end: Vec3,
}

impl Curve {
    pub fn at(&self, t: f32) -> Vec3 {
        self.start.lerp(self.pull, t).lerp(self.pull.lerp(self.end, t), t)
    }

    pub fn direction_at(&self, t: f32) -> Vec3 {
        (self.pull - self.start).lerp(self.end - self.pull, t).normalize_or(Vec3::Y)
    }
}

/// Adds a sheet of quads, from a vertex for each row and column.
pub fn add_sheet(mesh: &mut Mesh, rows: usize, columns: usize, mut at: impl FnMut(usize, usize) -> Vertex) {
    let first = mesh.vertices.len();
    mesh.vertices.extend((0..rows * columns).map(|index| at(index / columns, index % columns)));
    let quads = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| first + row * columns + column));
    mesh.indices.extend(
        quads.flat_map(|at| [at, at + 1, at + columns, at + columns, at + 1, at + columns + 1].map(|at| at as u32)),
    );
}

#[derive(Clone, Copy)]
pub struct Bark {
    pub colour: Vec3,
    pub is_birch: bool,
}

/// Adds a trunk or a branch. `radius` takes the share of the way along it.
pub fn add_limb(mesh: &mut Mesh, curve: Curve, [segments, sides]: [usize; 2], bark: Bark, radius: impl Fn(f32) -> f32) {
    let reference = (curve.end - curve.start).normalize_or(Vec3::Y).any_orthonormal_vector();
    add_sheet(mesh, segments + 1, sides + 1, |row, column| {
        // Rings are closer at the root, where a trunk flares.
        let t = (row as f32 / segments as f32).exact_powf(1.6);
        let along = curve.direction_at(t);
        let around = outward(column as f32 / sides as f32);
        let first = along.cross(reference).normalize_or(Vec3::X);
        let out = first * around.x + along.cross(first) * around.z;
        Vertex { uv: [bark.is_birch.into(), UNTINTED], ..vertex(curve.at(t) + out * radius(t), out, bark.colour) }
    });
}

/// A picture of a sprig, from its stalk to its tip.
pub struct Card {
    pub spine: Curve,
    /// The vector from the card's spine to one edge.
    pub aside: Vec3,
    /// The offset of both edges, which folds the card along its spine.
    pub fold: Vec3,
    pub segments: usize,
}

impl Card {
    pub fn flat(start: Vec3, along: Vec3, aside: Vec3) -> Self {
        Self {
            spine: Curve { start, pull: start + along / 2.0, end: start + along },
            aside,
            fold: Vec3::ZERO,
            segments: 1,
        }
    }

    /// Adds the card to `mesh`. `lit` gives a point its normal and its colour.
    pub fn add_to(&self, mesh: &mut Mesh, lit: impl Fn(Vec3) -> Vertex) {
        let columns = if self.fold == Vec3::ZERO { 2 } else { 3 };
        let number = 1 + mesh.indices.len() / 6 % 61;
        add_sheet(mesh, self.segments + 1, columns, |row, column| {
            let v = row as f32 / self.segments as f32;
            let u = column as f32 / (columns - 1) as f32;
            let position = self.spine.at(v) + self.aside * (2.0 * u - 1.0) + self.fold * (2.0 * u - 1.0).abs();
            Vertex { uv: [u, number as f32 + 0.999 * v], ..lit(position) }
        });
    }
}
