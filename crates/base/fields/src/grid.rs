//! Rectangular grids of samples, and where they lie on the land.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Samples across (west to east) and down (north to south).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dims {
    pub columns: usize,
    pub rows: usize,
}

impl Dims {
    pub const fn new(columns: usize, rows: usize) -> Self {
        Self { columns, rows }
    }

    pub const fn square(side: usize) -> Self {
        Self::new(side, side)
    }

    pub const fn samples(self) -> usize {
        self.columns * self.rows
    }

    /// The number of samples along an axis: 0 for columns, 1 for rows.
    #[inline]
    pub fn along(self, axis: usize) -> usize {
        [self.columns, self.rows][axis]
    }

    pub fn longer_side(self) -> usize {
        self.columns.max(self.rows)
    }

    /// The number of gaps between samples each way.
    #[inline]
    pub fn cells(self) -> Vec2 {
        Vec2::new((self.columns - 1) as f32, (self.rows - 1) as f32)
    }

    /// The position of a sample, from 0 to 1 across the grid.
    #[inline]
    pub fn uv_of(self, column: usize, row: usize) -> Vec2 {
        Vec2::new(column as f32, row as f32) / self.cells()
    }

    /// The column and row nearest to `uv`, which runs from 0 to 1 across the grid.
    pub fn nearest(self, uv: Vec2) -> (usize, usize) {
        let sample = (uv.clamp(Vec2::ZERO, Vec2::ONE) * self.cells()).round();
        (sample.x as usize, sample.y as usize)
    }

    /// Halves the number of cells until neither side has more than `side` samples.
    pub fn at_most(self, side: usize) -> Self {
        if self.longer_side() <= side {
            return self;
        }
        Self::new(self.columns / 2 + 1, self.rows / 2 + 1).at_most(side)
    }
}

impl From<Dims> for [u32; 2] {
    fn from(dims: Dims) -> Self {
        [dims.columns as u32, dims.rows as u32]
    }
}

impl fmt::Display for Dims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.columns, self.rows)
    }
}

/// A grid's place on the land: centred on the origin, with samples on both edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub dims: Dims,
    pub size_meters: Vec2,
}

impl Hash for Lattice {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.dims, self.size_meters.to_array().map(f32::to_bits)).hash(state);
    }
}

impl Lattice {
    pub fn cell_meters(self) -> Vec2 {
        self.size_meters / self.dims.cells()
    }

    pub fn with_dims(self, dims: Dims) -> Self {
        Self { dims, ..self }
    }

    /// The x and z of the sample at `index`.
    pub fn position_meters(self, index: usize) -> Vec2 {
        let sample = Vec2::new((index % self.dims.columns) as f32, (index / self.dims.columns) as f32);
        sample * self.cell_meters() - self.size_meters / 2.0
    }
}

/// A rectangle of a grid's samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Window {
    pub first_column: usize,
    pub first_row: usize,
    pub dims: Dims,
}

impl Window {
    pub fn whole(dims: Dims) -> Self {
        Self { first_column: 0, first_row: 0, dims }
    }

    pub fn spanning(columns: Range<usize>, rows: Range<usize>) -> Self {
        Self { first_column: columns.start, first_row: rows.start, dims: Dims::new(columns.len(), rows.len()) }
    }

    /// This window counted from the corner of `outer`, which must contain it.
    pub fn within(self, outer: Self) -> Self {
        Self {
            first_column: self.first_column - outer.first_column,
            first_row: self.first_row - outer.first_row,
            ..self
        }
    }

    /// The window's first column and row.
    pub fn corner(self) -> Vec2 {
        Vec2::new(self.first_column as f32, self.first_row as f32)
    }

    /// The window's columns for axis 0, or its rows for axis 1.
    #[inline]
    pub fn along(self, axis: usize) -> Range<usize> {
        if axis == 0 { self.columns() } else { self.rows() }
    }

    /// The samples that two windows have in common, if there are any.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let [columns, rows] = [0, 1].map(|axis| {
            let span = self.along(axis);
            let other_span = other.along(axis);
            span.start.max(other_span.start)..span.end.min(other_span.end)
        });
        (!columns.is_empty() && !rows.is_empty()).then(|| Self::spanning(columns, rows))
    }

    #[inline]
    pub fn contains(self, column: usize, row: usize) -> bool {
        self.columns().contains(&column) && self.rows().contains(&row)
    }

    /// The smallest window that holds both.
    pub fn joined(self, other: Self) -> Self {
        let [columns, rows] = [0, 1].map(|axis| {
            self.along(axis).start.min(other.along(axis).start)..self.along(axis).end.max(other.along(axis).end)
        });
        Self::spanning(columns, rows)
    }

    #[inline]
    pub fn columns(self) -> Range<usize> {
        self.first_column..self.first_column + self.dims.columns
    }

    #[inline]
    pub fn rows(self) -> Range<usize> {
        self.first_row..self.first_row + self.dims.rows
    }

    /// The column and row of each sample, north row first.
    pub fn samples(self) -> impl Iterator<Item = (usize, usize)> {
        self.rows().flat_map(move |row| self.columns().map(move |column| (column, row)))
    }

    /// Where a sample of the whole grid comes in `samples`.
    pub fn index_of(self, column: usize, row: usize) -> usize {
        (row - self.first_row) * self.dims.columns + column - self.first_column
    }

    /// The window's part of each row that it covers in `values`, which has `columns` to a row.
    pub fn rows_of<T>(self, values: &[T], columns: usize) -> impl DoubleEndedIterator<Item = &[T]> {
        let rows = values.chunks(columns).skip(self.first_row).take(self.dims.rows);
        rows.map(move |row| &row[self.first_column..][..self.dims.columns])
    }
}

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

    /// Interpolates linearly at `uv`, which runs from 0 to 1 across the grid and is clamped to it.
    #[inline(always)]
    pub fn sample(&self, uv: Vec2) -> f32 {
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
        let (slope_x, bend_x) = slope_and_bend(column, self.dims.columns, cell_meters.x, |column| self.at(column, row));
        let (slope_z, bend_z) = slope_and_bend(row, self.dims.rows, cell_meters.y, |row| self.at(column, row));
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

/// The first and the negated second derivative of `height`, along an axis of `len` samples.
#[inline(always)]
fn slope_and_bend(at: usize, len: usize, cell_meters: f32, height: impl Fn(usize) -> f32) -> (f32, f32) {
    let before = at.saturating_sub(1);
    let after = (at + 1).min(len - 1);
    let bend = if after - before == 2 { 2.0 * height(at) - height(before) - height(after) } else { 0.0 };
    ((height(after) - height(before)) / ((after - before) as f32 * cell_meters), bend / (cell_meters * cell_meters))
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
