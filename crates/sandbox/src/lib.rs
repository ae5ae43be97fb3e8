//! The systems that turn a scene into land, maps and pictures. Internal to Talweg: no stable interface.
//!
//! The window and every command go through one `Session`:
//!
//! ```text
//! files -> Document -> workshop (shaders, assets) -> stack (layers, erosion) -> maps -> a Stage, or a Bundle
//! ```
//!
//! This crate never knows egui or winit.

mod advice;
mod cache;
mod check;
mod document;
mod export;
mod heightmap_file;
mod import;
mod inputs;
mod jobs;
mod maps;
mod overrides;
mod recovery;
mod relocation;
mod report;
mod session;
mod simulation;
mod stack;
pub mod templates;
mod viewport;
mod workshop;

pub use check::{Checked, check_path};
pub use document::Document;
pub use export::{BakedExport, ExportRequest, Written};
pub use import::{Import, ImportOptions};
pub use jobs::BackgroundJob;
pub use maps::with_water;
pub use recovery::{Autosave, RecoveredWork, UnsavedCode};
pub use report::StageReport;
pub use session::{Backend, Drawable, Goal, Options, Product, Session, Status};
pub use simulation::{Changes, Playback, Player, PlayerCommand, Simulator, WaterFrame, WaterSetup};
pub use stack::STRIP_BINDINGS;
pub use viewport::{Viewport, render_still};
pub use workshop::engine_modules;
