//! Threads on which users' shaders can be compiled, and waiting for them.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
pub use std::thread::{JoinHandle, sleep};
use std::time::Duration;

use talweg_core::CancelFlag;

/// The wait of a thread that has more to do at once, and only looks for messages.
pub const BRIEFEST_WAIT: Duration = Duration::ZERO;

/// The stack size for compiling, since naga recurses over expressions. It holds the longest statement that the linker
/// lets through, with room to spare; only the pages that are touched cost memory.
const STACK_BYTES: usize = 512 << 20;

/// The stack size of the pool's threads, where the interpreter compiles shaders that naga has been through already.
const POOL_STACK_BYTES: usize = 16 << 20;

/// Starts rayon's pool, before anything has used that.
pub fn start_pool() {
    rayon::ThreadPoolBuilder::new()
        .stack_size(POOL_STACK_BYTES)
        .build_global()
        .expect("the system cannot start a thread");
}

/// Starts a thread on which users' shaders can be compiled.
pub fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    thread::Builder::new()
        .name(name.to_owned())
        .stack_size(STACK_BYTES)
        .spawn(work)
        .expect("the system cannot start a thread")
}

/// Waits for a message. Returns `None` once there can be no more.
pub fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    receiver.recv().ok()
}

pub fn receive_within<T>(receiver: &Receiver<T>, timeout: Duration) -> Result<T, RecvTimeoutError> {
    receiver.recv_timeout(timeout)
}

/// Marks a place where long work may be interrupted. The system does that by itself.
pub fn give_way() {}

/// The flag for long work, each check of which is a `give_way`.
pub fn flag_for_long_work() -> CancelFlag {
    CancelFlag::default()
}

/// Runs `work` on a thread on which users' shaders can be compiled, and waits for it.
pub fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let outcome = worker.expect("the system cannot start a thread").join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
