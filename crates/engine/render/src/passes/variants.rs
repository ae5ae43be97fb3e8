//! Pipelines that are made on first use, since a scene needs few of those that it could.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use wgpu::RenderPipeline;

pub struct Variants<Key>(Mutex<HashMap<Key, RenderPipeline>>);

impl<Key> Default for Variants<Key> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: Eq + Hash> Variants<Key> {
    pub fn get(&self, key: Key, build: impl FnOnce() -> RenderPipeline) -> RenderPipeline {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(build).clone()
    }
}

/// What a scene has, of the things whose code an `override` leaves out of a pipeline otherwise.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Features {
    pub has_clouds: bool,
    pub has_fog: bool,
    pub has_solids: bool,
    pub has_waterfalls: bool,
    /// Whether the picture that is tone mapped has its exposure and bloom already.
    pub is_composed: bool,
}

impl Features {
    /// The overrides that are set, by their ids.
    pub fn constants(self) -> Vec<(&'static str, f64)> {
        let all = [
            ("0", self.has_clouds),
            ("1", self.has_fog),
            ("2", self.has_solids),
            ("3", self.is_composed),
            ("4", self.has_waterfalls),
        ];
        all.into_iter().filter(|(_, is_set)| *is_set).map(|(id, _)| (id, 1.0)).collect()
    }
}
