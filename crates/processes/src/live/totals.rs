//! The sum of each live field over its samples, as time goes on.

use std::collections::BTreeMap;

use super::LiveState;

/// Past this, every other point is dropped.
const MAX_POINTS: usize = 2000;

/// By the field's name: the seconds on the clock, and the sum.
pub type Totals = BTreeMap<String, Vec<[f64; 2]>>;

impl LiveState {
    /// It takes the place of any points from this time on.
    pub fn add_to_totals(&self, totals: &mut Totals, time_secs: f64) {
        for state in self.tracks.iter().map(|track| &track.latest) {
            for (id, ..) in state.plan.fields() {
                let points = totals.entry(id.name().to_owned()).or_default();
                points.retain(|point| point[0] < time_secs);
                if points.len() >= MAX_POINTS {
                    *points = points.iter().step_by(2).copied().collect();
                }
                points.extend(state.field(&id, state.plan.dims).map(|grid| [time_secs, grid.sum()]));
            }
        }
    }
}
