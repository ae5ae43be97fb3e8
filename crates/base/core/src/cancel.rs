//! Stopping work that a newer edit has made pointless.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Tells work to stop. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct CancelFlag {
    is_set: Arc<AtomicBool>,
    before_check: Option<fn()>,
}

impl CancelFlag {
    /// A flag that calls `before_check` whenever it is checked, for a host whose threads take turns.
    pub fn calling(before_check: Option<fn()>) -> Self {
        Self { before_check, ..Self::default() }
    }

    /// The underlying flag, for a signal handler to set.
    pub fn shared(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.is_set)
    }

    pub fn cancel(&self) {
        self.is_set.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.is_set.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if let Some(call) = self.before_check {
            call();
        }
        if self.is_set() { Err(Cancelled) } else { Ok(()) }
    }
}
