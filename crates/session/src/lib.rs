//! One open scene, and the threads that keep its result up to date. Internal to Talweg: no stable interface.
//!
//! The window and every command that builds land go through a `Session`. Its coordinator plans, and assembles pictures and exports from
//! finished land, which is quick. Its stack worker builds that land, which is not, and carries on for as long as the same
//! fields are asked of it. So a colour edit shows at once during erosion.
//!
//! This crate never knows egui or winit.

mod assembler;
mod background;
mod batch_run;
mod coordinator;
mod messages;
mod picture;
mod plan;
mod preview;
mod request;
mod retries;
mod session;
mod stack_worker;
mod status;
mod stroke_preview;

pub use background::{BackgroundJob, Moment};
pub use batch_run::RunReport;
pub use picture::{Drawable, Viewport, render_still};
pub use request::{Goal, Options};
pub use retries::DeviceRetries;
pub use session::Session;
pub use status::{Product, Status};
