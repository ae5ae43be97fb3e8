//! The values that a shader passed to `probe`.

use glam::Vec2;

use crate::Grid;

#[derive(Debug)]
pub struct Probe {
    /// The file or mask that they came from.
    pub source: String,
    pub values: Grid,
    /// Of the finite values.
    pub range: (f32, f32),
    pub not_finite_count: usize,
}

impl Probe {
    /// The bits of a sample at which `probe` was not called: a NaN that no arithmetic gives. See `contract/state.wgsl`.
    const UNSET_BITS: u32 = 0x7fc0_beef;

    /// `None` if `probe` was never called.
    pub fn new(source: String, values: Grid) -> Option<Self> {
        let given = || values.values().iter().copied().filter(|value| value.to_bits() != Self::UNSET_BITS);
        given().next()?;
        let ends = given().filter(|value| value.is_finite()).map(|value| (value, value));
        let range = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let not_finite_count = given().filter(|value| !value.is_finite()).count();
        Some(Self { source, values, range, not_finite_count })
    }

    pub fn of_mask(source: String, values: Grid) -> Self {
        Self { source, values, range: (0.0, 1.0), not_finite_count: 0 }
    }

    /// The nearest sample's own value, since a blend is a number that the shader never saw.
    pub fn at(&self, uv: Vec2) -> Option<f32> {
        let (column, row) = self.values.dims().nearest(uv);
        Some(self.values.at(column, row)).filter(|value| value.to_bits() != Self::UNSET_BITS)
    }
}
