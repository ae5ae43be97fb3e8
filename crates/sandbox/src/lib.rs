//! The systems that turn a scene into land, maps and pictures. Internal to Talweg: no stable interface.
//!
//! The window and every command go through one `Session`:
//!
//! ```text
//! files -> Document -> workshop (shaders, assets) -> stack (layers, erosion) -> maps -> a Stage, or a map
//! ```
//!
//! This crate never knows egui or winit.

mod cache;
mod check;
mod document;
mod inputs;
mod maps;
mod report;
mod session;
mod stack;
pub mod templates;
mod viewport;
mod workshop;

pub use check::{Checked, check_path};
pub use document::Document;
pub use maps::{MAP_NAMES, Map};
pub use report::StageReport;
pub use session::{Backend, Goal, Options, Product, Session, Staged, Status};
pub use stack::STRIP_BINDINGS;
pub use viewport::{STILL_SAMPLES, Viewport, render_still};
pub use workshop::engine_modules;
