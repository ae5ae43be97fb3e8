//! Brush strokes. They are kept in metres, and so give the same shape on any grid.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use glam::Vec2;
use talweg_core::Bits;
use talweg_fields::{Dims, Domain, Grid, Window};

use crate::field_type::{FieldType, Shape};
use crate::tip::{DabOverlap, Tip};
use crate::{List, Outline, Value, choice};

choice!(Brush { Raise as "raise", Lower as "lower", Smooth as "smooth", Flatten as "flatten", Paint as "paint", Erase as "erase" });

/// The distance from one dab of a stroke to the next, in radii.
const DAB_SPACING: f32 = 0.25;
const MAX_DABS: f32 = 100_000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub brush: Brush,
    pub radius_meters: f32,
    /// The metres of one dab for `Raise` and `Lower`, the level for `Flatten`, and otherwise a strength from 0 to 1.
    pub amount: f32,
    /// The path's points, with x and z as shaders see them, pan included. Never empty.
    pub path_meters: Vec<Vec2>,
    pub tip: Tip,
}

/// A list of strokes, kept in the shared form that scenes and their history hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strokes(List);

impl Hash for Stroke {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { brush, radius_meters, amount, path_meters, tip } = self;
        (brush, tip, Bits([*radius_meters, *amount]), bytemuck::cast_slice::<_, u32>(path_meters)).hash(state);
    }
}

impl Strokes {
    pub fn iter(&self) -> impl Iterator<Item = Stroke> {
        self.0.iter().filter_map(|stroke| Stroke::from_value(stroke).ok())
    }
}

impl FieldType for Strokes {
    fn shape() -> Shape {
        Shape::Strokes
    }

    fn to_value(&self) -> Value {
        Value::List(self.0.clone())
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        value.list().map(Self)
    }
}

impl Brush {
    pub fn is_for_masks(self) -> bool {
        matches!(self, Self::Paint | Self::Erase)
    }
}

impl Stroke {
    /// Whether only a finer grid than this one could show it.
    pub fn is_finer_than(&self, lattice: talweg_fields::Lattice) -> bool {
        self.radius_meters < 2.0 * lattice.cell_meters().max_element()
    }

    pub fn to_value(&self) -> Value {
        let path = Value::from_floats(bytemuck::cast_slice(&self.path_meters));
        let parts = [self.brush.to_value(), self.radius_meters.to_value(), self.amount.to_value(), path];
        Value::List(parts.into_iter().chain(self.tip.to_values()).collect())
    }

    pub fn from_value(value: &Value) -> Result<Self, String> {
        let parts = value.list().unwrap_or_default();
        let [brush, radius, amount, Value::Vector(path), tip @ ..] = &*parts else {
            return Err(
                "a stroke is (brush, radius, amount, (x, z, ...)), such as (\"raise\", 40, 2, (0, 0))".to_owned()
            );
        };
        let (pairs, odd) = path.as_chunks::<2>();
        let stroke = Self {
            brush: Brush::from_value(brush)?,
            radius_meters: f32::from_value(radius)?,
            amount: f32::from_value(amount)?,
            path_meters: pairs.iter().map(|pair| glam::DVec2::from(*pair).as_vec2()).collect(),
            tip: Tip::from_values(tip)?,
        };
        let length_meters: f32 = stroke.path_meters.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        if pairs.is_empty() || !odd.is_empty() || !path.iter().all(|number| number.abs() <= 1e9) {
            Err("a stroke's path is pairs of x and z, within 1e9 m".to_owned())
        } else if !(1e-6..=1e7).contains(&stroke.radius_meters) || stroke.amount.abs() > 1e6 {
            Err("a stroke's radius is above 0 and at most 1e7, and its amount within 1e6".to_owned())
        } else if length_meters > MAX_DABS * DAB_SPACING * stroke.radius_meters {
            Err(format!("a stroke's length is limited to {} times its radius", MAX_DABS * DAB_SPACING))
        } else {
            Ok(stroke)
        }
    }

    pub fn outline(&self) -> Outline {
        Outline::line(self.path_meters.clone(), self.radius_meters)
    }

    /// The centres of the dabs, evenly spaced along the path so that the speed of the hand does not matter.
    fn dabs(&self) -> Vec<Vec2> {
        let spacing = f64::from(DAB_SPACING * self.radius_meters);
        let mut dabs = vec![self.path_meters[0]];
        let mut next = spacing;
        for pair in self.path_meters.windows(2) {
            let length = f64::from(pair[0].distance(pair[1]));
            while next <= length {
                dabs.push(pair[0].lerp(pair[1], (next / length) as f32));
                next += spacing;
            }
            next -= length;
        }
        dabs
    }

    /// How far from a sample `strokes` read other values. Smoothing twice reaches further than once, but ever more
    /// faintly, so the sum is capped.
    pub fn reach_meters_of(strokes: &[Self]) -> f32 {
        let reaches = strokes.iter().map(Self::reach_meters);
        reaches.clone().sum::<f32>().min(3.0 * reaches.fold(0.0, f32::max))
    }

    fn reach_meters(&self) -> f32 {
        if self.brush == Brush::Smooth { self.radius_meters / 3.0 } else { 0.0 }
    }

    /// Applies the stroke to a grid of heights or to a mask.
    pub fn apply(&self, values: &mut Grid, domain: &Domain) {
        let dabs = self.dabs();
        let Some(window) = domain.window_around(&dabs, self.radius_meters) else { return };
        let weights = self.weights(&dabs, window, domain);
        let window = window.within(domain.window);
        let reach = (self.reach_meters() / domain.cell_meters()).round().max(Vec2::ONE);
        let blurred = if self.brush == Brush::Smooth { box_means(values, window, reach) } else { Vec::new() };
        let columns = values.dims().columns;
        let strength = self.amount.clamp(0.0, 1.0);
        for (at, ((column, row), weight)) in window.samples().zip(weights).enumerate() {
            let value = &mut values.values_mut()[row * columns + column];
            let toward = |goal: f32, share: f32| *value * (1.0 - share) + goal * share;
            *value = match self.brush {
                Brush::Raise => *value + self.amount * weight,
                Brush::Lower => *value - self.amount * weight,
                Brush::Smooth => toward(blurred[at], strength * weight),
                Brush::Flatten => toward(self.amount, weight),
                Brush::Paint => toward(1.0, strength * weight),
                Brush::Erase => toward(0.0, strength * weight),
            };
        }
    }

    /// The stroke's weight at each sample of `whole`. Dabs that raise or lower add up. The other brushes blend toward a
    /// goal, and the nearest dab decides how far.
    fn weights(&self, dabs: &[Vec2], whole: Window, domain: &Domain) -> Vec<f32> {
        let mut weights = vec![0.0_f32; whole.dims.samples()];
        let overlap = match self.brush {
            Brush::Raise | Brush::Lower => DabOverlap::Sum,
            Brush::Smooth | Brush::Flatten | Brush::Paint | Brush::Erase => DabOverlap::Max,
        };
        let corner = domain.corner_meters();
        let cell = domain.cell_meters();
        for &dab in dabs {
            let Some(window) = domain.window_around(&[dab], self.radius_meters) else { continue };
            for (column, row) in window.samples() {
                let offset = (Vec2::new(column as f32, row as f32) * cell - (dab - corner)) / self.radius_meters;
                let weight = &mut weights[whole.index_of(column, row)];
                let dab_weight = self.tip.weight_at(offset, overlap);
                *weight = match overlap {
                    DabOverlap::Sum => *weight + dab_weight,
                    DabOverlap::Max => weight.max(dab_weight),
                };
            }
        }
        for ((column, row), weight) in whole.samples().zip(&mut weights).filter(|(_, weight)| **weight > 0.0) {
            *weight *=
                self.tip.roughness_at((corner + Vec2::new(column as f32, row as f32) * cell) / self.radius_meters);
        }
        weights
    }
}

/// The mean within `reach` samples of each sample of `window`. Near an edge the box shrinks on both sides, so that a
/// plane stays that plane.
fn box_means(values: &Grid, window: Window, reach: Vec2) -> Vec<f32> {
    let Dims { columns, rows, .. } = values.dims();
    let widened = |range: Range<usize>, reach: f32, len: usize| {
        range.start.saturating_sub(reach as usize)..range.end.saturating_add(reach as usize).min(len)
    };
    let xs = widened(window.columns(), reach.x, columns);
    let ys = widened(window.rows(), reach.y, rows);
    let along_row =
        |row| line_means(values.row(row)[xs.clone()].iter().copied(), xs.start, columns, reach.x, window.columns());
    let across: Vec<Vec<f32>> = ys.clone().map(along_row).collect();
    let down_column =
        |column: usize| line_means(across.iter().map(|row| row[column]), ys.start, rows, reach.y, window.rows());
    let down: Vec<_> = (0..window.dims.columns).map(down_column).collect();
    window.samples().map(|(column, row)| down[column - window.first_column][row - window.first_row]).collect()
}

/// The box means at the indices `wanted` of a row or column of `len` samples. `values` starts at index `first`.
fn line_means(
    values: impl Iterator<Item = f32>,
    first: usize,
    len: usize,
    reach: f32,
    wanted: Range<usize>,
) -> Vec<f32> {
    let mut sum = 0.0_f64;
    let mut prefix_sums = vec![sum];
    for value in values {
        sum += f64::from(value);
        prefix_sums.push(sum);
    }
    let mean = |at: usize| {
        let reach = (reach as usize).min(at).min(len - 1 - at);
        ((prefix_sums[at + reach + 1 - first] - prefix_sums[at - reach - first]) / (2 * reach + 1) as f64) as f32
    };
    wanted.map(mean).collect()
}
