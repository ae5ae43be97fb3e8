//! What a coarser survey would measure of some land.

use talweg_exact::ExactMath;
use talweg_fields::{Dims, Grid, Patch, Region};

/// The standard deviation of the patch of land that a coarse sample stands for, in coarse cells.
const FOOTPRINT_CELLS: f32 = 0.375;

/// A grid whose cells are `stride` times as wide, or as near to that as divides `dims` evenly.
pub fn coarser_dims(dims: Dims, stride: usize) -> Dims {
    let side = |samples: usize| (samples - 1) / stride.min(1 << (samples - 1).trailing_zeros()) + 1;
    Dims { columns: side(dims.columns), rows: side(dims.rows), ..dims }
}

/// What a survey with cells `stride` times as wide would measure.
pub fn coarsened(grid: &Grid, region: Region, stride: usize) -> Patch {
    let region = region.covered_on(coarser_dims(region.map, stride));
    Patch::new(region, footprint_means(grid, region.dims()))
}

/// The Gaussian mean of `grid` around each sample of the coarser `dims`. Past the edge, slopes carry on, so that a
/// plane stays that plane.
pub fn footprint_means(grid: &Grid, dims: Dims) -> Grid {
    if grid.dims().wraps {
        let with_margin = Dims::new(dims.columns + 2, dims.rows + 2);
        let means = footprint_means(&grid.unrolled(grid.dims().cells() / dims.cells()), with_margin);
        return means.rolled_up(grid.dims().resized(dims), 0);
    }
    let Dims { columns, rows, .. } = grid.dims();
    let across = Footprint::new(columns, dims.columns);
    let narrow = Grid::from_fn(Dims::new(dims.columns, rows), |x, y| across.mean(x, |column| grid.at(column, y)));
    let down = Footprint::new(rows, dims.rows);
    Grid::from_fn(dims, |x, y| down.mean(y, |row| narrow.at(x, row)))
}

/// The weights of the fine samples around a coarse one, along one axis.
struct Footprint {
    coarse_len: usize,
    stride: usize,
    weights: Vec<f32>,
    total: f32,
}

impl Footprint {
    fn new(fine_len: usize, coarse_len: usize) -> Self {
        let stride = (fine_len - 1) / (coarse_len - 1);
        let weight =
            |at: usize| (-0.5 * ((at as f32 / stride as f32 - 1.0) / FOOTPRINT_CELLS).exact_powi(2)).exact_exp();
        let weights: Vec<_> = (0..=2 * stride).map(weight).collect();
        Self { coarse_len, stride, total: weights.iter().sum(), weights }
    }

    /// The weighted mean around sample `coarse`. `value` gives the fine values by their index.
    fn mean(&self, coarse: usize, value: impl Fn(usize) -> f32) -> f32 {
        let middle = value(coarse * self.stride);
        if coarse == 0 || coarse == self.coarse_len - 1 {
            return middle;
        }
        let offsets =
            ((coarse - 1) * self.stride..).zip(&self.weights).map(|(fine, weight)| weight * (value(fine) - middle));
        middle + offsets.sum::<f32>() / self.total
    }
}
