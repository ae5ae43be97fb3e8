//! The grid of an export, and its tiles.

use talweg_core::components::Engine;
use talweg_core::{Dims, Lattice, Window, limits};

use super::engines;

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// Each way.
    pub count: usize,
    pub tile: Dims,
    /// How many samples neighbours have in common. Terrain3D's regions have none.
    shared: usize,
}

impl Tiling {
    /// The nearest to `wanted` that cuts into equal tiles of a size that the engine takes.
    pub fn new(engine: Engine, wanted: Lattice, count: usize) -> Result<Self, String> {
        let side = |samples: usize| (samples - 1).div_ceil(count) + 1;
        let tile = engines::nearest_size(
            engine,
            wanted.with_dims(Dims::new(side(wanted.dims.columns), side(wanted.dims.rows))),
            count,
        );
        let tiling = Self { count, tile, shared: usize::from(engine != Engine::Godot) };
        let (dims, most) = (tiling.dims(), limits::SAMPLES_A_SIDE as usize);
        match dims.columns.max(dims.rows) <= most {
            true => Ok(tiling),
            false => {
                Err(format!("{count} tiles of {tile} each way make {dims}, and the limit is {most} samples a side"))
            }
        }
    }

    pub fn dims(self) -> Dims {
        let side = |tile: usize| self.count * (tile - self.shared) + self.shared;
        Dims::new(side(self.tile.columns), side(self.tile.rows))
    }

    /// Each tile, with its number from the west and from the north.
    pub fn windows(self) -> impl Iterator<Item = ([usize; 2], Window)> {
        (0..self.count.pow(2)).map(move |index| {
            let (x, y) = (index % self.count, index / self.count);
            let (first_column, first_row) = (x * (self.tile.columns - self.shared), y * (self.tile.rows - self.shared));
            ([x, y], Window { first_column, first_row, dims: self.tile })
        })
    }
}
