//! The water balance.

/// The water balance since the start, in cubic metres. `added` is the sum of `drained`, `evaporated` and `held`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WaterBudget {
    pub added: f64,
    pub drained: f64,
    pub evaporated: f64,
    pub held: f64,
    /// Each spring's rate times the time.
    pub asked_of_springs: f64,
    /// The part of `asked_of_springs` that is not in `added`, because a spring is off the terrain or is too weak to
    /// count beside the water that is there.
    pub undelivered: f64,
    /// The sediment that has left over an open edge.
    pub carried_off: f64,
}

impl WaterBudget {
    /// A warning for the user, if more of the springs' water is missing than rounding explains.
    pub fn shortfall(&self) -> Option<String> {
        (self.undelivered > 1e-3 * self.asked_of_springs).then(|| {
            format!(
                "{:.4} m³ of the springs' water was not delivered: a spring lies off the terrain, or is too weak to count on cells this large beside water this deep",
                self.undelivered
            )
        })
    }
}
