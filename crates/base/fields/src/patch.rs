//! The values of a region.

use serde::{Deserialize, Serialize};

use crate::{Grid, Interpolation, Region, SharedGrid};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patch {
    pub region: Region,
    pub grid: SharedGrid,
}

impl Patch {
    pub fn new(region: Region, grid: impl Into<SharedGrid>) -> Self {
        Self { region, grid: grid.into() }
    }

    pub fn whole(grid: Grid) -> Self {
        Self::new(Region::whole(grid.dims()), grid)
    }

    pub fn resampled(&self, to: Region, how: Interpolation) -> Grid {
        self.grid.read_back().resample_between(self.region, to, how)
    }
}
