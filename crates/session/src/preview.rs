//! Pacing the previews of a build.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use talweg_core::CancelFlag;

/// Comes with land that is only a step on the way. A software adapter shares the processor with erosion, so erosion
/// waits for such land to be drawn.
#[derive(Clone, Default)]
pub struct Preview {
    is_drawn: Arc<AtomicBool>,
}

impl Preview {
    /// A window that is hidden draws nothing.
    const LONGEST_WAIT: Duration = Duration::from_millis(400);

    pub fn release(&self) {
        self.is_drawn.store(true, Relaxed);
    }

    pub fn wait_until_drawn(&self, cancel: &CancelFlag) {
        let start = Instant::now();
        while !self.is_drawn.load(Relaxed) && cancel.check().is_ok() && start.elapsed() < Self::LONGEST_WAIT {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
