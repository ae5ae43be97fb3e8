//! Live processes at one moment: for pictures, exports and checkpoints.

use std::collections::BTreeSet;
use std::sync::Arc;

use talweg_core::{Key, Keyed};
use talweg_fields::{COVERS, Dims, Domain, FieldId, Grid, HEIGHT, SharedGrid};
use talweg_graph::{Checkpoint, FieldSet, Result};
use talweg_loader::Memo;
use talweg_runtime::{LandChange, LiveFields};

use super::track::Track;
use super::{ProcessSetup, device_overlay};

/// The state of every live process at one moment. Clones share their data.
#[derive(Clone, Default)]
pub struct LiveState {
    pub(super) tracks: Vec<Track>,
}

impl LiveState {
    /// Whether this state began from exactly the code and land of `setup`.
    pub fn is_of(&self, setup: &ProcessSetup) -> bool {
        self.tracks.iter().map(|track| track.start.key).eq(setup.starts.iter().map(|start| start.key))
    }

    pub fn warnings(&self) -> impl Iterator<Item = talweg_core::Diagnostic> {
        self.tracks.iter().filter_map(|track| track.latest.warning())
    }

    fn land_movers(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.has_moved_on() && track.start.plan.height_field().is_some())
    }

    /// The finest grid on which a process has moved the land, if any has.
    pub fn moved_domain(&self) -> Option<Domain> {
        self.land_movers().map(|track| track.start.surroundings.domain).max_by_key(|domain| domain.dims().samples())
    }

    /// How much deeper a cover, such as `ICE`, has grown as part of the land. `None` if no process has moved it.
    /// The state must be in main memory.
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
}

impl Checkpoint for LiveState {
    fn size_bytes(&self) -> usize {
        self.tracks.iter().map(Track::size_bytes).sum()
    }
}

impl LiveFields for LiveState {
    fn key(&self) -> Option<Key> {
        Some(Key::of(&self.tracks.iter().map(Track::key).collect::<Vec<_>>()))
    }

    fn has_moved_on(&self) -> bool {
        self.tracks.iter().any(Track::has_moved_on)
    }

    fn has_moved_land(&self) -> bool {
        self.moved_domain().is_some()
    }

    fn overlay(&self, fields: &mut FieldSet, wanted: &BTreeSet<FieldId>, memo: &mut Memo) -> Result<LandChange> {
        let heights_before = fields.keyed_shared(&HEIGHT);
        let mut device = None;
        for track in self.tracks.iter().filter(|track| track.has_moved_on()) {
            let plan = &track.start.plan;
            // A probe is looked at on the CPU in any case.
            let is_probed = plan.probe_id().is_some_and(|id| wanted.contains(&id));
            match &track.on_device {
                Some(frame) if !is_probed && frame.device.holds(fields.domain.dims()) => {
                    device_overlay::overlay(&track.start, frame, fields, wanted, memo)?;
                    device = plan.height_field().map(|_| &frame.device).or(device);
                }
                _ => {
                    let mut track = track.clone();
                    track.read_back()?;
                    overlay_in_memory(&track, fields, wanted);
                }
            }
        }
        match device {
            Some(device) => device_overlay::settle_land(device, &heights_before, fields, memo),
            None if self.has_moved_land() => Ok(LandChange::InMemory),
            None => Ok(LandChange::None),
        }
    }

    fn totals(&self) -> Result<Vec<(String, f64)>> {
        let agents = self.tracks.iter().filter(|track| !track.start.plan.layout().is_solver);
        let mut totals: Vec<_> =
            agents.map(|track| (format!("{}.count", track.start.plan.name), track.latest.count() as f64)).collect();
        for track in &self.tracks {
            let state = &track.latest;
            let sum_in_memory =
                |(id, ..): (FieldId, _, _)| state.field(&id, state.plan.dims).map(|grid| (id, grid.sum()));
            let sums = match &track.on_device {
                Some(frame) => frame.totals()?,
                None => state.plan.fields().filter_map(sum_in_memory).collect(),
            };
            totals.extend(sums.into_iter().map(|(id, sum)| (id.name().to_owned(), sum)));
        }
        Ok(totals)
    }

    fn move_land(&self, mut heights: SharedGrid) -> SharedGrid {
        for track in self.land_movers() {
            if let Some(moved) = track.move_land(heights.read_back()) {
                heights = SharedGrid::from(moved);
            }
        }
        heights
    }
}

/// The CPU reference of `device_overlay::overlay`.
fn overlay_in_memory(track: &Track, fields: &mut FieldSet, wanted: &BTreeSet<FieldId>) {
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
