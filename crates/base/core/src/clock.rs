//! Wall time, as far as a host chooses to tell it.

use std::time::Duration;

/// Gives the time since any fixed moment. It serves for reports and for cutting work short, and never changes a result.
#[derive(Clone, Copy)]
pub struct Clock(pub fn() -> Duration);

impl Clock {
    /// A clock on which all work takes no time.
    pub const STOPPED: Self = Self(|| Duration::ZERO);

    pub fn now(self) -> Duration {
        self.0()
    }

    pub fn since(self, start: Duration) -> Duration {
        self.now().saturating_sub(start)
    }
}
