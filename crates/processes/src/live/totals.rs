//! The sum of each live field over its samples, as time goes on.

use std::collections::BTreeMap;

use super::LiveState;

/// When a field's series reaches this many points, every other point is dropped.
const MAX_POINTS: usize = 2000;

/// A series of points for each field's name. A point is the seconds on the clock, and the field's sum then.
pub type Totals = BTreeMap<String, Vec<[f64; 2]>>;

impl LiveState {
    /// Adds a point for each field at `time_secs`, replacing any points from that time on.
    pub fn add_to_totals(&self, totals: &mut Totals, time_secs: f64) {
        for state in self.tracks.iter().map(|track| &track.latest) {
            for (id, ..) in state.plan.fields() {
                let points = totals.entry(id.name().to_owned()).or_default();
                points.retain(|point| point[0] < time_secs);
                if points.len() >= MAX_POINTS {
                    *points = points.iter().step_by(2).copied().collect();
                }
                if let Some(grid) = state.field(&id, state.plan.dims) {
                    points.push([time_secs, grid.sum()]);
                }
            }
        }
    }
}
