//! What an editor asks about a shader or a scene as it is typed. Internal to Talweg: no stable interface.
//!
//! The code panel and `talweg lsp` share it. It works from tokens, since text that is being typed seldom parses.

mod answers;
mod comments;
mod literals;
mod scene;
mod wgsl;

use std::path::Path;

use talweg_core::paths;

pub use answers::{Completion, Completions, Definition, Home, Hover, Kind, Signature};
pub use comments::toggle_comments;
pub use literals::{ColourLiteral, NumberLiteral};
use scene::SceneText;
use talweg_core::Files;
pub use wgsl::KEYWORDS;
use wgsl::Shader;

/// A place in a file as it stands in the editor.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    /// The cursor's offset in `text`, which must be on a character boundary.
    pub byte: usize,
}

impl Cursor<'_> {
    fn is_in_scene(self) -> bool {
        paths::has_extension(self.path, "ron")
    }

    /// Every name that fits at the cursor, most likely first. The editor narrows them down to what has been typed.
    pub fn completions(self, files: &mut Files) -> Completions {
        if self.is_in_scene() {
            SceneText::new(self.path, self.text).completions(self.byte, files)
        } else {
            Shader::new(self.path, self.text, files).completions(self.byte)
        }
    }

    pub fn hover(self, files: &mut Files) -> Option<Hover> {
        if self.is_in_scene() {
            SceneText::new(self.path, self.text).hover(self.byte, files)
        } else {
            Shader::new(self.path, self.text, files).hover(self.byte)
        }
    }

    pub fn definition(self, files: &mut Files) -> Option<Definition> {
        if self.is_in_scene() {
            SceneText::new(self.path, self.text).definition(self.byte, files)
        } else {
            Shader::new(self.path, self.text, files).definition(self.byte)
        }
    }

    /// The signature of the call that the cursor is within.
    pub fn signature(self, files: &mut Files) -> Option<Signature> {
        if self.is_in_scene() {
            return None;
        }
        Shader::new(self.path, self.text, files).signature(self.byte)
    }
}
