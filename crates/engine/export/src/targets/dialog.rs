//! The numbers to type into an engine, and what they are worked out from.

use glam::DVec2;
use serde_json::{Value, json};
use talweg_exact::ExactMath;

use crate::Tiling;

/// The land as an export holds it.
pub struct Extent {
    pub tiling: Tiling,
    pub size_meters: DVec2,
    /// The heights that 0 and 65,535 stand for.
    pub range_meters: (f32, f32),
}

impl Extent {
    pub fn cell_meters(&self) -> DVec2 {
        self.size_meters / self.tiling.dims.cells().as_dvec2()
    }

    /// The height of level 0, and the span of 65,536 levels, since Unreal and Unity divide by 65,536. Flat land gets a
    /// span of 1, since it still needs a scale.
    pub fn low_and_span_meters(&self) -> (f64, f64) {
        let low = f64::from(self.range_meters.0);
        let high = f64::from(self.range_meters.1);
        (low, if high > low { (high - low) * 65_536.0 / 65_535.0 } else { 1.0 })
    }
}

#[derive(Default)]
pub struct Dialog {
    /// What the user has to do, one sentence for each step.
    pub steps: Vec<String>,
    pub fields: Vec<(&'static str, Value)>,
    /// One warning for each of the engine's limits that the land exceeds.
    pub warnings: Vec<String>,
}

impl Dialog {
    pub fn text(&self) -> String {
        let plain = |value: &Value| {
            let text = match value.as_str() {
                Some(text) => text.to_owned(),
                None => value.to_string(),
            };
            text.trim_end_matches(".0").to_owned()
        };
        let spelled = |value: &Value| match value.as_array() {
            Some(parts) => parts.iter().map(plain).collect::<Vec<_>>().join(", "),
            None => plain(value),
        };
        let lines: String =
            self.fields.iter().map(|(label, value)| format!("    {label:<24}{}\n", spelled(value))).collect();
        format!("{}\n\n{lines}", self.steps.join("\n"))
    }
}

/// Rounds a number to the digits that a float in a dialog keeps.
pub fn number(number: f64) -> Value {
    json!(format!("{number:.8e}").parse::<f64>().unwrap_or(number))
}

pub fn numbers(parts: &[f64]) -> Value {
    parts.iter().copied().map(number).collect()
}

/// The candidate whose size is nearest to `samples`, as a ratio. The first wins a tie.
pub fn nearest<T>(samples: f64, candidates: impl IntoIterator<Item = T>, size: impl Fn(&T) -> usize) -> Option<T> {
    let distance = |candidate: &T| (size(candidate) as f64 / samples).exact_ln().abs();
    candidates.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
