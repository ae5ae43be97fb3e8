//! Local edits: steps that change no bit of the land beyond their reach.
//!
//! The world is built without them. Each cell of a fixed lattice that lies within an edit's reach is then built again,
//! from that world and the edits that reach all of the cell, and the cells are blended in. So what a cell holds does
//! not depend on any edit that is out of reach, on the order of building, or on what was cached.

mod cells;
mod parts;
mod rebuilding;

use talweg_core::Bits;
use talweg_fields::FieldId;
use talweg_scene::Outline;

pub(crate) use cells::{FULL_WEIGHT, Zone};
pub(crate) use parts::{Layer, Layout, PartPlan};
pub(crate) use rebuilding::MOST_TILE_HALO_SAMPLES;
pub use rebuilding::{EditedGround, Rebuilding};

/// Where a local edit works, and how far it may reach.
#[derive(Hash)]
pub(crate) struct EditPlace {
    pub entity: String,
    pub outline: Outline,
    pub reach_meters: Bits<f32>,
    /// The longest diagonal that the edit's cells may have.
    pub widest_cell_meters: Bits<f32>,
    pub has_culverts: bool,
    pub replaced: Option<Outline>,
    pub survey: Option<FieldId>,
}

/// Something that a local edit calls for, and that does not fit within its reach.
#[derive(Clone, Debug, PartialEq)]
pub struct Misfit {
    pub entity: String,
    pub reach_meters: f32,
    /// What does not fit, as the subject of a sentence.
    pub what: &'static str,
}

impl EditPlace {
    pub fn misfit(&self, what: &'static str) -> Misfit {
        Misfit { entity: self.entity.clone(), reach_meters: self.reach_meters.0, what }
    }
}
