//! A grid that knows where it lies.

use glam::Vec2;
use talweg_core::Key;
use talweg_fields::{Dims, Grid, Window};

/// The places of a grid's samples, measured from the terrain's middle.
#[derive(Clone, Copy)]
pub struct Layout {
    pub dims: Dims,
    pub corner_meters: Vec2,
    pub cell_meters: Vec2,
}

impl Layout {
    /// Square cells over a rectangle. Samples lie on multiples of the cell, so any two such layouts agree.
    pub fn over([low, high]: [Vec2; 2], cell_meters: f32) -> Self {
        let first = (low / cell_meters).floor();
        let cells = ((high / cell_meters).ceil() - first).max(Vec2::ONE);
        let dims = Dims::new(cells.x as usize + 1, cells.y as usize + 1);
        Self { dims, corner_meters: first * cell_meters, cell_meters: Vec2::splat(cell_meters) }
    }

    pub fn place_of(self, column: usize, row: usize) -> Vec2 {
        self.corner_meters + Vec2::new(column as f32, row as f32) * self.cell_meters
    }

    pub fn corners_meters(self) -> [Vec2; 2] {
        [self.corner_meters, self.corner_meters + self.dims.cells() * self.cell_meters]
    }

    /// The column and row of the sample nearest to a place, unless that is off the grid.
    #[inline]
    pub fn nearest(self, xz_meters: Vec2) -> Option<(usize, usize)> {
        let at = (xz_meters - self.corner_meters) / self.cell_meters + 0.5;
        let is_on_grid = at.cmpge(Vec2::ZERO).all() && at.cmplt(self.dims.cells() + 1.0).all();
        is_on_grid.then_some((at.x as usize, at.y as usize))
    }

    /// The samples of each cell that comes within `margin_meters` of a rectangle. `None` if there are none.
    pub fn window_around(self, [low, high]: [Vec2; 2], margin_meters: f32) -> Option<Window> {
        let first = ((low - margin_meters - self.corner_meters) / self.cell_meters).floor().max(Vec2::ZERO);
        let last = ((high + margin_meters - self.corner_meters) / self.cell_meters).ceil().min(self.dims.cells());
        let span = |axis: usize| first[axis] as usize..last[axis] as usize + 1;
        first.cmplt(last).all().then(|| Window::spanning(span(0), span(1)))
    }

    pub fn cropped(self, window: Window) -> Self {
        let corner_meters = self.place_of(window.first_column, window.first_row);
        Self { dims: Dims::new(window.dims.columns, window.dims.rows), corner_meters, ..self }
    }
}

#[derive(Clone)]
pub struct PlacedGrid {
    pub grid: Grid,
    pub layout: Layout,
}

impl PlacedGrid {
    pub fn from_fn(layout: Layout, value: impl Fn(Vec2) -> f32 + Sync) -> Self {
        Self { grid: Grid::from_fn(layout.dims, |column, row| value(layout.place_of(column, row))), layout }
    }

    /// A copy of some of the samples of `grid`, which lies as `layout` says.
    pub fn cropped(grid: &Grid, layout: Layout, window: Window) -> Self {
        Self { grid: grid.cropped(window).wrapping(false), layout: layout.cropped(window) }
    }

    /// Interpolates linearly. Past the edge, the value is the edge's.
    #[inline]
    pub fn at(&self, xz_meters: Vec2) -> f32 {
        let Layout { dims, corner_meters, cell_meters } = self.layout;
        self.grid.sample((xz_meters - corner_meters) / (cell_meters * dims.cells()))
    }

    pub fn key(&self) -> Key {
        let Layout { dims, corner_meters, cell_meters } = self.layout;
        let values = Key::of_bytes(bytemuck::cast_slice(self.grid.values()));
        Key::of(&(values, dims, talweg_core::Bits([corner_meters, cell_meters])))
    }
}
