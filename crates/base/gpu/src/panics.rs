//! Catching the panics with which wgpu and egui answer a lost device.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use crate::GpuError;

/// Says why a device was lost, once it has been.
pub type Loss = Arc<OnceLock<GpuError>>;

thread_local! {
    /// The `Loss` of the device that this thread is using within `catch`.
    static WATCHED: Cell<Option<Loss>> = const { Cell::new(None) };
}

/// Runs `work`, and returns `None` if it panicked and the device is lost. Any other panic is a bug, and propagates.
pub fn catch<T>(loss: &Loss, work: impl FnOnce() -> T) -> Option<T> {
    let outer = WATCHED.replace(Some(Arc::clone(loss)));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    WATCHED.set(outer);
    match outcome {
        Ok(result) => Some(result),
        Err(_) if loss.get().is_some() => None,
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// For a panic hook: whether this thread's panic comes of a lost device, and is about to be caught.
pub fn is_panic_expected() -> bool {
    WATCHED.try_with(Cell::take).ok().flatten().is_some_and(|loss| loss.get().is_some())
}
