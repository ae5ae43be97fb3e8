//! The signed distance to a height grid, for `Point3.land`.
//!
//! The height above the ground is no distance: just behind a cliff's face, the rock above is deep and the air is near. True
//! distances are worked out on a coarse lattice. Close to the surface they give way to the ground's own plane, so that the
//! distance is 0 exactly on the land.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use talweg_fields::{Grid, ease};
use talweg_scene::Bounds;

use crate::placed_grid::{Layout, PlacedGrid};

/// The lattice takes in this many cells of the land around its box.
pub const MARGIN_CELLS: f32 = 8.0;

pub struct LandDistance {
    heights: PlacedGrid,
    /// The cosine of the land's slope.
    cosines: PlacedGrid,
    /// The distances at each height of the lattice, from `lowest_meters` up.
    layers: Vec<Grid>,
    layout: Layout,
    lowest_meters: f32,
}

impl LandDistance {
    /// The distance is true within `bounds`, to about a third of `cell_meters`.
    pub fn new(heights: PlacedGrid, bounds: Bounds, cell_meters: f32) -> Self {
        let margin_meters = MARGIN_CELLS * cell_meters;
        let layout = Layout::over([bounds.low.xz() - margin_meters, bounds.high.xz() + margin_meters], cell_meters);
        let ground = PlacedGrid::from_fn(layout, |xz| heights.at(xz)).grid;
        let (least, most) = ground.range();
        let first = (bounds.low.y / cell_meters).floor() - 2.0;
        let count = ((bounds.high.y / cell_meters).ceil() + 3.0 - first) as usize;
        let layer = |index: usize| {
            let level = (first + index as f32) * cell_meters;
            let reach = |side: f32| {
                let gaps = ground.map(|height| (side * (level - height)).max(0.0));
                gaps.mapped(|gap| gap * gap).nearest_distances(layout.cell_meters)
            };
            let mut distances = if level > least { reach(1.0) } else { Grid::zeros(layout.dims) };
            if level < most {
                distances.merge(&reach(-1.0), |to_rock, to_air| to_rock - to_air);
            }
            // Each sample stands for a column, and a wall of columns is fluted.
            distances.gaussian_blurred(0.8 * cell_meters, layout.cell_meters)
        };
        let cell = heights.layout.cell_meters;
        let cosines = Grid::from_fn(heights.layout.dims, |column, row| heights.grid.normal(column, row, cell).y);
        Self {
            layers: (0..count).into_par_iter().map(layer).collect(),
            cosines: PlacedGrid { grid: cosines, layout: heights.layout },
            heights,
            layout,
            lowest_meters: first * cell_meters,
        }
    }

    #[inline]
    pub fn at(&self, point: Vec3) -> f32 {
        let cell_meters = self.layout.cell_meters.x;
        let near = (point.y - self.heights.at(point.xz())) * self.cosines.at(point.xz());
        let uv = (point.xz() - self.layout.corner_meters) / (cell_meters * self.layout.dims.cells());
        let level = (point.y - self.lowest_meters) / cell_meters;
        let is_in_lattice =
            (uv - 0.5).abs().cmplt(Vec2::splat(0.5)).all() && (0.0..self.layers.len() as f32 - 1.0).contains(&level);
        if !is_in_lattice {
            return near;
        }
        let below = self.layers[level as usize].sample(uv);
        let above = self.layers[level as usize + 1].sample(uv);
        let far = (below + (above - below) * (level - level as usize as f32)).abs();
        let close = near.abs().min(1.5 * cell_meters);
        // The lattice misses what is thinner than its cells, and must not move the surface there.
        let far = far.min((point.y - self.heights.at(point.xz())).abs());
        (close + (far - close) * ease(far / cell_meters - 0.5)).copysign(near)
    }
}

#[cfg(test)]
mod tests {
    use talweg_core::{hash_u32, unit_float};

    use super::*;

    #[test]
    fn the_distance_to_a_cliff_is_that_to_its_nearest_face() {
        // A plain at 0, a wall from x = 0 to 2, and a plateau at 40.
        let layout = Layout::over([Vec2::splat(-80.0), Vec2::splat(80.0)], 2.0);
        let heights = PlacedGrid::from_fn(layout, |xz| (20.0 * xz.x).clamp(0.0, 40.0));
        let bounds = Bounds::over(Vec2::splat(-30.0), Vec2::splat(30.0), (-20.0, 60.0));
        let land = LandDistance::new(heights.clone(), bounds, 1.0);
        let profile = [Vec2::new(-80.0, 0.0), Vec2::ZERO, Vec2::new(2.0, 40.0), Vec2::new(80.0, 40.0)];
        for seed in 0..2000 {
            let random = Vec3::from([0, 1, 2].map(|axis| unit_float(hash_u32(3 * seed + axis))));
            let point = bounds.low + random * (bounds.high - bounds.low);
            let to_face = |ends: &[Vec2]| talweg_scene::nearest_on_segment(point.xy() - ends[0], ends[1] - ends[0]).0;
            let truth =
                profile.windows(2).map(to_face).fold(f32::MAX, f32::min).copysign(point.y - heights.at(point.xz()));
            assert!((land.at(point) - truth).abs() < 1.5, "{point}: {} for {truth}", land.at(point));
            assert_eq!(land.at(point.with_y(heights.at(point.xz()))), 0.0);
        }
    }
}
