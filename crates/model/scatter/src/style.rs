//! How one copy differs from the rest.

use glam::{Vec2, Vec3};
use half::f16;
use talweg_core::{Diagnostic, hash_u32};
use talweg_exact::ExactMath;

use crate::Instance;

/// The level of a tint's byte that changes nothing.
const WHITE: u8 = 128;

/// The look of one copy, as `stack/scatter.wgsl` packs it and `render/copies.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Style {
    scale: f16,
    /// The lean toward the east and toward the south.
    lean_radians: [f16; 2],
    snow: f16,
    tint: [u8; 3],
    leaves: u8,
}

impl Style {
    pub fn plain(leaves: f32, snow: f32) -> Self {
        let leaves = (leaves * 255.0).round() as u8;
        Self { scale: f16::ONE, lean_radians: [f16::ZERO; 2], snow: f16::from_f32(snow), tint: [WHITE; 3], leaves }
    }

    pub fn scale(&self) -> f32 {
        self.scale.into()
    }

    /// The direction in which the copy's top points.
    pub fn up(&self) -> Vec3 {
        let lean = Vec2::from(self.lean_radians.map(f32::from));
        let (aside, upward) = lean.length().exact_sin_cos();
        let aside = lean.normalize_or_zero() * aside;
        Vec3::new(aside.x, upward, aside.y)
    }

    pub fn tint(&self) -> Vec3 {
        Vec3::from(self.tint.map(f32::from)) / f32::from(WHITE)
    }

    pub fn leaves(&self) -> f32 {
        f32::from(self.leaves) / 255.0
    }

    pub fn snow(&self) -> f32 {
        self.snow.into()
    }
}

/// What a scatter's shader gives for one copy.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Choice {
    /// An index into the scatter's meshes, taken modulo their count.
    pub kind: u32,
    pub style: Style,
}

impl Choice {
    /// The CPU version of `usual_copy` in `contract/prelude.wgsl`.
    pub fn usual(copy: &Instance) -> Self {
        Self { kind: hash_u32(!copy.bits), style: copy.style }
    }
}

/// A scatter's shader, ready to run on one land.
pub trait Styling: Send + Sync {
    fn choose(&self, copies: &[Instance]) -> Result<Vec<Choice>, Diagnostic>;
}
