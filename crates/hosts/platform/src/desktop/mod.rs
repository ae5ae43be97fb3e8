//! The operating system's own files and threads.

mod digest;
pub mod disk;
pub mod threads;
mod watch;

pub use digest::keep_digests_in;
pub use watch::Watcher;
