//! Deferring Ctrl+C until the files that are being written are consistent.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use talweg_core::CancelFlag;

#[derive(Default)]
struct Signals {
    ends_at_once: Arc<AtomicBool>,
    received: Arc<AtomicUsize>,
    cancel: CancelFlag,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals::default();
    for signal in [SIGINT, SIGTERM] {
        // The handlers run in this order, so the first signal only cancels and a second ends the program.
        _ = flag::register_conditional_default(signal, Arc::clone(&signals.ends_at_once));
        _ = flag::register_usize(signal, Arc::clone(&signals.received), signal as usize);
        _ = flag::register(signal, signals.cancel.shared());
        _ = flag::register(signal, Arc::clone(&signals.ends_at_once));
    }
    signals
});

/// Runs `work`. A signal that arrives meanwhile cancels the work, and ends the program once `work` has returned.
pub fn deferred<T>(work: impl FnOnce(&CancelFlag) -> T) -> T {
    SIGNALS.ends_at_once.store(false, SeqCst);
    let outcome = work(&SIGNALS.cancel);
    SIGNALS.ends_at_once.store(true, SeqCst);
    if let signal @ 1.. = SIGNALS.received.load(SeqCst) {
        _ = low_level::emulate_default_handler(signal as i32);
    }
    outcome
}
