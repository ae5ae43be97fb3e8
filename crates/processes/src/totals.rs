//! The sum of each live field over its samples, as time goes on.

use std::collections::BTreeMap;

use crate::ProcessState;

/// Past this, every other point is dropped.
const MAX_POINTS: usize = 2000;

/// By the field's name: the seconds since the first step began, and the sum.
pub type Totals = BTreeMap<String, Vec<[f64; 2]>>;

pub fn record(totals: &mut Totals, state: &ProcessState) {
    let time_secs = state.steps_done as f64 * f64::from(state.plan.step_secs.0);
    for (id, ..) in state.plan.fields() {
        let points = totals.entry(id.name().to_owned()).or_default();
        // It may have started again, or changed its `dt`.
        points.retain(|point| point[0] < time_secs);
        if points.len() >= MAX_POINTS {
            *points = points.iter().step_by(2).copied().collect();
        }
        points.extend(state.field(&id, state.plan.dims).map(|grid| [time_secs, grid.sum()]));
    }
}
