//! The surface of a land's lakes and rivers, as triangles that run into the banks.

use std::collections::HashMap;

use glam::Vec3;

use super::{LandMesh, Sample};

/// The most cells along a side of the water's mesh. Water is smooth, so a finer grid is sampled at intervals.
const MAX_CELLS_A_SIDE: usize = 512;
/// Water thinner than this share of a cell is only a wet surface.
const MIN_DEPTH_CELLS: f32 = 0.012;

impl LandMesh<'_> {
    /// The positions and triangles of the water's surface. Dry land has none.
    pub(super) fn water(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let mut positions = Vec::new();
        let mut triangles = Vec::new();
        let mut indices = HashMap::new();
        let dims = self.land.window.dims;
        let stride = (self.window.dims.columns.max(self.window.dims.rows) - 1).div_ceil(MAX_CELLS_A_SIDE);
        let lines = |range: std::ops::Range<usize>| -> Vec<i64> {
            let last = range.end - 1;
            (range.start..last).step_by(stride).chain([last]).map(|line| line as i64).collect()
        };
        // A bank takes the level of the water beside it, so that the shore falls where the two meet.
        let vertex = |sample @ [column, row]: Sample| {
            let around = (0..9).map(|at| [column + (at % 3 - 1) * stride as i64, row + (at / 3 - 1) * stride as i64]);
            let on_grid = around.map(|[x, y]| [x.clamp(0, dims.columns as i64 - 1), y.clamp(0, dims.rows as i64 - 1)]);
            let ground = self.position(sample);
            let beside = || on_grid.filter_map(|near| self.water_level(near)).fold(ground.y, f32::min);
            ground.with_y(self.water_level(sample).unwrap_or_else(beside))
        };
        let columns = lines(self.window.columns());
        let rows = lines(self.window.rows());
        for (ys, xs) in rows.windows(2).flat_map(|ys| columns.windows(2).map(move |xs| (ys, xs))) {
            let corners = [[xs[0], ys[0]], [xs[0], ys[1]], [xs[1], ys[1]], [xs[1], ys[0]]];
            if corners.iter().any(|&corner| self.water_level(corner).is_some()) {
                let [a, b, c, d] = corners.map(|corner| {
                    *indices.entry(corner).or_insert_with(|| {
                        positions.push(vertex(corner));
                        positions.len() as u32 - 1
                    })
                });
                triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        (positions, triangles)
    }

    fn water_level(&self, [column, row]: Sample) -> Option<f32> {
        let column = column as usize;
        let row = row as usize;
        let depth = self.land.field(&talweg_fields::LAKE)?.at(column, row);
        (depth > MIN_DEPTH_CELLS * self.land.lattice.cell_meters().min_element())
            .then(|| self.land.heights.read_back().at(column, row) + depth)
    }
}
