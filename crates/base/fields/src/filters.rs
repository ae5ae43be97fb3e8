//! Filters that look far beyond a sample. Lengths are in metres, so each gives the same shape on any grid.

use glam::{IVec2, Vec2};
use rayon::prelude::*;
use talweg_exact::ExactMath;

use crate::{Dims, Grid};

/// Three boxes in a row are within 3% of a Gaussian.
const BOX_PASSES: usize = 3;
/// Discs up to this many cells in radius are searched whole.
const SMALL_DISC_CELLS: f32 = 3.0;
/// The points of the ring by which a disc is widened. The polygon falls short of the circle by under 1%.
const RING_POINTS: usize = 24;

impl Grid {
    fn transposed(&self) -> Self {
        Self::from_fn(Dims::new(self.dims().rows, self.dims().columns), |x, y| self.at(y, x))
    }

    /// Filters each row, and then each column. `filter` also takes the axis, 0 for x.
    fn separably(&self, filter: impl Fn(&mut [f32], usize) + Sync) -> Self {
        let mut grid = self.clone();
        for axis in 0..2 {
            grid.par_rows_mut().for_each(|(_, line)| filter(line, axis));
            grid = grid.transposed();
        }
        grid
    }

    /// A Gaussian blur with this standard deviation. Past the edge the grid is level.
    pub fn gaussian_blurred(&self, sigma_meters: f32, cell_meters: Vec2) -> Self {
        if self.dims().wraps {
            let blur = |grid: Self| grid.gaussian_blurred(sigma_meters, cell_meters);
            return self.across_edges(3.5 * sigma_meters / cell_meters + 3.0, blur);
        }
        self.separably(|line, axis| {
            let variance = f64::from(sigma_meters / cell_meters[axis]).exact_powi(2) / BOX_PASSES as f64;
            for _ in 0..BOX_PASSES {
                box_blur(line, variance);
            }
        })
    }

    /// The highest value within a radius.
    pub fn grown(&self, radius_meters: f32, cell_meters: Vec2) -> Self {
        if self.dims().wraps {
            let reach_cells = (1.1 * radius_meters / cell_meters + 3.0).min(self.dims().cells() / 2.0);
            return self.across_edges(reach_cells, |grid| grid.grown(radius_meters, cell_meters));
        }
        let radius_meters = radius_meters.min((self.dims().cells() * cell_meters).length() * 1.1);
        let mut done_meters = radius_meters.min(SMALL_DISC_CELLS * cell_meters.min_element());
        let span = -(SMALL_DISC_CELLS as i32)..=SMALL_DISC_CELLS as i32;
        let square = span.clone().flat_map(|y| span.clone().map(move |x| IVec2::new(x, y)));
        let disc = square.filter(|offset| (offset.as_vec2() * cell_meters).length() <= done_meters * 1.0001);
        let mut grid = self.highest_at(disc.collect());
        // A disc with copies of itself around its rim is a wider disc.
        while done_meters < radius_meters {
            let step_meters = done_meters.min(radius_meters - done_meters);
            let point = |index| {
                talweg_exact::direction(index as f32 * std::f32::consts::TAU / RING_POINTS as f32) * step_meters
            };
            let ring = (0..RING_POINTS).map(|index| (point(index) / cell_meters).round().as_ivec2());
            grid = grid.highest_at(ring.collect());
            done_meters = if step_meters < done_meters { radius_meters } else { 2.0 * done_meters };
        }
        grid
    }

    /// The lowest value within a radius.
    pub fn shrunk(&self, radius_meters: f32, cell_meters: Vec2) -> Self {
        self.map(|value| -value).grown(radius_meters, cell_meters).mapped(|value| -value)
    }

    fn highest_at(&self, mut offsets: Vec<IVec2>) -> Self {
        let Dims { columns, rows, .. } = self.dims();
        let mut highest = self.clone();
        offsets.dedup();
        highest.par_rows_mut().for_each(|(row, values)| {
            for offset in &offsets {
                let other = self.row(row.saturating_add_signed(offset.y as isize).min(rows - 1));
                let shift = (offset.x.unsigned_abs() as usize).min(columns - 1);
                let (shifted, other) =
                    if offset.x < 0 { (&mut values[shift..], other) } else { (&mut *values, &other[shift..]) };
                for (value, &other) in shifted.iter_mut().zip(other) {
                    *value = if other > *value { other } else { *value };
                }
            }
        });
        highest
    }

    /// The exact distance in metres to the nearest sample that `is_target` accepts, or the grid's diagonal if none is.
    pub fn distances_to(&self, is_target: impl Fn(f32) -> bool + Sync, cell_meters: Vec2) -> Self {
        let farthest = (self.dims().cells() * cell_meters).length_squared();
        self.map(|value| if is_target(value) { 0.0 } else { farthest }).nearest_distances(cell_meters)
    }

    /// Takes each sample for a point that lies off the grid's plane by the root of its value. Returns the distance from
    /// each sample in the plane to the nearest such point.
    pub fn nearest_distances(self, cell_meters: Vec2) -> Self {
        let spread = |squares: Self| squares.separably(|line, axis| lowest_parabolas(line, cell_meters[axis].into()));
        let lowest =
            if self.dims().wraps { self.across_edges(self.dims().cells() / 2.0, spread) } else { spread(self) };
        lowest.mapped(f32::sqrt)
    }

    /// The highest surface under this one that is nowhere steeper than `slope`, by fast sweeping (Zhao 2005).
    pub fn slope_limited(mut self, slope: f32, cell_meters: Vec2) -> Self {
        let Dims { columns, rows, .. } = self.dims();
        let rise = slope * cell_meters;
        if self.dims().wraps {
            return self.across_edges(self.dims().cells() / 2.0, |grid| grid.slope_limited(slope, cell_meters));
        }
        let weights = rise * rise / rise.length_squared().max(1e-30);
        let values = self.values_mut();
        for (is_westward, is_northward) in [(false, false), (true, true), (true, false), (false, true)] {
            for row in (0..rows).map(|row| if is_northward { rows - 1 - row } else { row }) {
                for column in (0..columns).map(|column| if is_westward { columns - 1 - column } else { column }) {
                    let at = |column: usize, row: usize| values[row * columns + column];
                    let across = at(column.saturating_sub(1), row).min(at((column + 1).min(columns - 1), row));
                    let down = at(column, row.saturating_sub(1)).min(at(column, (row + 1).min(rows - 1)));
                    let mut limit = (across + rise.x).min(down + rise.y);
                    if limit > across.max(down) {
                        let room = (rise.length_squared() - (across - down).exact_powi(2)).max(0.0);
                        limit = across + weights.x * (down - across) + (weights.x * weights.y * room).sqrt();
                    }
                    values[row * columns + column] = at(column, row).min(limit);
                }
            }
        }
        self
    }
}

/// A box whose two end taps are weighted, so that it has any variance exactly (Gwosdek and others, 2011).
fn box_blur(line: &mut [f32], variance: f64) {
    let reach = (((12.0 * variance + 1.0).sqrt() - 1.0) / 2.0).floor();
    let end_weight = (2.0 * reach + 1.0) * (reach * (reach + 1.0) - 3.0 * variance)
        / (6.0 * (variance - (reach + 1.0).exact_powi(2)));
    let mut sums = vec![0.0; line.len() + 1];
    for (at, &value) in line.iter().enumerate() {
        sums[at + 1] = sums[at] + f64::from(value);
    }
    let len = line.len() as f64;
    let first = f64::from(line[0]);
    let last = f64::from(line[line.len() - 1]);
    let sum_before = |at: f64| sums[at.clamp(0.0, len) as usize] + at.min(0.0) * first + (at - len).max(0.0) * last;
    for (at, value) in line.iter_mut().enumerate() {
        let sum = |reach: f64| sum_before(at as f64 + reach + 1.0) - sum_before(at as f64 - reach);
        *value =
            ((sum(reach) + end_weight * (sum(reach + 1.0) - sum(reach))) / (2.0 * (reach + end_weight) + 1.0)) as f32;
    }
}

/// One parabola of a lower envelope.
struct Parabola {
    place: f64,
    value: f64,
    /// The place from which this parabola is the lowest.
    start: f64,
}

/// Replaces each value by the least of any other plus its distance squared (Felzenszwalb and Huttenlocher, 2012).
fn lowest_parabolas(line: &mut [f32], cell_meters: f64) {
    let mut lowest: Vec<Parabola> = Vec::new();
    for (at, &value) in line.iter().enumerate() {
        let place = at as f64 * cell_meters;
        let value = f64::from(value);
        let crossing =
            |other: &Parabola| (place + other.place) / 2.0 + (value - other.value) / (2.0 * (place - other.place));
        while lowest.pop_if(|last| crossing(last) <= last.start).is_some() {}
        let start = lowest.last().map_or(f64::MIN, crossing);
        lowest.push(Parabola { place, value, start });
    }
    let mut current = 0;
    for (at, value) in line.iter_mut().enumerate() {
        let place = at as f64 * cell_meters;
        current += lowest[current + 1..].iter().take_while(|next| next.start <= place).count();
        *value = (lowest[current].value + (place - lowest[current].place).exact_powi(2)) as f32;
    }
}
