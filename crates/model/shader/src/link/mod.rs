//! Joins files into one WGSL text, and maps places in that text back to the files.
//!
//! Every module-scope name gets its module's number as a suffix, so no two files can collide. A local that shadows
//! such a name is renamed along with it and goes on shadowing it, which is why the linker needs no notion of scope.

mod constants;
mod emit;
mod outline;
mod resolve;
mod respell;
pub mod tokens;
mod transcendental;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use constants::check_expansion;
pub use emit::Linked;
pub use outline::{Declaration, Outline};
pub use resolve::Linker;
use talweg_core::{Diagnostic, Key};
pub use tokens::Fault;

/// The names that every shader sees without importing them.
pub const PRELUDE: &str = "contract/prelude";
/// The module that holds parameters, the seed and the loop budget. It is hidden from users.
pub const STATE: &str = "contract/state";
/// The function of `STATE` that is called at the top of each iteration of a user's loop.
pub const LOOP_GUARD: &str = "is_out_of_iterations";
/// The module with `covered`, which paints snow, ice and sand over a material.
pub const COVER: &str = "talweg/cover";
/// The bind group that `STATE` and the user's textures occupy.
pub const GROUP: usize = 1;
pub const FIRST_TEXTURE_BINDING: usize = 3;

/// Where a module's text comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    User(PathBuf),
    /// A path under `shaders/`, without the extension.
    Shipped(Vec<String>),
    /// The glue between a user's shader and the engine, imported as `user`.
    Generated,
}

impl Origin {
    pub fn shipped(path: &str) -> Self {
        Self::Shipped(path.split('/').map(str::to_owned).collect())
    }
}

/// What an imported name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Target {
    Item { module: usize, name: String },
    Module(usize),
}

#[derive(Clone)]
pub struct Module {
    origin: Origin,
    pub path: PathBuf,
    pub key: Key,
    pub outline: Arc<Outline>,
    imported: HashMap<String, Target>,
    /// Paths such as `noise::simplex2` within the code. Maps a path's first token to its last token and its linked
    /// name.
    inline_paths: HashMap<usize, (usize, String)>,
}

impl Module {
    pub fn is_users(&self) -> bool {
        matches!(self.origin, Origin::User(_))
    }

    pub fn is_shipped_as(&self, path: &str) -> bool {
        self.origin == Origin::shipped(path)
    }

    /// Whether the module may declare parameters and maps.
    pub fn takes_inputs(&self) -> bool {
        self.is_users() || [COVER, "talweg/ground", "talweg/strata"].iter().any(|path| self.is_shipped_as(path))
    }

    pub fn error(&self, (bytes, message): Fault) -> Diagnostic {
        Diagnostic::at(&self.path, &self.outline.text, bytes, message)
    }
}

const SUFFIX_MARK: &str = "_tw_";

/// The name that a module's declaration has in the linked text.
pub fn linked_name(name: &str, module: usize) -> String {
    format!("{name}{SUFFIX_MARK}{module}")
}

/// A message with linked names turned back into the user's.
pub fn with_source_names(message: &str) -> String {
    let mut parts = message.split(SUFFIX_MARK);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + part.trim_start_matches(|c: char| c.is_ascii_digit()))
}

pub fn is_stage_attribute(outline: &Outline, at: usize) -> bool {
    outline.word(at) == "@" && matches!(outline.word(at + 1), "vertex" | "fragment" | "compute")
}
