//! Grids whose opposite edges are one line: working across that line, and making edges meet that do not.

use glam::Vec2;

use crate::{Dims, Domain, Grid, Window, ease};

/// The share of the map, along its east and south, over which `Domain::cross_faded` fades.
const FADING_SHARE: f32 = 0.25;
/// A misfit between two edges dies away over this many times the blur that tells it from finer misfits.
const DEPTH_IN_SIGMAS: f32 = 4.0;

impl Grid {
    /// A grid that does not wrap, with a margin of what lies beyond each edge of this one. The margin is at most one lap.
    pub fn unrolled(&self, margin_cells: Vec2) -> Self {
        let Dims { columns, rows, .. } = self.dims();
        let margin = margin_cells.ceil().min(self.dims().cells()).as_usizevec2();
        Self::from_fn(Dims::new(columns + 2 * margin.x, rows + 2 * margin.y), |x, y| {
            self.at((x + columns - 1 - margin.x) % (columns - 1), (y + rows - 1 - margin.y) % (rows - 1))
        })
    }

    /// Undoes `unrolled`. Over `fade_cells`, the first columns and rows fade in from their copies in the far margin.
    pub fn rolled_up(&self, dims: Dims, fade_cells: usize) -> Self {
        let margins = [0, 1].map(|axis| (self.dims().along(axis) - dims.along(axis)) / 2);
        let faded = |axis: usize, at: usize, value: &dyn Fn(usize) -> f32| {
            let cells = dims.along(axis) - 1;
            let index = margins[axis] + at % cells;
            let fade_cells = fade_cells.min(margins[axis]);
            if at % cells >= fade_cells {
                return value(index);
            }
            let beyond = value(index + cells);
            beyond + (value(index) - beyond) * ease((at % cells) as f32 / fade_cells as f32)
        };
        Self::from_fn(dims, |x, y| faded(1, y, &|row| faded(0, x, &|column| self.at(column, row))))
    }

    /// Runs a filter that knows nothing of wrapping, and looks no further than `reach_cells`.
    pub fn across_edges(&self, reach_cells: Vec2, filter: impl FnOnce(Self) -> Self) -> Self {
        filter(self.unrolled(reach_cells)).rolled_up(self.dims(), 0)
    }

    /// Whether the last column and row have the values of the first.
    pub fn edges_meet(&self) -> bool {
        let Dims { columns, rows, .. } = self.dims();
        self.row(0) == self.row(rows - 1) && (0..rows).all(|row| self.at(0, row) == self.at(columns - 1, row))
    }

    /// Gives the last column and row the values of the first, if the grid wraps.
    pub fn repeat_first_edges(&mut self) {
        let Dims { columns, rows, wraps } = self.dims();
        if wraps {
            for values in self.values_mut().chunks_mut(columns) {
                values[columns - 1] = values[0];
            }
            self.values_mut().copy_within(..columns, (rows - 1) * columns);
        }
    }

    /// What must be added to the grid for its opposite edges to meet, and with `matches_slopes`, to leave no crease.
    ///
    /// Each scale of the misfit dies away over a distance of its own size, and none beyond `depth_cells`. So the change
    /// has the grain of land, and no streaks.
    pub fn edge_correction(&self, depth_cells: Vec2, matches_slopes: bool) -> Self {
        let mut correction = Self::zeros(self.dims()).wrapping(false);
        for axis in 0..2 {
            let value = |inward: usize, along: usize| {
                let (column, row) = if axis == 0 { (inward, along) } else { (along, inward) };
                self.at(column, row) + correction.at(column, row)
            };
            let last = self.dims().along(axis) - 1;
            let slope = |[edge, next, third]: [usize; 3], along: usize| {
                2.0 * value(next, along) - 1.5 * value(edge, along) - 0.5 * value(third, along)
            };
            let misfit = |along: usize| {
                let has_slopes = matches_slopes && last >= 4;
                let crease =
                    if has_slopes { slope([0, 1, 2], along) + slope([last, last - 1, last - 2], along) } else { 0.0 };
                Vec2::new(value(last, along) - value(0, along), crease)
            };
            let misfits: Vec<_> = (0..self.dims().along(1 - axis)).map(misfit).collect();
            // The second pair of edges has been made to wrap by the first correction, and must stay so.
            for (depth, band) in bands(&misfits, depth_cells[axis].min(last as f32 / 2.0), axis == 1) {
                correction.spread_inward(axis, depth, &band);
            }
        }
        correction
    }

    /// Adds half of each step and crease to either side of the edge, dying away by Hermite's curves.
    fn spread_inward(&mut self, axis: usize, depth_cells: f32, misfits: &[Vec2]) {
        let dims = self.dims();
        let strides = [1, dims.columns];
        for inward in 0..depth_cells.ceil() as usize {
            let share = inward as f32 / depth_cells;
            let weights = Vec2::new(1.0 - ease(share), inward as f32 * (1.0 - share) * (1.0 - share)) / 2.0;
            for (along, misfit) in misfits.iter().enumerate() {
                let parts = *misfit * weights;
                let start = along * strides[1 - axis];
                self.values_mut()[start + inward * strides[axis]] += parts.x - parts.y;
                self.values_mut()[start + (dims.along(axis) - 1 - inward) * strides[axis]] -= parts.x + parts.y;
            }
        }
    }

    /// The grid with its edges made to meet within `depth_cells` of them, and no value past its own least or greatest.
    pub fn with_edges_joined(mut self, depth_cells: Vec2) -> Self {
        if !self.edges_meet() {
            let (lowest, highest) = self.range();
            self.merge(&self.edge_correction(depth_cells, false), |value, change| {
                (value + change).max(lowest).min(highest)
            });
        }
        self = self.wrapping(true);
        self.repeat_first_edges();
        self
    }
}

/// Splits the misfits along an edge into octaves, each with the depth that it reaches to.
fn bands(misfits: &[Vec2], deepest_cells: f32, wraps: bool) -> Vec<(f32, Vec<Vec2>)> {
    let mut line = Grid::from_fn(Dims::new(misfits.len(), 2), |along, part| misfits[along][part]);
    let mut depth_cells = deepest_cells.max(1.0);
    let mut bands = Vec::new();
    loop {
        let is_finest = depth_cells < DEPTH_IN_SIGMAS;
        // The two rows are too far apart to be blurred into each other.
        let blur = |grid: &Grid| grid.gaussian_blurred(depth_cells / DEPTH_IN_SIGMAS, Vec2::new(1.0, f32::MAX));
        let band = match (is_finest, wraps) {
            (true, _) => line.clone(),
            (false, false) => blur(&line),
            (false, true) => {
                let cells = misfits.len() - 1;
                let thrice = Grid::from_fn(Dims::new(3 * cells + 1, 2), |along, part| line.at(along % cells, part));
                blur(&thrice).cropped(Window::spanning(cells..2 * cells + 1, 0..2))
            }
        };
        // Rough land has creases at the finest scale everywhere, and a line without any would show.
        let crease = |along| if is_finest { 0.0 } else { band.at(along, 1) };
        bands
            .push((depth_cells, (0..misfits.len()).map(|along| Vec2::new(band.at(along, 0), crease(along))).collect()));
        if is_finest {
            return bands;
        }
        line.merge(&band, |rest, band| rest - band);
        depth_cells /= 2.0;
    }
}

impl Domain {
    /// The domains whose results are mixed to make a function of position wrap, with the weight of each by column and row.
    /// They differ in their pan: toward the east and south, the map fades into what lies beyond its west and north.
    pub fn cross_fades(&self) -> impl Iterator<Item = (Self, impl Fn(usize, usize) -> f32 + Sync)> {
        let domain = *self;
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].into_iter().map(move |laps| {
            let weight = move |column: usize, row: usize| {
                let uv = domain.map.dims.uv_of(domain.window.first_column + column, domain.window.first_row + row);
                let faded = ((uv - 1.0) / FADING_SHARE + 1.0).map(ease);
                (laps * faded + (1.0 - laps) * (1.0 - faded)).element_product()
            };
            (Self { offset_meters: domain.offset_meters - laps * domain.map.size_meters, ..domain }, weight)
        })
    }

    /// The grid that `make` gives for the domain or, on a map that wraps, the mix of its `cross_fades`.
    pub fn cross_faded<E>(&self, mut make: impl FnMut(&Self) -> Result<Grid, E>) -> Result<Grid, E> {
        if !self.map.dims.wraps {
            return make(self);
        }
        let mut sum = Grid::zeros(self.dims());
        for (domain, weight) in self.cross_fades() {
            let values = make(&domain)?;
            sum = Grid::from_fn(self.dims(), |x, y| sum.at(x, y) + weight(x, y) * values.at(x, y));
        }
        Ok(sum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bumps(dims: Dims) -> Grid {
        Grid::from_fn(dims, |x, y| ((x * 7 + y * y) % 11) as f32 + 0.3 * x as f32)
    }

    #[test]
    fn a_correction_makes_edges_meet_and_leaves_the_middle_alone() {
        for dims in [Dims::new(2, 2), Dims::new(3, 40), Dims::new(65, 50)] {
            let mut grid = bumps(dims);
            let correction = grid.edge_correction(Vec2::splat(12.0), true);
            grid.merge(&correction, |value, change| value + change);
            let mut repeated = grid.clone().wrapping(true);
            repeated.repeat_first_edges();
            assert!(grid.values().iter().zip(repeated.values()).all(|(a, b)| (a - b).abs() < 1e-3), "{dims}");
            assert!(dims.columns < 65 || correction.at(32, 25) == 0.0);
        }
    }

    #[test]
    fn a_filter_of_a_grid_that_wraps_is_the_middle_of_that_grid_laid_three_by_three() {
        let mut grid = bumps(Dims::new(33, 25)).wrapping(true);
        grid.repeat_first_edges();
        let filters: [fn(&Grid) -> Grid; 4] = [
            |grid| grid.gaussian_blurred(2.0, Vec2::ONE),
            |grid| grid.grown(5.0, Vec2::ONE),
            |grid| grid.distances_to(|value| value < 0.5, Vec2::ONE),
            |grid| grid.clone().slope_limited(0.5, Vec2::ONE),
        ];
        for filter in filters {
            let plain = filter(&grid.unrolled(grid.dims().cells())).cropped(Window::spanning(32..65, 24..49));
            assert!(filter(&grid).values().iter().zip(plain.values()).all(|(a, b)| (a - b).abs() < 1e-3));
        }
    }
}
