//! Land that is only a step on the way.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Comes with unfinished land, so that its builder can learn when that land has been drawn. Clones share one flag.
#[derive(Clone, Default)]
pub struct Preview {
    is_released: Arc<AtomicBool>,
}

impl Preview {
    /// Says that the land has been drawn, or never will be.
    pub fn release(&self) {
        self.is_released.store(true, Relaxed);
    }

    pub fn is_released(&self) -> bool {
        self.is_released.load(Relaxed)
    }
}
