//! What a pass is told about the land that it works on.

use talweg_core::{CancelFlag, Cancelled};
use talweg_fields::{Domain, Grid, Lattice};
use talweg_graph::BuildError;

use crate::drainage::{Boundary, Drainage};

/// Values from 0 to 1 for each sample. Without a mask it rains everywhere, and nothing is hard.
#[derive(Clone, Debug, Default)]
pub struct Masks {
    pub rain: Option<Grid>,
    pub hardness: Option<Grid>,
}

/// Gives the masks for the land as it stands. Passes ask again as they cut, so that hardness can depend on height.
pub type MaskSource<'a> = &'a mut dyn FnMut(&Grid) -> Result<Masks, BuildError>;

pub struct PassContext<'a> {
    /// The whole of a level, or on a fine one perhaps a part.
    pub domain: Domain,
    /// What the water beyond such a part does.
    pub boundary: Boundary,
    pub sea_level_meters: Option<f32>,
    pub mask_source: Option<MaskSource<'a>>,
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
            cancel: CancelFlag::default(),
            progress: &|_| {},
        }
    }

    pub(crate) fn drainage(&self) -> Drainage {
        Drainage::within(&self.domain, self.boundary.clone())
    }

    pub(crate) fn masks(&mut self, heights: &Grid) -> Result<Masks, BuildError> {
        self.mask_source.as_mut().map_or_else(|| Ok(Masks::default()), |mask_source| mask_source(heights))
    }

    pub(crate) fn report(&self, share_done: f32) -> Result<(), Cancelled> {
        (self.progress)(share_done);
        self.cancel.check()
    }
}
