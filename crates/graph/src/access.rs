//! What an operator declares.

use std::hash::{Hash, Hasher};

use talweg_core::Bits;
use talweg_fields::{Dims, FieldId};

/// How far from a sample its inputs can lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    Point,
    Samples(usize),
    /// Anywhere, and on any grid.
    WholeMap,
    /// The same, working through `Domain::ladder`. A preview can stop it early.
    Ladder,
}

impl Reach {
    /// Of one operator after another.
    pub(crate) fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Samples(a), Self::Samples(b)) => Self::Samples(a + b),
            _ => self.max(other),
        }
    }
}

/// Names a member of `Globals`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Global {
    Time,
    SeaLevel,
    OwnGrid,
}

/// What operators can be told besides fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Globals {
    pub time_secs: f32,
    pub sea_level_meters: Option<f32>,
    /// The terrain's `resolution`, whatever grid is being built.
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
            own_grid: if sees(Global::OwnGrid) { self.own_grid } else { Dims::square(0) },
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
