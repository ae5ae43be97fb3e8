//! What a pass is told about the land that it works on.

use talweg_compute::{DeviceGrid, Recorder};
use talweg_core::{CancelFlag, Cancelled};
use talweg_fields::{Domain, Grid, HEIGHT, Lattice, SharedGrid, levels};
use talweg_graph::{BuildError, Fields};

use crate::drainage::{Boundary, Drainage};

/// Values from 0 to 1 for each sample. Without a mask it rains everywhere, and nothing is hard.
#[derive(Clone, Debug, Default)]
pub struct Masks {
    pub rain: Option<Grid>,
    pub hardness: Option<Grid>,
}

/// The GPU version of `Masks`.
pub(crate) struct DeviceMasks {
    pub rain: Option<DeviceGrid>,
    pub hardness: Option<DeviceGrid>,
}

impl DeviceMasks {
    pub fn softness(&self, recorder: &Recorder) -> Option<DeviceGrid> {
        self.hardness.as_ref().map(|hardness| recorder.shifted_and_scaled(hardness, -1.0, -1.0))
    }

    /// The GPU version of `thermal::mobility`.
    pub fn mobility(&self, recorder: &Recorder) -> Option<DeviceGrid> {
        match (&self.rain, self.softness(recorder)) {
            (Some(rain), Some(softness)) => Some(recorder.product(rain, &softness)),
            (Some(rain), None) => Some(rain.clone()),
            (None, softness) => softness,
        }
    }
}

/// Gives the rain and the hardness for the land as it stands. Passes ask again as they cut, so that hardness can depend on height.
pub type MaskSource<'a> = &'a mut dyn FnMut(SharedGrid) -> Result<[Option<SharedGrid>; 2], BuildError>;

/// What local edits have done to the land that a level is given.
pub struct LevelEdits {
    /// Metres that they have added.
    pub change: Grid,
    /// The share of each height that they have set outright.
    pub replaced: Grid,
    /// The lowest and highest heights of the whole map, unedited.
    pub range_meters: (f32, f32),
}

impl LevelEdits {
    pub(crate) fn of(domain: &Domain, fields: &mut Fields) -> Result<Self, BuildError> {
        let mut change = Grid::clone(&*fields.read(&HEIGHT)?);
        change.merge(&*fields.unedited(&HEIGHT, domain)?, |edited, unedited| edited - unedited);
        Ok(Self { change, replaced: fields.replaced_shares(domain), range_meters: range_of_map(domain, fields)? })
    }
}

/// The lowest and highest heights that come into an operator without local edits, on a coarse grid.
pub(crate) fn range_of_map(domain: &Domain, fields: &mut Fields) -> Result<(f32, f32), BuildError> {
    let coarsest = domain.on_grid(levels(domain.map)[0]);
    Ok(fields.unedited(&HEIGHT, &coarsest)?.range())
}

pub struct PassContext<'a> {
    /// The samples that the pass works on: the whole of a level, or perhaps a part of a fine one.
    pub domain: Domain,
    /// What the water beyond `domain` does, if that is only a part of the map.
    pub boundary: Boundary,
    pub sea_level_meters: Option<f32>,
    pub mask_source: Option<MaskSource<'a>>,
    /// Whether the level must keep its sediment. No finer level can follow one that leaves it out.
    pub keeps_deposit: bool,
    /// Set where the level is built again around local edits.
    pub edits: Option<LevelEdits>,
    pub cancel: CancelFlag,
    /// Is called with the share of the work that is done.
    pub progress: &'a dyn Fn(f32),
}

impl PassContext<'_> {
    /// A context with no sea and no masks, which reports no progress and is never cancelled.
    pub fn plain(lattice: Lattice) -> Self {
        Self {
            domain: Domain::whole(lattice, glam::Vec2::ZERO),
            boundary: Boundary::default(),
            sea_level_meters: None,
            mask_source: None,
            keeps_deposit: true,
            edits: None,
            cancel: CancelFlag::default(),
            progress: &|_| {},
        }
    }

    pub(crate) fn drainage(&self) -> Drainage {
        Drainage::within(&self.domain, self.boundary.clone())
    }

    pub(crate) fn masks(&mut self, heights: &Grid) -> Result<Masks, BuildError> {
        let Some(source) = &mut self.mask_source else { return Ok(Masks::default()) };
        let [rain, hardness] = source(heights.clone().into())?.map(|mask| mask.map(SharedGrid::into_grid));
        Ok(Masks { rain, hardness })
    }

    pub(crate) fn masks_on(&mut self, recorder: &Recorder, heights: &DeviceGrid) -> Result<DeviceMasks, BuildError> {
        let Some(source) = &mut self.mask_source else { return Ok(DeviceMasks { rain: None, hardness: None }) };
        let masks = recorder.handing_over(|| source(heights.clone().into()))?;
        let [rain, hardness] = masks.map(|mask| mask.map(|mask| recorder.of_shared(&mask)));
        Ok(DeviceMasks { rain, hardness })
    }

    pub(crate) fn report(&self, share_done: f32) -> Result<(), Cancelled> {
        (self.progress)(share_done);
        self.cancel.check()
    }
}
