//! Operators' results, kept within a memory budget.
//!
//! A result is dropped when no operator of the scene could ask for it any more. Past the budget, the least recently
//! used results are dropped too.

use std::any::Any;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use talweg_core::{Key, MemoryCap, ResultStore};
use talweg_fields::{Dims, Grid};
use talweg_scene::Outline;

/// Roughly the most memory that a build without erosion holds at once, for each sample.
pub(crate) const PEAK_BYTES_A_SAMPLE: usize = 16;
/// Roughly the most memory that a build with erosion holds at once, for each sample.
pub(crate) const PEAK_BYTES_A_SAMPLE_WITH_EROSION: usize = 56;
/// What local edits add to that, for the unedited land.
pub(crate) const UNEDITED_BYTES_A_SAMPLE: usize = 32;
const MIN_BUDGET_BYTES: usize = 2 << 30;
/// Room for two erosion passes with all their maps, so that editing the second does not rerun the first.
const BUDGET_BYTES_A_SAMPLE: usize = 48;
/// The largest output that `Cache::for_one_build` keeps. A larger one is seldom asked for twice, and is then
/// recomputed.
const MAX_OUTPUT_BYTES_IN_ONE_BUILD: usize = 32 << 20;

/// Something that an operator saves on the way to its outputs.
pub trait Checkpoint: Any + Send + Sync {
    fn size_bytes(&self) -> usize {
        0
    }

    /// Serialises work that the processes of one tiled build share. Without `to_bytes` and `from_bytes`, each process
    /// repeats the work.
    fn to_bytes(&self) -> Option<Vec<u8>> {
        None
    }

    fn from_bytes(_: &[u8]) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// For the survey of a local edit: the ground that the edit covers, if only the survey can tell.
    fn outline(&self) -> Option<&Outline> {
        None
    }

    /// For the survey of a local edit: what does not fit within the edit's reach.
    fn misfit(&self) -> Option<&'static str> {
        None
    }
}

impl Checkpoint for Grid {
    fn size_bytes(&self) -> usize {
        Self::size_bytes(self)
    }
}

/// What keeps an entry alive: an operator's key, and for a result on one grid, that grid.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    pub key: Key,
    pub grid: Option<Dims>,
}

#[derive(Clone)]
struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    owner: Owner,
    size_bytes: usize,
    used_at: u64,
}

#[derive(Default)]
pub struct Cache {
    entries: HashMap<Key, Entry>,
    /// The keys of the entries that take memory, by when they were last used.
    by_age: BTreeMap<u64, Key>,
    clock: u64,
    size_bytes: usize,
    budget_bytes: usize,
    /// The grid that is asked for, if nothing will be built twice.
    only_build: Option<Dims>,
    /// Whether the budget is set aside for now, because the same results are asked for again and again.
    is_holding: bool,
    /// Where checkpoints are shared with other processes.
    pub(crate) store: Option<Arc<dyn ResultStore>>,
    live_keys: HashSet<Key>,
    live_grids: HashSet<Dims>,
}

impl Cache {
    pub fn with_budget(budget_bytes: usize) -> Self {
        Self { budget_bytes, ..Self::default() }
    }

    /// A cache for a single build on a grid of `dims`. It keeps only what that build will ask for again.
    pub fn for_one_build(dims: Dims, memory: MemoryCap) -> Self {
        Self { only_build: Some(dims), ..Self::with_budget(Self::budget_bytes_for(dims, memory)) }
    }

    /// Sets where checkpoints are shared with other processes.
    pub fn share(&mut self, store: Option<Arc<dyn ResultStore>>) {
        self.store = store;
    }

    /// The budget for builds on a grid of `dims`. Under a cap on memory, each of an engine's two caches has a quarter
    /// of what a build leaves.
    pub fn budget_bytes_for(dims: Dims, memory: MemoryCap) -> usize {
        let left_bytes = memory.usable_bytes().saturating_sub(PEAK_BYTES_A_SAMPLE_WITH_EROSION * dims.samples());
        MIN_BUDGET_BYTES
            .max(BUDGET_BYTES_A_SAMPLE * dims.samples())
            .min((left_bytes / 4).max(MAX_OUTPUT_BYTES_IN_ONE_BUILD))
    }

    pub fn set_budget(&mut self, budget_bytes: usize) {
        self.budget_bytes = budget_bytes;
        self.evict();
    }

    pub fn size_bytes(&self) -> usize {
        self.size_bytes
    }

    /// Drops every result whose operator or grid has not been part of an evaluation since the last sweep.
    pub fn sweep(&mut self) {
        let keys = std::mem::take(&mut self.live_keys);
        let grids = std::mem::take(&mut self.live_grids);
        let is_live = |owner: Owner| keys.contains(&owner.key) && owner.grid.is_none_or(|grid| grids.contains(&grid));
        let dead: Vec<_> =
            self.entries.iter().filter(|(_, entry)| !is_live(entry.owner)).map(|(&key, _)| key).collect();
        for key in dead {
            self.remove(key);
        }
    }

    pub(crate) fn keep_alive(&mut self, keys: Vec<Key>, grids: impl IntoIterator<Item = Dims>) {
        self.live_keys.extend(keys);
        self.live_grids.extend(grids);
    }

    /// Empties a cache for a single build once the steps have run, since what follows has more use for the memory.
    pub(crate) fn finish_steps(&mut self) {
        if self.only_build.is_some() {
            *self = Self { only_build: self.only_build, ..Self::with_budget(self.budget_bytes) };
        }
    }

    pub(crate) fn set_holding(&mut self, is_holding: bool) {
        self.is_holding = is_holding;
        self.evict();
    }

    /// A copy for another thread, which holds all that it is given. The results themselves are shared.
    pub(crate) fn fork(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            size_bytes: self.size_bytes,
            clock: self.clock,
            is_holding: true,
            store: self.store.clone(),
            ..Self::default()
        }
    }

    /// Takes in what a fork has gained.
    pub(crate) fn absorb(&mut self, fork: Self) {
        for (key, Entry { value, owner, size_bytes, .. }) in fork.entries {
            if !self.has(key) {
                self.insert(key, owner, value, size_bytes);
            }
        }
        self.live_keys.extend(fork.live_keys);
        self.live_grids.extend(fork.live_grids);
    }

    pub(crate) fn has(&self, key: Key) -> bool {
        self.entries.contains_key(&key)
    }

    pub(crate) fn get<T: Any + Send + Sync>(&mut self, key: Key) -> Option<Arc<T>> {
        let entry = self.entries.get_mut(&key)?;
        if self.by_age.remove(&entry.used_at).is_some() {
            self.clock += 1;
            entry.used_at = self.clock;
            self.by_age.insert(self.clock, key);
        }
        Arc::clone(&entry.value).downcast().ok()
    }

    pub(crate) fn insert(&mut self, key: Key, owner: Owner, value: Arc<dyn Any + Send + Sync>, size_bytes: usize) {
        if let Some(asked) = self.only_build
            && let Some(grid) = owner.grid
            && (grid == asked || size_bytes > MAX_OUTPUT_BYTES_IN_ONE_BUILD)
        {
            return;
        }
        self.remove(key);
        self.clock += 1;
        self.size_bytes += size_bytes;
        if size_bytes > 0 {
            self.by_age.insert(self.clock, key);
        }
        self.entries.insert(key, Entry { value, owner, size_bytes, used_at: self.clock });
        self.evict();
    }

    fn evict(&mut self) {
        while self.size_bytes > self.budget_bytes
            && !self.is_holding
            && let Some((_, &oldest)) = self.by_age.first_key_value()
        {
            self.remove(oldest);
        }
    }

    fn remove(&mut self, key: Key) {
        if let Some(entry) = self.entries.remove(&key) {
            self.by_age.remove(&entry.used_at);
            self.size_bytes -= entry.size_bytes;
        }
    }
}
