//! Threads on which users' shaders can be compiled.

use std::thread;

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
pub fn spawn_with_big_stack<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<thread::JoinHandle<T>> {
    thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES).spawn(work)
}

/// Runs `work` on a thread on which users' shaders can be compiled, and waits for it.
pub fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let outcome = worker.expect("the system cannot start a thread").join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
