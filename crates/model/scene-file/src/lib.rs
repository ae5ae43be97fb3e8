//! The scene file: RON that a person writes, and that saving changes as little as it can. Internal to Talweg: no stable
//! interface.
//!
//! Reading turns every version of the format into today's settings, so no other crate knows of versions.

mod arrange;
mod nesting;
mod read;
mod splice;
mod syntax;
mod versions;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use syntax::Node;
use talweg_core::{Diagnostic, Storage, limits, paths, text};
use talweg_scene::{Scene, Slot};

pub use versions::{Migration, VERSION};

/// The text of a scene file that is known to be valid.
#[derive(Clone, Debug)]
pub struct SceneFile {
    path: PathBuf,
    text: String,
    tree: Node,
    /// The encoding that the file's byte-order mark named, if it had one.
    marked_as: Option<&'static Encoding>,
    pub migration: Migration,
}

impl SceneFile {
    pub fn open(path: &Path, storage: &Storage) -> Result<(Self, Scene), Diagnostic> {
        let bytes = storage
            .read_at_most(path, limits::SCENE_BYTES)
            .map_err(|cause| Diagnostic::in_file(path, format!("cannot read the scene: {cause}")))?;
        Self::parse(path, &bytes, storage)
    }

    /// `storage` has the files that the scene names, which migrating an older version may have to look at.
    pub fn parse(path: &Path, bytes: &[u8], storage: &Storage) -> Result<(Self, Scene), Diagnostic> {
        if paths::has_extension(path, "wgsl") {
            return Err(Diagnostic::in_file(path, "this is a shader, not a scene; give its folder or its .ron file"));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        // Saving would write the replacement characters back, and lose what they stood for.
        if (malformed || text.contains('\0'))
            && let Some(at) = text.find(['\u{fffd}', '\0'])
        {
            return Err(Diagnostic::at(path, &text, at..at, "this is not UTF-8 text; save the file as UTF-8"));
        }
        let locate = |fault: syntax::Fault| match text.find('\r').filter(|_| !text.contains('\n')) {
            // RON does not end a comment at a lone CR, so the first comment swallows the rest of the file.
            Some(at) => Diagnostic::at(path, &text, at..at, "lines end in CR alone; save the file with LF or CRLF"),
            None => Diagnostic::at(path, &text, fault.bytes, fault.message),
        };
        let tree = syntax::check(&text).and_then(|()| syntax::parse(&text)).map_err(locate)?;
        let mut scene = read::scene(&text, &tree).map_err(locate)?;
        let migration = Migration { from_version: read::version(&text, &tree).map_err(locate)?, changes: Vec::new() };
        let marked_as = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let mut file = Self { path: path.to_owned(), text: text.into_owned(), tree, marked_as, migration };
        file.migration.changes = versions::migrate(&file, &mut scene, storage)?;
        Ok((file, scene))
    }

    /// An empty scene, to stand in for a file that is missing or broken.
    pub fn placeholder(path: &Path) -> (Self, Scene) {
        let text = format!("(\n    version: {VERSION},\n    entities: [\n    ],\n)\n");
        Self::parse(path, text.as_bytes(), &Storage::empty()).expect("a scene without entities is valid")
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Resolves a path that is written in this scene against the scene's folder.
    pub fn resolve(&self, written: &str) -> PathBuf {
        paths::folder_of(&self.path).join(written.replace('\\', "/"))
    }

    /// An error at a slot's value or, where the file leaves the slot out, at the entity's name.
    pub fn error_at(&self, entity: &str, slot: Option<&Slot>, message: impl std::fmt::Display) -> Diagnostic {
        let Some(node) = read::entity_node(&self.text, &self.tree, entity) else {
            return Diagnostic::in_file(&self.path, message);
        };
        let slot_entry = slot.and_then(|slot| read::slot_entries(node, slot).pop());
        match slot_entry.or_else(|| node.entry("name")) {
            Some(entry) => Diagnostic::at(&self.path, &self.text, entry.value.bytes.clone(), message),
            None => Diagnostic::in_file(&self.path, message),
        }
    }

    /// Whether the file spells out the value of an entity's slot.
    fn has_value(&self, entity: &str, slot: &Slot) -> bool {
        read::entity_node(&self.text, &self.tree, entity).is_some_and(|node| !read::slot_entries(node, slot).is_empty())
    }

    /// This file's bytes, changed only where `scene` differs from them. They are of the newest version.
    pub fn rewritten(&self, scene: &Scene) -> Result<Vec<u8>, Diagnostic> {
        let text = arrange::to_match(&self.text, scene)
            .map_err(|fault| Diagnostic::in_file(&self.path, format!("cannot save the scene: {}", fault.message)))?;
        Ok(text::encode(&text, self.marked_as))
    }
}
