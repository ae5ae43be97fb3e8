//! What a desktop or a browser lends to an engine: its disk, memory, threads and clock. Internal to Talweg: no stable
//! interface.
//!
//! `desktop` and `browser` offer the same names, so that the crates above need not know which they run on.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod disk_cache;
pub mod record;
mod text_file;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

#[cfg(target_family = "wasm")]
pub use browser::{Watcher, disk, page, threads};
#[cfg(not(target_family = "wasm"))]
pub use desktop::{Watcher, disk, keep_digests_in, threads};
pub use disk_cache::DiskCache;
use talweg_core::{Clock, Files, Key, MemoryCap, Storage};
pub use text_file::TextFile;
pub use threads::on_big_stack;
pub use web_time::Instant;

/// The files that a `Watcher` has seen change, each with the key of what it then held, or `None` if it could not be read.
pub type ChangedFiles = BTreeMap<PathBuf, Option<Key>>;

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
