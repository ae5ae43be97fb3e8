//! The sum of each live field over its samples, as time goes on.

use std::collections::BTreeMap;

use talweg_fields::FieldId;
use talweg_graph::Result;

use super::LiveState;

/// When a field's series reaches this many points, every other point is dropped.
const MAX_POINTS: usize = 2000;

/// A series of points for each field's name. A point is the seconds on the clock, and the field's sum then.
pub type Totals = BTreeMap<String, Vec<[f64; 2]>>;

impl LiveState {
    /// Adds a point for each field at `time_secs`, replacing any points from that time on.
    pub fn add_to_totals(&self, totals: &mut Totals, time_secs: f64) -> Result<()> {
        for track in &self.tracks {
            let state = &track.latest;
            let sum_in_memory =
                |(id, ..): (FieldId, _, _)| state.field(&id, state.plan.dims).map(|grid| (id, grid.sum()));
            let sums = match &track.on_device {
                Some(frame) => frame.totals()?,
                None => state.plan.fields().filter_map(sum_in_memory).collect(),
            };
            for (id, sum) in sums {
                let points = totals.entry(id.name().to_owned()).or_default();
                points.retain(|point| point[0] < time_secs);
                if points.len() >= MAX_POINTS {
                    *points = points.iter().step_by(2).copied().collect();
                }
                points.push([time_secs, sum]);
            }
        }
        Ok(())
    }
}
