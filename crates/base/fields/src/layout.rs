//! The shape of a grid, its place on the land, and rectangles of its samples.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Samples across (west to east) and down (north to south).
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Dims {
    pub columns: usize,
    pub rows: usize,
    /// Whether opposite edges are one line, so that the last column and row repeat the first. Comparisons ignore it.
    pub wraps: bool,
}

impl PartialEq for Dims {
    fn eq(&self, other: &Self) -> bool {
        self.columns == other.columns && self.rows == other.rows
    }
}

impl Eq for Dims {}

impl Hash for Dims {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.columns, self.rows).hash(state);
    }
}

impl Dims {
    pub const fn new(columns: usize, rows: usize) -> Self {
        Self { columns, rows, wraps: false }
    }

    /// Another grid over the same land, which wraps if this one does.
    pub const fn resized(self, dims: Self) -> Self {
        Self { wraps: self.wraps, ..dims }
    }

    /// The samples before and after one along an axis. At an edge that does not wrap, a sample stands in for its own neighbour.
    #[inline(always)]
    pub fn beside(self, axis: usize, at: usize) -> [usize; 2] {
        let last = self.along(axis) - 1;
        if self.wraps && (at == 0 || at == last) { [last - 1, 1] } else { [at.saturating_sub(1), last.min(at + 1)] }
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
        Self { columns: self.columns / 2 + 1, rows: self.rows / 2 + 1, ..self }.at_most(side)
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
        (self.dims, self.dims.wraps, self.size_meters.to_array().map(f32::to_bits)).hash(state);
    }
}

impl Lattice {
    pub fn cell_meters(self) -> Vec2 {
        self.size_meters / self.dims.cells()
    }

    pub fn with_dims(self, dims: Dims) -> Self {
        Self { dims: self.dims.resized(dims), ..self }
    }

    /// The shifts from the map to itself and, if it wraps, to the eight copies around it.
    pub fn laps_meters(self) -> impl Iterator<Item = Vec2> {
        let laps = [0.0, -1.0, 1.0].into_iter().flat_map(|south| [0.0, -1.0, 1.0].map(|east| Vec2::new(east, south)));
        laps.take(if self.dims.wraps { 9 } else { 1 }).map(move |laps| laps * self.size_meters)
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
