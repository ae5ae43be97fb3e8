//! Rectangular grids of samples.

use std::fmt;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Dims, Window};

/// One number a sample, north row first. At least two samples each way.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Grid {
    dims: Dims,
    values: Vec<f32>,
}

impl Clone for Grid {
    /// Copies on all threads, since the first touch of each new page costs more than the copy does.
    fn clone(&self) -> Self {
        self.map(|value| value)
    }
}

impl Grid {
    pub fn new(dims: Dims, values: Vec<f32>) -> Self {
        assert!(dims.columns >= 2 && dims.rows >= 2 && values.len() == dims.samples());
        Self { dims, values }
    }

    pub fn zeros(dims: Dims) -> Self {
        Self::new(dims, vec![0.0; dims.samples()])
    }

    /// Calls `sample(column, row)` on all threads.
    pub fn from_fn(dims: Dims, sample: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        Self::from_rows(dims, |row, values| {
            for (column, value) in values.iter_mut().enumerate() {
                *value = sample(column, row);
            }
        })
    }

    /// Calls `fill(row, values)` on all threads, with values of 0.
    pub fn from_rows(dims: Dims, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut grid = Self::zeros(dims);
        grid.par_rows_mut().for_each(|(row, values)| fill(row, values));
        grid
    }

    #[inline]
    pub fn dims(&self) -> Dims {
        self.dims
    }

    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The same values, on a grid that wraps or does not.
    pub fn wrapping(self, wraps: bool) -> Self {
        Self { dims: Dims { wraps, ..self.dims }, ..self }
    }

    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    pub fn rows_in(&self, window: Window) -> impl DoubleEndedIterator<Item = &[f32]> {
        window.rows_of(&self.values, self.dims.columns)
    }

    /// A copy of the samples in `window`.
    pub fn cropped(&self, window: Window) -> Self {
        Self::new(window.dims, self.rows_in(window).collect::<Vec<_>>().concat())
    }

    /// Combines the samples of `window` with those of `part`, which is of that size.
    pub fn merge_within(&mut self, window: Window, part: &Self, combine: impl Fn(f32, f32) -> f32) {
        for (row, others) in window.rows().zip(part.values.chunks(window.dims.columns)) {
            let values = &mut self.values[row * self.dims.columns..][window.columns()];
            for (value, &other) in values.iter_mut().zip(others) {
                *value = combine(*value, other);
            }
        }
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(self.values())
    }

    #[inline]
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.dims.columns..][..self.dims.columns]
    }

    pub fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = (usize, &mut [f32])> {
        // A small grid is done sooner than another thread can be woken.
        self.values.par_chunks_mut(self.dims.columns).enumerate().with_min_len((1 << 15) / self.dims.columns)
    }

    #[inline(always)]
    pub fn at(&self, column: usize, row: usize) -> f32 {
        self.values[row * self.dims.columns + column]
    }

    /// Interpolates linearly at `uv`, which runs from 0 to 1 across the grid. Past the edge it wraps or is clamped.
    #[inline(always)]
    pub fn sample(&self, uv: Vec2) -> f32 {
        let uv = if self.dims.wraps { uv - uv.floor() } else { uv };
        let position = uv.clamp(Vec2::ZERO, Vec2::ONE) * self.dims.cells();
        // A cast, because `floor` is a call into libm on plain x86-64.
        let corner = position.min(self.dims.cells() - 1.0).as_ivec2();
        let column = corner.x as usize;
        let row = corner.y as usize;
        let t = position - corner.as_vec2();
        let along = |row| self.at(column, row) * (1.0 - t.x) + self.at(column + 1, row) * t.x;
        along(row) * (1.0 - t.y) + along(row + 1) * t.y
    }

    /// The gradient of a grid of heights, as the rise for each metre east and south, and its curvature.
    /// `stack/surface.wgsl` has the GPU version.
    #[inline(always)]
    pub fn gradient_and_curvature(&self, column: usize, row: usize, cell_meters: Vec2) -> (Vec2, f32) {
        let (slope_x, bend_x) = slope_and_bend(self.dims, 0, column, cell_meters.x, |column| self.at(column, row));
        let (slope_z, bend_z) = slope_and_bend(self.dims, 1, row, cell_meters.y, |row| self.at(column, row));
        (Vec2::new(slope_x, slope_z), bend_x + bend_z)
    }

    /// The unit normal of a grid of heights, with y up.
    pub fn normal(&self, column: usize, row: usize, cell_meters: Vec2) -> Vec3 {
        let (gradient, _) = self.gradient_and_curvature(column, row, cell_meters);
        Vec3::new(-gradient.x, 1.0, -gradient.y).normalize_or(Vec3::Y)
    }

    pub fn map(&self, change: impl Fn(f32) -> f32 + Sync) -> Self {
        Self::new(self.dims, self.values.par_iter().with_min_len(1 << 14).map(|&value| change(value)).collect())
    }

    /// Like `map`, but changes the grid in place.
    pub fn mapped(mut self, change: impl Fn(f32) -> f32 + Sync) -> Self {
        self.par_rows_mut().for_each(|(_, values)| {
            for value in values {
                *value = change(*value);
            }
        });
        self
    }

    /// Replaces each value by `combine(value, other's value)`.
    pub fn merge(&mut self, other: &Self, combine: impl Fn(f32, f32) -> f32 + Sync) {
        assert_eq!(self.dims, other.dims);
        self.par_rows_mut().for_each(|(row, values)| {
            for (value, &other) in values.iter_mut().zip(other.row(row)) {
                *value = combine(*value, other);
            }
        });
    }

    /// The lowest and highest values.
    pub fn range(&self) -> (f32, f32) {
        const EMPTY: (f32, f32) = (f32::INFINITY, f32::NEG_INFINITY);
        let widen = |a: (f32, f32), b: (f32, f32)| (a.0.min(b.0), a.1.max(b.1));
        let (lowest, highest) = self.values.par_chunks(1 << 16).map(range_of).reduce(|| EMPTY, widen);
        // Processors differ on which of 0 and -0 is the lower. Adding 0 makes both 0.
        (lowest + 0.0, highest + 0.0)
    }

    pub fn sum(&self) -> f64 {
        self.values.iter().map(|&value| f64::from(value)).sum()
    }

    pub fn mean(&self) -> f64 {
        self.sum() / self.values.len() as f64
    }
}

/// The first and the negated second derivative of `height` along an axis.
#[inline(always)]
fn slope_and_bend(dims: Dims, axis: usize, at: usize, cell_meters: f32, height: impl Fn(usize) -> f32) -> (f32, f32) {
    let [before, after] = dims.beside(axis, at);
    let is_central = dims.wraps || after - before == 2;
    let bend = if is_central { 2.0 * height(at) - height(before) - height(after) } else { 0.0 };
    let cells = if is_central { 2.0 } else { 1.0 };
    ((height(after) - height(before)) / (cells * cell_meters), bend / (cell_meters * cell_meters))
}

/// The lowest and highest of some values. Sixteen of each are kept on the way, so that the loop is vectorised.
fn range_of(values: &[f32]) -> (f32, f32) {
    let mut lowest = [f32::INFINITY; 16];
    let mut highest = [f32::NEG_INFINITY; 16];
    let mut widen = |lane: usize, value: f32| {
        lowest[lane] = if value < lowest[lane] { value } else { lowest[lane] };
        highest[lane] = if value > highest[lane] { value } else { highest[lane] };
    };
    let (runs, rest) = values.as_chunks::<16>();
    for run in runs {
        for (lane, &value) in run.iter().enumerate() {
            widen(lane, value);
        }
    }
    for (lane, &value) in rest.iter().enumerate() {
        widen(lane, value);
    }
    (lowest.into_iter().fold(f32::INFINITY, f32::min), highest.into_iter().fold(f32::NEG_INFINITY, f32::max))
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({})", self.dims)
    }
}

/// Heights beyond this would overflow when erosion squares their differences.
pub const MAX_HEIGHT_METERS: f32 = 1e9;

/// Smoothstep: 0 up to 0 and 1 from 1, with no corner at either end.
#[inline]
pub fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
