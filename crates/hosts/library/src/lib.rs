//! An engine behind a few blocking calls, which the Python package and the C interface share. Internal to Talweg: no stable
//! interface.

mod area;
mod copies;
mod runner;
mod worker;

pub use area::Area;
pub use copies::{Copies, CopyPose};
pub use runner::{Failure, Runner};
pub use worker::{Source, Worker};
