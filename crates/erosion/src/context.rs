//! What a pass is told about the land that it works on.

use talweg_compute::{DeviceGrid, Recorder};
use talweg_core::{CancelFlag, Cancelled};
use talweg_fields::{Domain, Grid, Lattice, SharedGrid};
use talweg_graph::BuildError;

use crate::drainage::{Boundary, Drainage};

/// Values from 0 to 1 for each sample. Without a mask it rains everywhere, and nothing is hard.
#[derive(Clone, Debug, Default)]
pub struct Masks {
    pub rain: Option<Grid>,
    pub hardness: Option<Grid>,
}

/// The same on the device.
pub(crate) struct DeviceMasks {
    pub rain: Option<DeviceGrid>,
    pub hardness: Option<DeviceGrid>,
}

impl DeviceMasks {
    pub fn softness(&self, recorder: &Recorder) -> Option<DeviceGrid> {
        self.hardness.as_ref().map(|hardness| recorder.shifted_and_scaled(hardness, -1.0, -1.0))
    }

    /// As `thermal::mobility` gives it.
    pub fn mobility(&self, recorder: &Recorder) -> Option<DeviceGrid> {
        self.rain
            .iter()
            .cloned()
            .chain(self.softness(recorder))
            .reduce(|rain, softness| recorder.product(&rain, &softness))
    }
}

/// Gives the rain and the hardness for the land as it stands. Passes ask again as they cut, so that hardness can depend on height.
pub type MaskSource<'a> = &'a mut dyn FnMut(SharedGrid) -> Result<[Option<SharedGrid>; 2], BuildError>;

pub struct PassContext<'a> {
    /// The whole of a level, or on a fine one perhaps a part.
    pub domain: Domain,
    /// What the water beyond such a part does.
    pub boundary: Boundary,
    pub sea_level_meters: Option<f32>,
    pub mask_source: Option<MaskSource<'a>>,
    /// Without it, the level may leave out its sediment, and no finer one can follow.
    pub keeps_deposit: bool,
    pub cancel: CancelFlag,
    /// Takes the share of the work that is done.
    pub progress: &'a dyn Fn(f32),
}

impl PassContext<'_> {
    /// Dry land with no masks, where nobody watches or cancels.
    pub fn plain(lattice: Lattice) -> Self {
        Self {
            domain: Domain::whole(lattice, glam::Vec2::ZERO),
            boundary: Boundary::default(),
            sea_level_meters: None,
            mask_source: None,
            keeps_deposit: true,
            cancel: CancelFlag::default(),
            progress: &|_| {},
        }
    }

    pub(crate) fn drainage(&self) -> Drainage {
        Drainage::within(&self.domain, self.boundary.clone())
    }

    pub(crate) fn masks(&mut self, heights: &Grid) -> Result<Masks, BuildError> {
        let given = self.mask_source.as_mut().map(|source| source(heights.clone().into())).transpose()?;
        let [rain, hardness] = given.unwrap_or_default().map(|mask| mask.map(SharedGrid::into_grid));
        Ok(Masks { rain, hardness })
    }

    pub(crate) fn masks_on(&mut self, recorder: &Recorder, heights: &DeviceGrid) -> Result<DeviceMasks, BuildError> {
        let given = self
            .mask_source
            .as_mut()
            .map(|source| recorder.handing_over(|| source(heights.clone().into())))
            .transpose()?;
        let [rain, hardness] = given.unwrap_or_default().map(|mask| mask.map(|mask| recorder.of_shared(&mask)));
        Ok(DeviceMasks { rain, hardness })
    }

    pub(crate) fn report(&self, share_done: f32) -> Result<(), Cancelled> {
        (self.progress)(share_done);
        self.cancel.check()
    }
}
