//! The scene file: RON that a person writes, and that saving changes as little as it can. Internal to Talweg: no stable
//! interface.
//!
//! This crate never knows shaders, wgpu or egui.

mod arrange;
mod nesting;
mod read;
mod splice;
mod syntax;

use std::io::Write;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use talweg_core::{Diagnostic, Key, Scene, Slot, Upgrade, VERSION, disk, limits};

use syntax::Node;

/// The text of a scene file that is known to be valid.
#[derive(Clone, Debug)]
pub struct SceneFile {
    path: PathBuf,
    text: String,
    tree: Node,
    /// The encoding that the file's byte-order mark named, if it had one.
    marked_as: Option<&'static Encoding>,
}

/// The file that a `SCENE` argument means: the argument itself, or the `scene.ron` in that folder.
pub fn scene_path(argument: &Path) -> PathBuf {
    // A `\\?\` prefix would otherwise appear in every message.
    let argument = dunce::simplified(argument);
    let is_file = !argument.is_dir() && (argument.exists() || disk::has_extension(argument, "ron"));
    disk::in_any_case(&if is_file { argument.to_owned() } else { argument.join("scene.ron") })
}

impl SceneFile {
    pub fn open(path: &Path) -> Result<(Self, Scene), Diagnostic> {
        let bytes = disk::read_at_most(path, limits::SCENE_BYTES)
            .map_err(|cause| Diagnostic::in_file(path, format!("cannot read the scene: {cause}")))?;
        Self::parse(path, &bytes)
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<(Self, Scene), Diagnostic> {
        if disk::has_extension(path, "wgsl") {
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
        let scene = read::scene(&text, &tree).map_err(locate)?;
        let marked_as = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        Ok((Self { path: path.to_owned(), text: text.into_owned(), tree, marked_as }, scene))
    }

    /// An empty scene, to stand in for a file that is missing or broken.
    pub fn placeholder(path: &Path) -> (Self, Scene) {
        let text = format!("(\n    version: {VERSION},\n    entities: [\n    ],\n)\n");
        Self::parse(path, text.as_bytes()).expect("a scene without entities is valid")
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Resolves a path that is written in this scene against the scene's folder.
    pub fn resolve(&self, written: &str) -> PathBuf {
        disk::folder_of(&self.path).join(written.replace('\\', "/"))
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

    /// Calls `Scene::upgrade`, and leaves alone the values that this file spells out.
    pub fn upgrade(&self, scene: &Scene) -> Option<Upgrade> {
        scene.upgrade(|entity, slot| {
            let node = read::entity_node(&self.text, &self.tree, &scene.name(entity));
            node.is_some_and(|node| !read::slot_entries(node, slot).is_empty())
        })
    }

    /// This file's bytes, changed only where `scene` differs from them.
    pub fn rewritten(&self, scene: &Scene) -> Result<Vec<u8>, Diagnostic> {
        let text = arrange::to_match(&self.text, scene)
            .map_err(|fault| Diagnostic::in_file(&self.path, format!("cannot save the scene: {}", fault.message)))?;
        Ok(disk::encode(&text, self.marked_as))
    }

    /// Writes `scene` to `path`, whole or not at all, and returns the file as it now stands, with its content's key.
    pub fn save(&self, scene: &Scene, path: &Path) -> Result<(Self, Key), Diagnostic> {
        let bytes = self.rewritten(scene)?;
        let (saved, _) = Self::parse(path, &bytes)?;
        disk::write_whole(path, |file| file.write_all(&bytes))
            .map_err(|cause| Diagnostic::in_file(path, format!("cannot save the scene: {cause}")))?;
        Ok((saved, Key::of_bytes(&bytes)))
    }
}
