//! What an operator declares.

use std::hash::{Hash, Hasher};

use talweg_core::Bits;
use talweg_fields::{Dims, FieldId, Lattice, overview_of};

/// The least halo of anything that has no sharp limit. Water that is routed wrongly at a halo's edge has found its way by then.
const LEAST_FAR_SAMPLES: usize = 48;
/// A derived field that looks further than this is smooth enough to be taken from the overview.
const MAX_DERIVED_HALO_SAMPLES: usize = 256;

/// How far from a sample its inputs can lie, and so what a tile needs of the land around it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reach {
    #[default]
    Point,
    Samples(usize),
    Meters(f32),
    /// Anywhere. A tile has a halo of so many of the overview's cells, and the operator reads `Fields::overview` beyond.
    Far(usize),
    /// For a derived field with no detail finer than the overview's, from which a tile takes it.
    Overview,
    /// It does its work on a whole grid of its own, and lays the result on any other.
    OwnGrid(Dims),
    /// It works through `Domain::pyramid`, with a halo of so many samples on each level. A preview can stop it early.
    Pyramid(usize),
    /// It cannot work on a tile, for this reason.
    WholeMap(String),
}

impl Reach {
    /// Not counting that of what it reads.
    pub(crate) fn halo_samples(&self, map: Lattice) -> usize {
        match *self {
            Self::Point | Self::Overview | Self::WholeMap(_) => 0,
            // What is laid may depend on the slope.
            Self::OwnGrid(_) => 1,
            Self::Samples(samples) | Self::Pyramid(samples) => samples,
            Self::Meters(meters) => {
                ((meters / map.cell_meters().min_element()).ceil() as usize).min(map.dims.longer_side())
            }
            Self::Far(cells) => {
                (cells * map.dims.longer_side() / overview_of(map).longer_side()).max(LEAST_FAR_SAMPLES)
            }
        }
    }

    /// For a derived field, on a tile of `map`.
    pub(crate) fn is_from_overview(&self, map: Lattice) -> bool {
        *self == Self::Overview
            || (matches!(self, Self::Meters(_)) && self.halo_samples(map) > MAX_DERIVED_HALO_SAMPLES)
    }
}

/// How a step treats the cover that earlier steps have laid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CoverRule {
    /// A cut takes the cover first, from the top down. Ground that rises carries its cover along.
    #[default]
    Carries,
    /// The same for a cut. Where the step lays other ground, that takes the place of cover, roads and rivers.
    Buries,
    /// The step makes its land without looking at the old, so no cover is left.
    Clears,
    /// The step works under the cover, or on one of its own.
    Spares,
}

/// Names a member of `Globals`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Global {
    Time,
    SeaLevel,
}

/// What operators can be told besides fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Globals {
    pub time_secs: f32,
    pub sea_level_meters: Option<f32>,
    /// The terrain's `resolution`, whatever grid is being built. An operator that needs it holds it, and sees 0 here.
    pub own_grid: Dims,
}

impl Hash for Globals {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { time_secs, sea_level_meters, own_grid } = *self;
        (Bits(time_secs), sea_level_meters.map(Bits), own_grid).hash(state);
    }
}

impl Globals {
    /// With the undeclared ones blanked, so that they reach neither the operator nor its key.
    pub(crate) fn seen_by(self, access: &Access) -> Self {
        let sees = |global| access.globals.contains(&global);
        Self {
            time_secs: if sees(Global::Time) { self.time_secs } else { 0.0 },
            sea_level_meters: self.sea_level_meters.filter(|_| sees(Global::SeaLevel)),
            own_grid: Dims::square(0),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Access {
    pub reads: Vec<FieldId>,
    pub writes: Vec<FieldId>,
    /// Each of these is read only in order to write it again, as erosion adds to `wear`. So while nothing wants it, it
    /// costs nothing. One that is not written stays as it was.
    pub updates: Vec<FieldId>,
    pub globals: Vec<Global>,
    pub reach: Reach,
    /// For a step that writes `HEIGHT`.
    pub cover_rule: CoverRule,
    /// Whether the step grows plants, and so runs again on land that later steps have changed.
    pub regrows: bool,
    /// The memory that it takes on a `Reach::OwnGrid`, beyond the fields that it reads there.
    pub own_bytes: usize,
}

impl Access {
    pub fn reading(fields: impl IntoIterator<Item = FieldId>, reach: Reach) -> Self {
        Self { reads: fields.into_iter().collect(), reach, ..Self::default() }
    }

    /// Reads one field and writes it.
    pub fn changing(field: FieldId, reach: Reach) -> Self {
        Self::reading([field.clone()], reach).writing(field)
    }

    pub fn writing(mut self, field: FieldId) -> Self {
        self.writes.push(field);
        self
    }

    pub fn with_global(mut self, global: Global) -> Self {
        self.globals.push(global);
        self
    }

    pub fn outputs(&self) -> impl Iterator<Item = &FieldId> {
        self.writes.iter().chain(&self.updates)
    }

    /// What it takes to give these outputs.
    pub(crate) fn inputs_for<'a>(&'a self, wanted: &'a [FieldId]) -> impl Iterator<Item = &'a FieldId> {
        self.reads.iter().chain(self.updates.iter().filter(|id| wanted.contains(id)))
    }
}
