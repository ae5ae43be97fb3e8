//! An engine behind a few blocking calls, which the Python package and the C interface share. Internal to Talweg: no stable
//! interface.

mod area;
mod copies;
mod failure;
mod runner;
mod worker;

pub use area::Area;
pub use copies::{Copies, CopyPose};
pub use failure::Failure;
pub use runner::Runner;
pub use worker::{Source, Worker};
