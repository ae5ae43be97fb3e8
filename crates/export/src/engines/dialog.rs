//! The numbers to type into an engine, and what they are worked out from.

use glam::DVec2;
use serde_json::{Value, json};

use crate::Tiling;

/// The land as an export holds it.
pub struct Extent {
    pub tiling: Tiling,
    pub size_meters: DVec2,
    /// What 0 and 65,535 stand for.
    pub range_meters: (f32, f32),
}

impl Extent {
    pub fn cell_meters(&self) -> DVec2 {
        self.size_meters / self.tiling.dims.cells().as_dvec2()
    }

    /// The height of level 0, and of 65,536 above it: Unreal and Unity divide by that. Level land still needs a scale.
    pub fn low_and_span_meters(&self) -> (f64, f64) {
        let low = f64::from(self.range_meters.0);
        let high = f64::from(self.range_meters.1);
        (low, if high > low { (high - low) * 65_536.0 / 65_535.0 } else { 1.0 })
    }
}

#[derive(Default)]
pub struct Dialog {
    /// A sentence each.
    pub steps: Vec<String>,
    pub fields: Vec<(&'static str, Value)>,
    /// Where the land is beyond what the engine takes.
    pub warnings: Vec<String>,
}

impl Dialog {
    pub fn text(&self) -> String {
        let plain = |value: &Value| {
            value.as_str().map_or_else(|| value.to_string(), str::to_owned).trim_end_matches(".0").to_owned()
        };
        let spelled = |value: &Value| {
            value
                .as_array()
                .map_or_else(|| plain(value), |parts| parts.iter().map(plain).collect::<Vec<_>>().join(", "))
        };
        let lines: String =
            self.fields.iter().map(|(label, value)| format!("    {label:<24}{}\n", spelled(value))).collect();
        format!("{}\n\n{lines}", self.steps.join("\n"))
    }
}

/// To the digits that a float in a dialog keeps.
pub fn number(number: f64) -> Value {
    json!(format!("{number:.8e}").parse::<f64>().unwrap_or(number))
}

pub fn numbers(parts: &[f64]) -> Value {
    parts.iter().copied().map(number).collect()
}

/// The candidate whose size is nearest to `samples`, as a ratio. Of equals, the first.
pub fn nearest<T>(samples: f64, candidates: impl IntoIterator<Item = T>, size: impl Fn(&T) -> usize) -> Option<T> {
    let distance = |candidate: &T| (size(candidate) as f64 / samples).ln().abs();
    candidates.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
