//! The unit in which depths are counted.
//!
//! Thirty bits cannot hold both a deep tank and a tick of a small spring on a wide cell. So the quantum grows before the
//! deepest sample would overflow, and shrinks while a source would be lost to rounding. It is always a power of two, so
//! that scaling by it rounds nothing.

use talweg_exact::ExactMath;
use talweg_fields::{Grid, Lattice};

/// Must match `FULL_QUANTA` in `water/state.wgsl`.
const FULL_QUANTA: f32 = (1 << 30) as f32;
/// A source that gives this many quanta in a tick is counted to well within a thousandth.
pub const AMPLE_QUANTA: f32 = (1 << 14) as f32;
const SMALLEST_METERS: f32 = 1e-18;

fn power_of_two_above(value: f32) -> f32 {
    2_f32.exact_powi(value.exact_log2().ceil() as i32)
}

/// The quantum that suits most water on this land, and all sediment.
pub fn usual_meters(heights: &Grid, lattice: Lattice) -> f32 {
    let (lowest, highest) = heights.range();
    power_of_two_above((2.0 * (highest - lowest)).max(lattice.size_meters.max_element() / 4.0)) / FULL_QUANTA
}

/// The quantum for the coming tick, which is `current_meters` if that will do.
///
/// `deepest_meters` is the most that a sample can come to hold by pouring. `weakest_meters` is the least that a source moves
/// in all, as a depth on one sample.
pub fn fitted_meters(current_meters: f32, deepest_meters: f32, weakest_meters: Option<f32>) -> f32 {
    // Flow may deepen a sample within the tick, so there is room to spare. The gap between the limits keeps the quantum
    // from changing back and forth.
    let roomy = power_of_two_above((8.0 * deepest_meters / FULL_QUANTA).max(SMALLEST_METERS));
    match weakest_meters {
        _ if deepest_meters > current_meters * FULL_QUANTA / 2.0 => roomy,
        Some(weakest) if weakest < AMPLE_QUANTA * current_meters => {
            power_of_two_above(weakest / AMPLE_QUANTA / 2.0).max(roomy).min(current_meters)
        }
        _ => current_meters,
    }
}
