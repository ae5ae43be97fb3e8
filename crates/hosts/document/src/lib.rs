//! A scene with its files: opening, checking, saving, importing and recovering. Internal to Talweg: no stable interface.
//!
//! Nothing here needs a GPU.

mod as_code;
mod check_path;
mod checked;
mod destination;
mod document;
mod hints;
mod import;
mod new_files;
mod overrides;
mod presets;
mod recovery;
mod relocation;
mod saving;
pub mod sharing;
pub mod templates;

pub use check_path::{check_path, check_unsaved};
pub use checked::Checked;
pub use destination::Destination;
pub use document::{Document, UnsavedScene};
pub use import::{Import, ImportOptions};
pub use presets::preset_names;
pub use recovery::{Autosave, RecoveredWork, UnsavedCode};
pub use saving::save_scene;
