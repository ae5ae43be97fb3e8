//! Live processes at one moment, on the CPU: for pictures, exports and checkpoints.

use std::collections::BTreeSet;
use std::sync::Arc;

use talweg_core::{Key, Keyed};
use talweg_fields::{COVERS, Dims, Domain, FieldId, Grid, HEIGHT, SharedGrid};
use talweg_graph::{Checkpoint, FieldSet};

use super::LiveSetup;
use crate::ProcessState;
use crate::state::moved_land;

/// Times and steps are `f32`, in which three steps of 0.1 s can be a hair more than 0.3 s.
const TIME_TOLERANCE: f64 = 3e-7;

/// A time on the clock, and the steps that were done by then. Later steps are timed from it.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub time_secs: f64,
    pub steps_done: u64,
}

/// One live entity.
#[derive(Clone)]
pub(super) struct Track {
    /// The state as the stack left it.
    pub start: Keyed<Arc<ProcessState>>,
    /// The state as it was last read back.
    pub latest: Keyed<Arc<ProcessState>>,
    pub origin: Origin,
}

impl Track {
    pub fn starting(start: &Keyed<Arc<ProcessState>>, time_secs: f64) -> Self {
        Self { start: start.clone(), latest: start.clone(), origin: Origin { time_secs, steps_done: start.steps_done } }
    }

    pub fn has_moved_on(&self) -> bool {
        self.latest.key != self.start.key
    }

    pub fn step_secs(&self) -> f64 {
        self.start.plan.clock_secs.0.into()
    }

    pub fn steps_due(&self, time_secs: f64) -> u64 {
        let elapsed_secs = time_secs * (1.0 + TIME_TOLERANCE) - self.origin.time_secs;
        self.origin.steps_done.saturating_add((elapsed_secs / self.step_secs()) as u64)
    }

    /// The time on the clock when so many steps are done.
    pub fn time_of(&self, steps: u64) -> f64 {
        self.origin.time_secs + (steps - self.origin.steps_done) as f64 * self.step_secs()
    }

    fn move_land(&self, land: &Grid) -> Option<Grid> {
        let before = self.start.height()?;
        let after = self.latest.height()?;
        Some(moved_land(land, talweg_fields::Region::whole(land.dims()), Some(&before), &after))
    }
}

/// The state of every live process at one moment. Clones share their data.
#[derive(Clone, Default)]
pub struct LiveState {
    pub(super) tracks: Vec<Track>,
}

impl LiveState {
    pub fn key(&self) -> Key {
        Key::of(&self.tracks.iter().map(|track| track.latest.key).collect::<Vec<_>>())
    }

    pub fn size_bytes(&self) -> usize {
        self.tracks.iter().map(|track| track.latest.size_bytes()).sum()
    }

    /// Whether any process has run or been painted since the stack left it.
    pub fn has_moved_on(&self) -> bool {
        self.tracks.iter().any(Track::has_moved_on)
    }

    /// Whether this state began from exactly the code and land of `setup`.
    pub fn is_of(&self, setup: &LiveSetup) -> bool {
        self.tracks.iter().map(|track| track.start.key).eq(setup.starts.iter().map(|start| start.key))
    }

    /// Replaces the stack's `wanted` fields with those of the live processes, and adds their changes of height.
    pub fn overlay(&self, fields: &mut FieldSet, wanted: &BTreeSet<FieldId>) {
        for track in self.tracks.iter().filter(|track| track.has_moved_on()) {
            let latest = &track.latest;
            let dims = fields.domain.dims();
            for id in wanted {
                let Some(grid) = latest.field(id, dims) else { continue };
                let cover_at_start = if COVERS.contains(id) { track.start.field(id, dims) } else { None };
                let (key, value) = match cover_at_start {
                    // The stack has fitted the cover to the fine land, so only its change is added.
                    Some(at_start) => {
                        let fitted = fields.keyed(id);
                        let mut depths = Arc::unwrap_or_clone(grid);
                        depths.merge(&at_start, |now, at_start| now - at_start);
                        depths.merge(&fitted, |change, depth| (depth + change).max(0.0));
                        (Key::of(&(latest.key, fitted.key)), Arc::new(depths))
                    }
                    None => (Key::of(&(latest.key, id)), grid),
                };
                fields.replace(id.clone(), Keyed { key, value });
            }
            let land = fields.keyed(&HEIGHT);
            if let Some(moved) = track.move_land(&land) {
                fields.replace(HEIGHT, Keyed { key: Key::of(&(land.key, latest.key)), value: Arc::new(moved) });
            }
            fields.replace_payload(latest.plan.state_id(), latest.clone());
        }
    }

    fn land_movers(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.has_moved_on() && track.start.plan.height_field().is_some())
    }

    /// The finest grid on which a process has moved the land, if any has.
    pub fn moved_domain(&self) -> Option<Domain> {
        self.land_movers().map(|track| track.start.surroundings.domain).max_by_key(|domain| domain.dims().samples())
    }

    /// How much deeper a cover, such as `ICE`, has grown as part of the land. `None` if no process has moved it.
    pub fn cover_change(&self, cover: &FieldId, dims: Dims) -> Option<Grid> {
        let mut sum: Option<Grid> = None;
        for track in self.land_movers() {
            let Some(before) = track.start.field(cover, dims) else { continue };
            let Some(after) = track.latest.field(cover, dims) else { continue };
            let sum = sum.get_or_insert_with(|| Grid::zeros(dims));
            sum.merge(&after, |sum, after| sum + after);
            sum.merge(&before, |sum, before| sum - before);
        }
        sum
    }

    /// Adds every process's change of height to `heights`, which may be on any grid.
    pub fn move_land(&self, mut heights: SharedGrid) -> SharedGrid {
        for track in self.land_movers() {
            if let Some(moved) = track.move_land(&heights) {
                heights = SharedGrid::from(moved);
            }
        }
        heights
    }
}
