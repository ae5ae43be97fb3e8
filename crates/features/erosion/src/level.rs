//! What a coarse-to-fine pass has done so far.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use talweg_compute::{DeviceGrid, Recorder};
use talweg_fields::{Domain, Grid, Interpolation, Patch, Region, SharedGrid};

use crate::hillslopes::Guide;
use crate::small_hills::SmallHills;

/// What a pass has done so far, on one level's grid or on a part of that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Level {
    /// The level's number, from 0 for the coarsest.
    pub index: usize,
    /// Metres added to the land that the pass was given.
    pub change: Patch,
    /// Metres of loose sediment in the result. If this is `None`, all height that was gained counts as sediment.
    pub(crate) deposit: Option<Patch>,
    pub(crate) lifts: Option<Lifts>,
    /// The coarse land that the level's hillslopes are held to, if the pass shapes hillslopes.
    pub(crate) guide: Option<Arc<Guide>>,
    /// For amplifying by example: the change on the coarser level that this one has been built from.
    pub(crate) held_change: Option<Patch>,
    /// For `amplify`: what the land still lacks of the coarse shape that it is held to.
    pub(crate) shortfall: Option<Patch>,
    pub(crate) statistics: Statistics,
}

/// Metres that the rock was raised by while it wore. They are smooth, so their grids stay the coarsest level's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lifts {
    pub uplift: Grid,
    /// Uplift and rebound together. The wear map leaves rebound out, since it would drown the valleys' own wear.
    pub total: Grid,
}

/// Measures of the whole map. A level that has only a part of the map takes them from the level before.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Statistics {
    /// The lowest and highest heights of the land that the pass was given.
    pub range_meters: (f32, f32),
    /// How far the land falls within a cell.
    pub mean_drop_meters: f32,
    /// How far the highest summit had grown past its limit.
    pub overshoot_meters: f32,
    pub small_hills: Option<SmallHills>,
}

impl Statistics {
    /// Estimates the statistics of the next level, which is on `domain`.
    pub fn finer(self, domain: &Domain) -> Self {
        // The level before has been brought under the limit, so only what this one adds within a cell can rise past it.
        let slope = (self.range_meters.1 - self.range_meters.0) / domain.map.size_meters.max_element();
        let overshoot_meters = self.overshoot_meters.min(slope * domain.cell_meters().min_element());
        Self { mean_drop_meters: self.mean_drop_meters / 2.0, overshoot_meters, ..self }
    }
}

impl talweg_graph::Checkpoint for Level {
    fn size_bytes(&self) -> usize {
        self.change.grid.size_bytes() + self.deposit.as_ref().map_or(0, |deposit| deposit.grid.size_bytes())
    }

    fn to_bytes(&self) -> Option<Vec<u8>> {
        postcard::to_stdvec(self).ok()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

impl Level {
    pub fn of_change(index: usize, region: Region, change: impl Into<SharedGrid>) -> Self {
        Self {
            index,
            change: Patch::new(region, change),
            deposit: None,
            lifts: None,
            guide: None,
            held_change: None,
            shortfall: None,
            statistics: Statistics::default(),
        }
    }

    pub fn change_on(&self, region: Region) -> Grid {
        if region == self.change.region {
            Grid::clone(self.change.grid.read_back())
        } else {
            self.change.resampled(region, Interpolation::Cubic)
        }
    }

    pub(crate) fn change_on_device(&self, recorder: &Recorder, region: Region) -> DeviceGrid {
        if region == self.change.region {
            recorder.of_shared(&self.change.grid)
        } else {
            recorder.resampled_patch(&self.change, region, Interpolation::Cubic)
        }
    }

    /// The GPU version of `loss_and_deposit_on`.
    pub(crate) fn loss_and_deposit_on_device(
        &self,
        recorder: &Recorder,
        region: Region,
        lift: Option<&Grid>,
    ) -> (DeviceGrid, DeviceGrid) {
        let change = self.change_on_device(recorder, region);
        let at_least_zero = |grid: &DeviceGrid| recorder.clamped(grid, 0.0, f32::MAX);
        let deposit = match &self.deposit {
            Some(deposit) => recorder.resampled_patch(deposit, region, Interpolation::Linear),
            None => at_least_zero(&change),
        };
        let unlifted = match lift {
            Some(lift) => recorder.difference(&change, &recorder.resampled_upload(lift, region, Interpolation::Smooth)),
            None => change,
        };
        (at_least_zero(&recorder.difference(&deposit, &unlifted)), deposit)
    }

    /// Metres of rock taken, and of sediment left.
    pub fn wear_and_deposit_on(&self, region: Region) -> (Grid, Grid) {
        self.loss_and_deposit_on(region, self.lifts.as_ref().map(|lifts| &lifts.uplift))
    }

    pub(crate) fn loss_and_deposit_on(&self, region: Region, lift: Option<&Grid>) -> (Grid, Grid) {
        let mut wear = self.change_on(region);
        let deposit = match &self.deposit {
            Some(deposit) => deposit.resampled(region, Interpolation::Linear),
            None => wear.map(|change| change.max(0.0)),
        };
        if let Some(lift) = lift {
            wear.merge(&lift.resample_to(region, Interpolation::Smooth), |change, lift| change - lift);
        }
        wear.merge(&deposit, |change, deposit| (deposit - change).max(0.0));
        (wear, deposit)
    }
}
