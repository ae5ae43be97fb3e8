//! Blurring a grid.

use rayon::prelude::*;
use talweg_fields::Grid;

/// Each pass of 1-2-1 both ways adds half a cell squared to the blur's variance. Past the edge the grid is level.
pub fn blurred(grid: &Grid, passes: usize) -> Grid {
    let (columns, last_row) = (grid.dims().columns, grid.dims().rows - 1);
    let (mut current, mut next) = (grid.clone(), Grid::zeros(grid.dims()));
    for _ in 0..passes {
        next.par_rows_mut().for_each_init(
            || vec![0.0; columns + 2],
            |down, (row, target)| {
                let [north, here, south] =
                    [row.saturating_sub(1), row, last_row.min(row + 1)].map(|row| current.row(row));
                for (sum, ((north, here), south)) in down[1..].iter_mut().zip(north.iter().zip(here).zip(south)) {
                    *sum = north + 2.0 * here + south;
                }
                (down[0], down[columns + 1]) = (down[1], down[columns]);
                for (value, three) in target.iter_mut().zip(down.windows(3)) {
                    *value = (three[0] + 2.0 * three[1] + three[2]) / 16.0;
                }
            },
        );
        std::mem::swap(&mut current, &mut next);
    }
    current
}
