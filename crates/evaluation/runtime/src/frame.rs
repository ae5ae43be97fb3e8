//! A runtime at one time, ready to show.

use std::any::Any;
use std::sync::Arc;

use talweg_core::{Bits, Diagnostic, Key};

use crate::LiveFields;

/// Clones share their data.
#[derive(Clone, Default)]
pub struct Frame {
    pub time_secs: f32,
    /// In the order in which the parts step.
    pub parts: Vec<Arc<dyn LiveFields>>,
    /// What has stopped the clock.
    pub fault: Option<Diagnostic>,
}

impl Frame {
    /// The frame of a scene in which nothing has been simulated.
    pub fn at(time_secs: f32) -> Self {
        Self { time_secs, ..Self::default() }
    }

    /// Differs between two frames that give other fields.
    pub fn key(&self) -> Key {
        let parts: Vec<_> = self.parts.iter().filter_map(|part| part.key()).collect();
        Key::of(&(Bits(self.time_secs), parts, self.fault.is_some()))
    }

    pub fn part<T: LiveFields>(&self) -> Option<&T> {
        self.parts.iter().find_map(|part| (&**part as &dyn Any).downcast_ref())
    }

    pub fn remove<T: LiveFields>(&mut self) {
        self.parts.retain(|part| !(&**part as &dyn Any).is::<T>());
    }

    /// The counts and sums of all parts, by name. A sum whose name a count has taken gets `.total` after it.
    pub fn totals(&self) -> talweg_graph::Result<Vec<(String, f64)>> {
        let mut totals = Vec::<(String, f64)>::new();
        for part in &self.parts {
            for (mut name, total) in part.totals()? {
                while totals.iter().any(|(other, _)| *other == name) {
                    name += ".total";
                }
                totals.push((name, total));
            }
        }
        Ok(totals)
    }

    pub fn has_moved_on(&self) -> bool {
        self.parts.iter().any(|part| part.has_moved_on())
    }

    pub fn has_moved_land(&self) -> bool {
        self.parts.iter().any(|part| part.has_moved_land())
    }
}
