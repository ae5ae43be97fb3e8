//! What an operator declares.

use std::hash::{Hash, Hasher};

use talweg_core::Bits;
use talweg_fields::{Dims, FieldId, Lattice, OVERVIEW_SIDES};

/// The smallest halo for `Reach::Far`. Water that is misrouted at a halo's edge finds its true course within this
/// distance.
pub(crate) const MIN_FAR_HALO_SAMPLES: usize = 48;
/// The cells of `Fields::surroundings` are at most this many of a tile's.
pub(crate) const SURROUNDINGS_RATIO: usize = 4;
/// A derived field that looks further than this is smooth enough to be taken from the overview.
const MAX_DERIVED_HALO_SAMPLES: usize = 256;

/// How far from a sample its inputs can lie, and so what a tile needs of the land around it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reach {
    #[default]
    Point,
    Samples(usize),
    Meters(f32),
    /// Inputs can lie anywhere. A tile has a halo of this many cells of `Fields::surroundings`, and the operator reads
    /// those beyond the halo.
    Far(usize),
    /// The derived field has no detail finer than the overview's, so a tile resamples it from the overview.
    Overview,
    /// The operator works on a whole-map grid of this size, and resamples the result to any other grid.
    OwnGrid(Dims),
    /// The operator works through `Domain::pyramid`, with a halo of this many samples on each level. A preview can stop
    /// at a coarse level.
    Pyramid(usize),
    /// The operator cannot work on a tile. The string tells the user why.
    WholeMap(String),
}

impl Reach {
    /// The halo that the operator itself needs, without the halos of the derived fields that it reads.
    pub(crate) fn halo_samples(&self, map: Lattice) -> usize {
        match *self {
            Self::Point | Self::Overview | Self::WholeMap(_) => 0,
            // Applying the resampled result may need the slope, and so one neighbour.
            Self::OwnGrid(_) => 1,
            Self::Samples(samples) | Self::Pyramid(samples) => samples,
            Self::Meters(meters) => {
                ((meters / map.cell_meters().min_element()).ceil() as usize).min(map.dims.longer_side())
            }
            Self::Far(cells) => {
                let side = map.dims.longer_side().min(SURROUNDINGS_RATIO * OVERVIEW_SIDES[0]);
                (cells * side / OVERVIEW_SIDES[0]).max(MIN_FAR_HALO_SAMPLES)
            }
        }
    }

    /// Whether a tile of `map` resamples a derived field of this reach from the overview instead of computing it.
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
    /// A cut takes the cover first, as with `Carries`. Ground that the step adds replaces cover, roads and rivers.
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
    /// The terrain's `resolution`, whatever grid is being built. Operators see 0 here: one that needs the resolution
    /// stores `Planner::scene_grid` when it is planned.
    pub scene_grid: Dims,
}

impl Hash for Globals {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { time_secs, sea_level_meters, scene_grid } = *self;
        (Bits(time_secs), sea_level_meters.map(Bits), scene_grid).hash(state);
    }
}

impl Globals {
    /// Blanks the globals that `access` does not declare, so that they reach neither the operator nor its key.
    pub(crate) fn seen_by(self, access: &Access) -> Self {
        let sees = |global| access.globals.contains(&global);
        Self {
            time_secs: if sees(Global::Time) { self.time_secs } else { 0.0 },
            sea_level_meters: self.sea_level_meters.filter(|_| sees(Global::SeaLevel)),
            scene_grid: Dims::square(0),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Access {
    pub reads: Vec<FieldId>,
    pub writes: Vec<FieldId>,
    /// Fields that are read only in order to be written again, as erosion adds to `wear`. Such a field costs nothing
    /// while nothing wants it, and keeps its values if the operator does not write it.
    pub updates: Vec<FieldId>,
    pub globals: Vec<Global>,
    pub reach: Reach,
    /// What becomes of earlier cover, if the step writes `HEIGHT`.
    pub cover_rule: CoverRule,
    /// Whether the step grows plants, and so runs again on land that later steps have changed.
    pub regrows: bool,
    /// Whether a derived field depends on land beyond its `reach`, as through the overview.
    pub looks_further: bool,
    /// The memory that an operator with `Reach::OwnGrid` takes, beyond the fields that it reads on that grid.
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

    pub fn looking_further(self) -> Self {
        Self { looks_further: true, ..self }
    }

    /// Whether a derived field would carry a local edit past its reach, if it were worked out on the whole edited land.
    /// A field that needs the whole map is meant to.
    pub(crate) fn spreads_edits(&self) -> bool {
        self.looks_further || matches!(self.reach, Reach::Meters(_) | Reach::Far(_) | Reach::Overview)
    }

    pub fn outputs(&self) -> impl Iterator<Item = &FieldId> {
        self.writes.iter().chain(&self.updates)
    }

    /// The fields that the operator reads in order to give the `wanted` outputs.
    pub(crate) fn inputs_for<'a>(&'a self, wanted: &'a [FieldId]) -> impl Iterator<Item = &'a FieldId> {
        self.reads.iter().chain(self.updates.iter().filter(|id| wanted.contains(id)))
    }
}
