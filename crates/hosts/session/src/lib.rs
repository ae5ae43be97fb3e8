//! One open scene, and the threads that keep its result up to date. Internal to Talweg: no stable interface.
//!
//! The window and every command that builds land go through a `Session`. Its coordinator has an `Engine` plan, and finish
//! pictures and exports, which is quick. Its stack worker builds the land, which is not, and carries on for as long as
//! the same fields are asked of it. So a colour edit shows at once during erosion. A `Player` advances a runtime by the
//! wall clock.

mod background;
mod coordinator;
mod file_changes;
mod keep;
mod messages;
mod options;
mod player;
mod retries;
mod session;
mod stack_worker;
mod status;
mod viewport;

pub use background::{BackgroundJob, Moment};
pub use keep::{Changes, adding_field, write_field};
pub use options::Options;
pub use player::{Playback, Player, PlayerCommand};
pub use retries::DeviceRetries;
pub use session::Session;
pub use status::Status;
pub use viewport::Viewport;
