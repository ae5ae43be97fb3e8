//! The values of `@gradient` and `@curve` parameters.
//!
//! `gradient_at` and `curve_at` in the shader prelude are the GPU versions.

use glam::{Vec2, Vec3};

use crate::field_type::{FieldType, Shape};
use crate::{Srgb, Value};

pub const MAX_STOPS: usize = 16;

/// Positions from 0 to 1, in order, with their colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient(pub Vec<(f32, Srgb)>);

/// Points whose x runs from 0 to 1, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(pub Vec<Vec2>);

fn in_order<T>(mut stops: Vec<T>, position: fn(&T) -> f32) -> Result<Vec<T>, String> {
    stops.sort_by(|a, b| position(a).total_cmp(&position(b)));
    match stops.iter().map(position).find(|position| !(0.0..=1.0).contains(position)) {
        Some(stray) => Err(format!("a stop lies from 0 to 1, and not at {stray}")),
        None if (1..=MAX_STOPS).contains(&stops.len()) => Ok(stops),
        None => Err(format!("expected 1 to {MAX_STOPS} stops, found {}", stops.len())),
    }
}

/// The indices of the stops on either side of a position.
struct Span {
    before: usize,
    after: usize,
    /// How far the position is from `before` to `after`, from 0 to 1.
    share: f32,
}

fn span_at(positions: &[f32], x: f32) -> Span {
    let after = positions.partition_point(|&position| position <= x).min(positions.len() - 1);
    let before = after.saturating_sub(1);
    let share = ((x - positions[before]) / (positions[after] - positions[before]).max(1e-20)).clamp(0.0, 1.0);
    Span { before, after, share }
}

impl Gradient {
    /// The linear colour at `x`. Stops are blended in linear light.
    pub fn linear_at(&self, x: f32) -> Vec3 {
        let Span { before, after, share } = span_at(&self.0.iter().map(|stop| stop.0).collect::<Vec<_>>(), x);
        self.0[before].1.linear().lerp(self.0[after].1.linear(), share)
    }
}

impl Curve {
    /// The slope at a point: the harmonic mean of its two chords' slopes, which keeps the curve from overshooting.
    pub fn slope(&self, index: usize) -> f32 {
        let chord = |first: usize| {
            let step = self.0.get(first.checked_add(1)?)? - self.0[first];
            Some(step.y / step.x.max(1e-6))
        };
        match (chord(index.wrapping_sub(1)), chord(index)) {
            (Some(a), Some(b)) if a * b > 0.0 => 2.0 / (1.0 / a + 1.0 / b),
            (Some(only), None) | (None, Some(only)) => only,
            _ => 0.0,
        }
    }

    pub fn at(&self, x: f32) -> f32 {
        let Span { before, after, share: t } = span_at(&self.0.iter().map(|point| point.x).collect::<Vec<_>>(), x);
        let step = self.0[after] - self.0[before];
        let early = self.slope(before) * step.x - step.y;
        let late = self.slope(after) * step.x - step.y;
        self.0[before].y + t * step.y + t * (1.0 - t) * ((1.0 - t) * early - t * late)
    }
}

impl FieldType for Gradient {
    fn shape() -> Shape {
        Shape::Gradient
    }

    fn to_value(&self) -> Value {
        Value::list_of(self.0.iter().map(|(position, colour)| Value::list_of([position.to_value(), colour.to_value()])))
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        let stop = |item: &Value| match item.list().as_deref() {
            Ok([position, colour]) => Ok((f32::from_value(position)?, Srgb::from_value(colour)?)),
            _ => Err(format!("expected a stop such as (0.5, \"#85d534\"), found {item}")),
        };
        in_order(value.items(stop)?, |stop| stop.0).map(Self)
    }
}

impl FieldType for Curve {
    fn shape() -> Shape {
        Shape::Curve
    }

    fn to_value(&self) -> Value {
        Value::list_of(self.0.iter().map(Vec2::to_value))
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        in_order(value.items(Vec2::from_value)?, |point| point.x).map(Self)
    }
}
