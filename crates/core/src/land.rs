//! The result of the stack: heights, and what erosion and water made of them.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::{Grid, Lattice};

/// Grids are shared, since most steps of the stack leave most of them as they were. A missing map is 0 everywhere.
#[derive(Clone, Debug)]
pub struct Land {
    pub lattice: Lattice,
    /// Pan and drift: what shaders saw added to each position.
    pub offset_meters: Vec2,
    pub heights: Arc<Grid>,
    pub wear: Option<Arc<Grid>>,
    pub deposit: Option<Arc<Grid>>,
    pub flow: Option<Arc<Grid>>,
    pub lakes: Option<Arc<Grid>>,
    /// 1 where a shader's height was not finite, and the height below it was kept instead.
    pub flaws: Option<Arc<Grid>>,
}

impl Land {
    pub fn new(lattice: Lattice, heights: Grid) -> Self {
        let (offset_meters, heights) = (Vec2::ZERO, Arc::new(heights));
        Self { lattice, offset_meters, heights, wear: None, deposit: None, flow: None, lakes: None, flaws: None }
    }

    /// This land on a grid with no more than `side` samples each way.
    pub fn at_most(&self, side: usize) -> Self {
        let dims = self.lattice.dims.at_most(side);
        let fit = |grid: &Arc<Grid>| {
            if grid.dims() == dims { Arc::clone(grid) } else { Arc::new(grid.resample_linear(dims)) }
        };
        let [wear, deposit, flow, lakes, flaws] =
            [&self.wear, &self.deposit, &self.flow, &self.lakes, &self.flaws].map(|map| map.as_ref().map(fit));
        let (lattice, heights) = (self.lattice.with_dims(dims), fit(&self.heights));
        Self { lattice, offset_meters: self.offset_meters, heights, wear, deposit, flow, lakes, flaws }
    }

    pub fn normal(&self, column: usize, row: usize) -> Vec3 {
        let (gradient, _) = self.gradient_and_curvature(column, row);
        Vec3::new(-gradient.x, 1.0, -gradient.y).normalize()
    }

    /// The rise for each metre east and south, and the curvature. `stack/surface.wgsl` is its twin.
    pub fn gradient_and_curvature(&self, column: usize, row: usize) -> (Vec2, f32) {
        let (dims, cell) = (self.lattice.dims, self.lattice.cell_meters());
        let along = |at: usize, len: usize, cell: f32, height: &dyn Fn(usize) -> f32| {
            let (before, after) = (at.saturating_sub(1), (at + 1).min(len - 1));
            let bend = if after - before == 2 { 2.0 * height(at) - height(before) - height(after) } else { 0.0 };
            ((height(after) - height(before)) / ((after - before) as f32 * cell), bend / (cell * cell))
        };
        let x = along(column, dims.columns, cell.x, &|column| self.heights.at(column, row));
        let z = along(row, dims.rows, cell.y, &|row| self.heights.at(column, row));
        (Vec2::new(x.0, z.0), x.1 + z.1)
    }
}
