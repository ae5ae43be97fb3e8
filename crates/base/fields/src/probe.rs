//! The values that a shader passed to `probe`.

use std::sync::Arc;

use glam::Vec2;

use crate::{FieldId, Grid};

#[derive(Debug)]
pub struct Probe {
    /// The file or field that the values came from.
    pub source: String,
    /// The field that is shown, or `None` for a shader's own probe.
    field: Option<FieldId>,
    pub values: Arc<Grid>,
    /// The lowest and highest of the finite values.
    pub range: (f32, f32),
    pub not_finite_count: usize,
}

impl Probe {
    /// The bits of a sample at which `probe` was not called: a NaN that no arithmetic gives. See `contract/state.wgsl`.
    pub const UNSET_BITS: u32 = 0x7fc0_beef;

    /// Returns `None` if the shader never called `probe`.
    pub fn new(source: String, values: Arc<Grid>) -> Option<Self> {
        let given = || values.values().iter().copied().filter(|value| value.to_bits() != Self::UNSET_BITS);
        given().next()?;
        let ends = given().filter(|value| value.is_finite()).map(|value| (value, value));
        let range = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let not_finite_count = given().filter(|value| !value.is_finite()).count();
        Some(Self { source, field: None, values, range, not_finite_count })
    }

    /// Shows a field in the place of a probe.
    pub fn of_field(id: &FieldId, values: Arc<Grid>) -> Self {
        let source = match id.info() {
            Some(info) if !info.unit.is_empty() => format!("{}, {}", id.name(), info.unit),
            _ => id.name().to_owned(),
        };
        Self { source, field: Some(id.clone()), range: id.scale().range_of(&values), values, not_finite_count: 0 }
    }

    pub fn is_of(&self, field_name: &str) -> bool {
        self.field.as_ref().is_some_and(|id| id.name() == field_name)
    }

    /// The nearest sample's own value, since a blend is a number that the shader never saw.
    pub fn at(&self, uv: Vec2) -> Option<f32> {
        let (column, row) = self.values.dims().nearest(uv);
        Some(self.values.at(column, row)).filter(|value| value.to_bits() != Self::UNSET_BITS)
    }
}
