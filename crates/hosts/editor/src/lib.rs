//! The editor, in whatever window a host gives it. Internal to Talweg: no stable interface.

mod apply_command;
mod backlog;
mod device_loss;
mod documents;
mod drafts;
mod editor;
mod events;
mod frame_clock;
mod jobs;
mod keep;
mod losses;
mod open_scene;
pub mod overlay;
pub mod pictures;
mod places;
mod render_thread;
mod screen;
mod sharing;
mod window;
mod workspace;

pub use drafts::scene_to_open;
pub use editor::{Editor, Event};
pub use frame_clock::FrameClock;
pub use jobs::BackgroundJobs;
pub use places::read_layout;
pub use window::Window;
