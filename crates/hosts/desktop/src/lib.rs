//! What a desktop lends to an engine: its disk, memory, threads and clock. Internal to Talweg: no stable interface.

mod digest;
pub mod disk;
mod disk_cache;
pub mod record;
mod text_file;
mod threads;
mod watch;

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

pub use digest::keep_digests_in;
pub use disk_cache::DiskCache;
use talweg_core::{Clock, Files, MemoryCap, Storage};
pub use text_file::TextFile;
pub use threads::{on_big_stack, spawn_with_big_stack, start_pool};
pub use watch::Watcher;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);
static MEMORY_CAP_BYTES: OnceLock<usize> = OnceLock::new();

pub const CLOCK: Clock = Clock(|| START.elapsed());

/// Caps the memory of every `storage` that is made from now on.
pub fn cap_memory(bytes: usize) {
    _ = MEMORY_CAP_BYTES.set(bytes);
}

/// The disk, with the process's cap on memory.
pub fn storage() -> Storage {
    Storage { store: Arc::new(disk::Disk), memory: MemoryCap(MEMORY_CAP_BYTES.get().copied()) }
}

/// A new snapshot of the disk's files.
pub fn files() -> Files {
    Files::new(&storage())
}
