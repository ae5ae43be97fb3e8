//! Files and threads in a web worker, which has neither. `web/src/worker.ts` is the other side of this.

pub mod disk;
mod file_set;
mod host;
pub mod page;
mod store;
pub mod threads;

pub use store::Watcher;
