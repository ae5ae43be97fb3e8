//! Gathering a scene and every file that it uses.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use talweg_core::{Diagnostic, Files, format_bytes, limits, paths};
use talweg_platform::{disk, on_big_stack};
use talweg_scene::{Edit, Scene, Value};
use zip::write::SimpleFileOptions;

use super::SCENE_NAME;
use crate::checked::files_used;
use crate::relocation::{is_inside, paths_in};
use crate::{Document, UnsavedCode};

/// The folders that a scene names files in, each with its place in the archive. The scene's own is first.
struct Folders(Vec<(PathBuf, PathBuf)>);

impl Folders {
    /// Gives each path that leads out of the scene's folder a place within it.
    fn gather(document: &Document) -> Result<(Self, Scene), String> {
        let mut folders = Self(vec![(paths::folder_of(document.path()).to_owned(), PathBuf::new())]);
        let mut scene = document.scene().clone();
        let mut edits = Vec::new();
        for entity in scene.entities() {
            for slot in scene.slots(entity) {
                let Some(named) = scene.value(entity, &slot).and_then(|value| paths_in(&slot, &value)) else {
                    continue;
                };
                if !named.iter().all(|path| is_inside(path)) {
                    let names: Vec<_> = named.iter().map(|path| folders.adopt(document, path)).collect();
                    edits.push(Edit::set(&scene.name(entity), slot, Some(Value::Text(names.join(", ")))));
                }
            }
        }
        scene.apply(&edits)?;
        Ok((folders, scene))
    }

    fn adopt(&mut self, document: &Document, written: &Path) -> String {
        if is_inside(written) {
            return name_of(written);
        }
        let path = document.resolve(&written.to_string_lossy());
        let place = PathBuf::from(format!("outside_{}", self.0.len()));
        self.0.push((paths::folder_of(&path).to_owned(), place.clone()));
        name_of(&place.join(path.file_name().unwrap_or_default()))
    }

    /// A file's names in the archive. It has several if several paths lead to its folder.
    fn names_of(&self, file: &Path) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(folder, place)| {
            let within = file.strip_prefix(folder).ok().filter(|within| is_inside(within))?;
            Some(name_of(&paths::without_dots(&place.join(within))))
        })
    }
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// The scene as it stands, with unsaved edits and code.
pub fn pack(document: &Document, code: &[UnsavedCode]) -> Result<Vec<u8>, Diagnostic> {
    if let Some(fault) = document.fault() {
        return Err(fault.clone());
    }
    let refuse = |cause: String| Diagnostic::in_file(document.path(), format!("cannot be shared: {cause}"));
    let new_files = || talweg_platform::files().with_unsaved(code.iter().map(|file| (&*file.path, &*file.text)));
    let (folders, scene) = Folders::gather(document).map_err(refuse)?;
    let used_with = |new_files: &(dyn Fn() -> Files + Sync)| {
        let used = on_big_stack(|| files_used(&document.file, document.scene(), &document.library, new_files));
        used.into_iter().flat_map(|(_, paths)| paths)
    };
    let mut used: BTreeSet<_> = used_with(&talweg_platform::files).collect();
    // Unsaved code only adds to those, since it is often half written, and then hides its images and imports.
    if !code.is_empty() {
        used.extend(used_with(&new_files));
    }
    used.extend(code.iter().map(|file| file.path.clone()).filter(|path| folders.names_of(path).next().is_some()));
    let mut entries = BTreeMap::from([(SCENE_NAME.to_owned(), document.file.rewritten(&scene)?.into())]);
    let mut total_bytes = 0;
    let storage = talweg_platform::storage();
    for path in used.iter().filter(|path| storage.is_file(&disk::in_any_case(path))) {
        let names: Vec<_> = folders.names_of(path).collect();
        if names.is_empty() {
            return Err(refuse(format!(
                "a shader, model or stroke names `{}`; copy that into the scene's folder",
                path.display()
            )));
        }
        for name in names {
            if let Entry::Vacant(entry) = entries.entry(name) {
                let bytes = new_files().read(path, limits::SHARED_FILE_BYTES).map_err(refuse)?.bytes;
                total_bytes += entry.insert(bytes).len();
            }
        }
        if total_bytes > limits::SHARED_FILE_BYTES || entries.len() > limits::SHARED_FILES {
            let most = format_bytes(limits::SHARED_FILE_BYTES);
            return Err(refuse(format!("it is over the limit of {most} in {} files", limits::SHARED_FILES)));
        }
    }
    let zipped = || {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &entries {
            archive.start_file(name, SimpleFileOptions::default())?;
            archive.write_all(bytes)?;
        }
        archive.finish().map(Cursor::into_inner)
    };
    zipped().map_err(|cause| refuse(cause.to_string()))
}
