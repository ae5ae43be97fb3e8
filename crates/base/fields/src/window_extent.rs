//! A part of the map on a finer grid, as a user asks for it.

use glam::{DVec2, Vec2};

use crate::{Dims, Region, Window};

/// A square, or with a grid that is not square, the longer side of an oblong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindowExtent {
    /// The x and z of its middle, as shaders see them.
    pub middle_meters: DVec2,
    pub side_meters: f64,
}

impl WindowExtent {
    /// Cells along the finest grid that a window may be a part of. Past it, a float cannot tell samples apart.
    pub const MAX_MAP_CELLS: u32 = 1 << 23;

    /// The size of the extent on a grid of `dims`.
    pub fn size_meters(self, dims: Dims) -> Vec2 {
        dims.cells() * self.side_meters as f32 / dims.cells().max_element()
    }

    /// The extent as `dims` samples of a grid that spans a terrain of this size and pan.
    pub fn on_terrain(self, dims: Dims, size_meters: Vec2, pan_meters: Vec2) -> Result<Region, String> {
        let cell_meters = self.side_meters / (dims.longer_side() - 1) as f64;
        let size = size_meters.as_dvec2();
        let map_cells = (size / cell_meters).round();
        if map_cells.max_element() > Self::MAX_MAP_CELLS.into() {
            let finest_meters = size.max_element() / f64::from(Self::MAX_MAP_CELLS);
            return Err(format!(
                "the window's cells would be {cell_meters:.4} m, and the limit on this terrain is {finest_meters:.4} m"
            ));
        }
        // Corners are counted in the cells that were asked for, so that windows that touch share their border's samples.
        let cells = dims.cells().as_dvec2();
        let corner = (self.middle_meters - pan_meters.as_dvec2() + size / 2.0) / cell_meters - cells / 2.0;
        let first = (corner + 0.500_001).floor();
        if first.min_element() < 0.0 || (first + cells).cmpgt(map_cells).any() {
            let [low, high] = [-0.5, 0.5].map(|share| pan_meters + share * size_meters);
            return Err(format!(
                "the window reaches past the terrain, whose x runs from {} to {} and whose z from {} to {}",
                low.x, high.x, low.y, high.y
            ));
        }
        let map = Dims::new(map_cells.x as usize + 1, map_cells.y as usize + 1);
        Ok(Region { map, window: Window { first_column: first.x as usize, first_row: first.y as usize, dims } })
    }
}
