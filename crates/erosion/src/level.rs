//! What a coarse-to-fine pass has done so far.

use std::sync::Arc;

use talweg_fields::{Dims, Grid};

use crate::hillslopes::Guide;

/// What a pass has done so far, on one level's grid.
#[derive(Clone, Debug)]
pub struct Level {
    /// Counted from the coarsest.
    pub index: usize,
    /// Metres added to the land that the pass was given.
    pub change: Grid,
    /// Metres of loose sediment in the result. Without it, that is all that was gained.
    pub(crate) deposit: Option<Grid>,
    pub(crate) lifts: Option<Lifts>,
    /// The coarse land that its hillslopes are held to, if they are.
    pub(crate) guide: Option<Arc<Guide>>,
}

/// Metres that the rock was raised by while it wore. They are smooth, so their grids stay the coarsest level's.
#[derive(Clone, Debug)]
pub(crate) struct Lifts {
    pub uplift: Grid,
    /// With rebound. The wear map leaves that out, since it would drown the valleys' own.
    pub total: Grid,
}

impl talweg_graph::Checkpoint for Level {
    fn size_bytes(&self) -> usize {
        self.change.size_bytes() + self.deposit.as_ref().map_or(0, Grid::size_bytes)
    }
}

impl Level {
    pub fn of_change(index: usize, change: Grid) -> Self {
        Self { index, change, deposit: None, lifts: None, guide: None }
    }

    pub fn change_on(&self, dims: Dims) -> Grid {
        if dims == self.change.dims() { self.change.clone() } else { self.change.resample_cubic(dims) }
    }

    /// Metres of rock taken, and of sediment left.
    pub fn wear_and_deposit_on(&self, dims: Dims) -> (Grid, Grid) {
        self.loss_and_deposit_on(dims, self.lifts.as_ref().map(|lifts| &lifts.uplift))
    }

    pub(crate) fn loss_and_deposit_on(&self, dims: Dims, lift: Option<&Grid>) -> (Grid, Grid) {
        let mut wear = self.change_on(dims);
        let deposit =
            self.deposit.as_ref().map_or_else(|| wear.map(|change| change.max(0.0)), |own| own.resample_linear(dims));
        lift.iter().for_each(|lift| wear.merge(&lift.resample_smooth(dims), |change, lift| change - lift));
        wear.merge(&deposit, |change, deposit| (deposit - change).max(0.0));
        (wear, deposit)
    }
}
