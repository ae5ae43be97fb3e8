//! The result of the stack: heights, and what erosion and water made of them.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{Dims, Grid, Lattice, Probe, Window};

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
    pub non_finite: Option<Arc<Grid>>,
    /// What a shader last passed to `probe`, or a mask that is being looked at.
    pub probe: Option<Arc<Probe>>,
}

impl Land {
    pub fn new(lattice: Lattice, heights: Grid) -> Self {
        let (offset_meters, heights) = (Vec2::ZERO, Arc::new(heights));
        Self {
            lattice,
            offset_meters,
            heights,
            wear: None,
            deposit: None,
            flow: None,
            lakes: None,
            non_finite: None,
            probe: None,
        }
    }

    /// This land on a grid with no more than `side` samples each way.
    pub fn at_most(&self, side: usize) -> Self {
        let dims = self.lattice.dims.at_most(side);
        let fit = |grid: &Arc<Grid>| {
            if grid.dims() == dims { Arc::clone(grid) } else { Arc::new(grid.resample_linear(dims)) }
        };
        let [wear, deposit, flow, lakes, non_finite] =
            [&self.wear, &self.deposit, &self.flow, &self.lakes, &self.non_finite].map(|map| map.as_ref().map(fit));
        let (lattice, heights) = (self.lattice.with_dims(dims), fit(&self.heights));
        Self { lattice, heights, wear, deposit, flow, lakes, non_finite, ..self.clone() }
    }

    /// The north-west sample, as shaders see it.
    pub fn corner_meters(&self) -> Vec2 {
        self.offset_meters - self.lattice.size_meters / 2.0
    }

    /// The samples within `margin_meters` of the box around some positions, given as shaders see them.
    pub fn window_around(&self, positions_meters: &[Vec2], margin_meters: f32) -> Option<Window> {
        let samples =
            positions_meters.iter().map(|&position| (position - self.corner_meters()) / self.lattice.cell_meters());
        let margin = margin_meters / self.lattice.cell_meters();
        let first = (samples.clone().reduce(Vec2::min)? - margin).ceil().max(Vec2::ZERO);
        let last = (samples.reduce(Vec2::max)? + margin).floor().min(self.lattice.dims.cells());
        let dims = Dims::new((last.x - first.x + 1.0) as usize, (last.y - first.y + 1.0) as usize);
        first.cmple(last).all().then_some(Window { first_column: first.x as usize, first_row: first.y as usize, dims })
    }

    /// From 0 to 1 across the terrain, for a place that is measured from its middle.
    pub fn uv_of(&self, xz_meters: Vec2) -> Vec2 {
        xz_meters / self.lattice.size_meters + 0.5
    }

    /// The ground at a place that is measured from the terrain's middle. Past the edge, the height is the edge's.
    pub fn ground_at(&self, xz_meters: Vec2) -> Vec3 {
        Vec3::new(xz_meters.x, self.heights.sample(self.uv_of(xz_meters)), xz_meters.y)
    }

    /// Where a ray first comes down onto the land.
    pub fn hit(&self, origin: Vec3, direction: Vec3) -> Option<Vec3> {
        const STEPS: usize = 2048;
        // A ray straight down crosses no side, and must still come to an end.
        let half_size = Vec3::new(self.lattice.size_meters.x, 0.0, self.lattice.size_meters.y) / 2.0;
        let reach = half_size.with_y(20.0 * half_size.max_element() + self.ground_at(Vec2::ZERO).y.abs());
        let [low, high] = [-reach, reach].map(|corner| (corner - origin) / direction);
        let (near, far) = (low.min(high).max_element().max(0.0), low.max(high).min_element());
        let ground_under = |distance: f32| self.ground_at((origin + direction * distance).xz());
        let is_under = |distance: f32| origin.y + direction.y * distance < ground_under(distance).y;
        let step = (far - near) / STEPS as f32;
        let mut distances = (0..STEPS).map(|index| near + index as f32 * step).take_while(|_| step > 0.0);
        let above = distances.find(|&distance| !is_under(distance) && is_under(distance + step))?;
        let halve = |(above, step): (f32, f32), _| {
            (if is_under(above + step / 2.0) { above } else { above + step / 2.0 }, step / 2.0)
        };
        Some(ground_under((0..16).fold((above, step), halve).0))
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
