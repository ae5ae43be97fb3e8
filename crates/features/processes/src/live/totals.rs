//! The counts and sums of all that is live, as time goes on.

use std::collections::BTreeMap;

use talweg_graph::Result;
use talweg_runtime::Frame;

/// When a series reaches this many points, every other point is dropped.
const MAX_POINTS: usize = 2000;

/// A series of points for each name. A point is the seconds on the clock, and the count or sum then.
pub type Totals = BTreeMap<String, Vec<[f64; 2]>>;

/// Adds a point to each series at `time_secs`, replacing any points from that time on.
pub fn add_to_totals(totals: &mut Totals, frame: &Frame, time_secs: f64) -> Result<()> {
    for (name, total) in frame.totals()? {
        let points = totals.entry(name).or_default();
        points.retain(|point| point[0] < time_secs);
        if points.len() >= MAX_POINTS {
            *points = points.iter().step_by(2).copied().collect();
        }
        points.push([time_secs, total]);
    }
    Ok(())
}
