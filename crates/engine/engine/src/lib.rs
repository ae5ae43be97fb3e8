//! Talweg without a host. Internal to Talweg: no stable interface.
//!
//! An `Engine` plans, evaluates, steps and draws, by plain calls. It starts no thread, reads no clock and opens no file
//! but through its `Host`, so that a window, a command, a browser or a game can each drive one in its own way.

mod assembler;
mod close_up;
mod engine;
mod host;
mod land_builder;
mod picture;
mod plan;
mod preview;
mod report;
mod request;
mod stepper;
mod stroke_preview;

pub use close_up::CloseUp;
pub use engine::{Engine, StackState, Unfinished};
pub use host::{Control, Host, Settings};
pub use land_builder::{BuiltLand, LandBuilder, LandOutcome, LandRequest};
pub use picture::Drawable;
pub use plan::{Plan, TiledExport};
pub use preview::Preview;
pub use report::{Product, Report};
pub use request::{Goal, Request, SimulationRequest};
pub use stepper::{RunReport, Series};
pub use stroke_preview::StrokePreview;
