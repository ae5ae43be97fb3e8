//! Blurring a grid, and measuring its spread.

use glam::Vec2;
use talweg_exact::ExactMath;
use talweg_fields::Grid;

/// Blurs by 1-2-1 both ways. Each pass adds half a cell squared to the blur's variance. Past an edge that does
/// not wrap, the grid is level.
pub fn blurred(mut grid: Grid, passes: usize) -> Grid {
    if grid.dims().wraps {
        return grid.across_edges(Vec2::splat(passes as f32), |grid| blurred(grid, passes));
    }
    let columns = grid.dims().columns;
    for _ in 0..passes {
        grid.change_in_bands(|old, values| {
            let mut down = vec![0.0; columns + 2];
            for (row, target) in (old.first_row..).zip(values.chunks_mut(columns)) {
                let [north, here, south] = old.around(row);
                for (sum, ((north, here), south)) in down[1..].iter_mut().zip(north.iter().zip(here).zip(south)) {
                    *sum = north + 2.0 * here + south;
                }
                down[0] = down[1];
                down[columns + 1] = down[columns];
                for (value, three) in target.iter_mut().zip(down.windows(3)) {
                    *value = (three[0] + 2.0 * three[1] + three[2]) / 16.0;
                }
            }
        });
    }
    grid
}

/// The standard deviation of the grid's values.
pub fn spread(grid: &Grid) -> f32 {
    let mean = grid.mean() as f32;
    grid.map(|value| (value - mean).exact_powi(2)).mean().sqrt() as f32
}
