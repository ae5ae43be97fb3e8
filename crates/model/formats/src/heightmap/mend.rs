//! Filling voids, and rounding off terraces.

use talweg_fields::{Dims, Grid};

const FILLING_SWEEPS: usize = 40;
/// The over-relaxation factor: each sweep moves a sample this many times as far as its neighbours' mean, which settles
/// a wide void several times as fast.
const OVER_RELAXATION: f32 = 1.6;
const SMOOTHING_SWEEPS: usize = 24;

fn mean_of_neighbours(grid: &Grid, column: usize, row: usize) -> f32 {
    let Dims { columns, rows, .. } = grid.dims();
    let across = grid.at(column.saturating_sub(1), row) + grid.at((column + 1).min(columns - 1), row);
    (across + grid.at(column, row.saturating_sub(1)) + grid.at(column, (row + 1).min(rows - 1))) / 4.0
}

/// Stretches a membrane over each NaN, so that a fill meets its rim and has no peak or pit of its own.
///
/// Relaxing alone would take a sweep for each sample of a void's area, so the fill starts from a coarser grid's fill.
pub fn fill_voids(grid: &mut Grid) {
    let dims = grid.dims();
    let voids: Vec<u32> =
        (0..).zip(grid.values()).filter(|(_, value)| value.is_nan()).map(|(index, _)| index).collect();
    if voids.is_empty() {
        return;
    }
    let mean_of_valid = |columns: std::ops::Range<usize>, rows: std::ops::Range<usize>| {
        let values = rows.flat_map(|row| &grid.row(row)[columns.clone()]).filter(|value| !value.is_nan());
        let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        sum / count
    };
    let halved = Dims::new(dims.columns / 2 + 1, dims.rows / 2 + 1);
    let guess = if halved == dims {
        Grid::from_fn(dims, |_, _| mean_of_valid(0..dims.columns, 0..dims.rows))
    } else {
        let around = |at: usize, coarse_len: usize, len: usize| {
            let middle = at * (len - 1) / (coarse_len - 1);
            middle.saturating_sub(1)..(middle + 2).min(len)
        };
        let mut coarse = Grid::from_fn(halved, |column, row| {
            mean_of_valid(around(column, halved.columns, dims.columns), around(row, halved.rows, dims.rows))
        });
        fill_voids(&mut coarse);
        coarse.resample_linear(dims)
    };
    grid.merge(&guess, |value, guess| if value.is_nan() { guess } else { value });
    for _ in 0..FILLING_SWEEPS {
        for index in voids.iter().map(|&index| index as usize) {
            let mean = mean_of_neighbours(grid, index % dims.columns, index / dims.columns);
            let value = &mut grid.values_mut()[index];
            *value += OVER_RELAXATION * (mean - *value);
        }
    }
}

pub fn warning(void_count: usize, count: usize) -> String {
    format!("{void_count} of its {count} samples are voids, and have been filled smoothly")
}

/// A smooth surface that still rounds to `levels`. A plain blur would blunt the ridges as well.
pub fn without_terraces(levels: &Grid) -> Grid {
    let mut smooth = levels.clone();
    for _ in 0..SMOOTHING_SWEEPS {
        smooth = Grid::from_fn(levels.dims(), |column, row| {
            let level = levels.at(column, row);
            let relaxed = 0.2 * smooth.at(column, row) + 0.8 * mean_of_neighbours(&smooth, column, row);
            relaxed.clamp(level - 0.5, level + 0.5)
        });
    }
    smooth
}
