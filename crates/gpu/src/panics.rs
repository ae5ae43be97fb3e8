//! Catching the panics with which wgpu and egui answer a lost device, without their being printed.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, OnceLock};

use crate::GpuError;

/// Says why a device was lost, once it has been.
pub type Loss = Arc<OnceLock<GpuError>>;

thread_local! {
    /// The `Loss` of the device that this thread is using within `catch`.
    static WATCHED: Cell<Option<Loss>> = const { Cell::new(None) };
}

/// Runs `work`, and returns `None` if it panicked and the device is lost. Any other panic is a bug, and propagates.
pub fn catch<T>(loss: &Loss, work: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if WATCHED.try_with(Cell::take).ok().flatten().is_none_or(|loss| loss.get().is_none()) {
                usual(info);
            }
        }));
    });
    let outer = WATCHED.replace(Some(Arc::clone(loss)));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    WATCHED.set(outer);
    match outcome {
        Ok(result) => Some(result),
        Err(_) if loss.get().is_some() => None,
        Err(payload) => panic::resume_unwind(payload),
    }
}
