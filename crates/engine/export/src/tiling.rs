//! The grid of an export, and its tiles.

use talweg_fields::{Dims, Lattice, Window};

#[derive(Clone, Copy, Debug, Hash)]
pub struct Tiling {
    /// The number of tiles each way, as asked for. The shorter side of an oblong may need fewer.
    pub count: usize,
    pub dims: Dims,
    /// The size of a tile. Tiles at the east and south edges may be cut short.
    pub tile: Dims,
    /// How many columns or rows neighbouring tiles have in common.
    pub shared: usize,
}

impl Tiling {
    /// Equal tiles that share their borders.
    pub fn overlapping(tile: Dims, count: usize) -> Self {
        let dims = Dims::new(count * (tile.columns - 1) + 1, count * (tile.rows - 1) + 1);
        Self { count, dims, tile, shared: 1 }
    }

    /// The smallest tile size at which `count` tiles each way, sharing their borders, cover `wanted`.
    pub fn tile_for(wanted: Lattice, count: usize) -> Dims {
        let side = |samples: usize| (samples - 1).div_ceil(count) + 1;
        Dims::new(side(wanted.dims.columns), side(wanted.dims.rows))
    }

    /// The distance in samples from one tile's first column and row to the next tile's.
    pub fn spacing(self) -> [usize; 2] {
        [0, 1].map(|axis| self.tile.along(axis) - self.shared)
    }

    /// Extends a tile to the first column and row of its neighbours, so that it has all the cells that are its own.
    pub fn with_far_borders(self, tile: Window) -> Window {
        let [columns, rows] = [0, 1].map(|axis| {
            let first = tile.along(axis).start;
            first..self.dims.along(axis).min(first + self.spacing()[axis] + 1)
        });
        Window::spanning(columns, rows)
    }

    /// Each tile, with its number from the west and from the north.
    pub fn windows(self) -> impl Iterator<Item = ([usize; 2], Window)> {
        let spans = move |samples: usize, tile: usize| {
            let firsts = (0..samples - self.shared).step_by(tile - self.shared);
            firsts.map(move |first| (first, tile.min(samples - first))).enumerate()
        };
        spans(self.dims.rows, self.tile.rows).flat_map(move |(y, (first_row, rows))| {
            spans(self.dims.columns, self.tile.columns).map(move |(x, (first_column, columns))| {
                ([x, y], Window { first_column, first_row, dims: Dims::new(columns, rows) })
            })
        })
    }
}
