//! Drafts: scenes that the user has not yet saved anywhere. Each starts as a copy of a template, and is deleted only if
//! it is unchanged or has been copied to where the user saved it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use talweg_core::{Diagnostic, paths};
use talweg_desktop::disk;
use talweg_document::templates;
use talweg_shader::Library;

use super::places;

/// Copies a template into a new draft, and returns the path of the draft's scene file.
pub fn create(library: &Library, template: &str) -> Result<PathBuf, Diagnostic> {
    templates::create(library, template, &disk::free_path(&places::drafts().join(template)))
}

pub fn is_draft(scene: &Path) -> bool {
    paths::folder_of(scene).parent() == Some(&places::drafts())
}

fn entries(scene: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(paths::folder_of(scene)).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The files and folders of a draft that are not as its template had them, whoever wrote them.
fn changed_entries(library: &Library, scene: &Path) -> Vec<PathBuf> {
    let folder = paths::folder_of(scene);
    let name = paths::folder_of(scene).file_name().unwrap_or_default().to_string_lossy();
    let originals =
        templates::files_of(library, name.split('_').next().unwrap_or_default(), folder).unwrap_or_default();
    let is_original = |path: &PathBuf| {
        originals.iter().any(|(original, bytes)| original == path && fs::read(path).is_ok_and(|now| now == *bytes))
    };
    entries(scene).filter(|path| !is_original(path)).collect()
}

/// Deletes the folder of `scene` if it is an unchanged draft. Returns whether it was deleted.
pub fn remove_if_unchanged(library: &Library, scene: &Path) -> bool {
    is_draft(scene) && changed_entries(library, scene).is_empty() && fs::remove_dir_all(paths::folder_of(scene)).is_ok()
}

/// Moves the rest of a draft to `home`, where its scene has been saved. All files go, since an undo may need any.
pub fn move_to(library: &Library, scene: &Path, home: &Path) {
    if !is_draft(scene) || home == paths::folder_of(scene) {
        return;
    }
    let copy_of = |path: &Path| home.join(path.file_name().unwrap_or_default());
    for path in entries(scene) {
        if path != scene && !copy_of(&path).exists() {
            _ = fs::copy(&path, copy_of(&path));
        }
    }
    let is_safe = |path: &PathBuf| {
        path == scene || fs::read(path).is_ok_and(|original| fs::read(copy_of(path)).is_ok_and(|copy| copy == original))
    };
    if changed_entries(library, scene).iter().all(is_safe) {
        _ = fs::remove_dir_all(paths::folder_of(scene));
    }
}

/// Tracks whether a draft has been changed. `refresh` is cheap enough for every frame, as it reads the files only when
/// their sizes or times have changed.
#[derive(Default)]
pub struct ChangeTracker {
    stamps: Vec<(PathBuf, Option<(u64, SystemTime)>)>,
    pub is_changed: bool,
}

impl ChangeTracker {
    pub fn refresh(&mut self, library: &Library, scene: &Path) {
        let stamp =
            |path: &Path| path.metadata().ok().and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)));
        let mut stamps = Vec::new();
        if is_draft(scene) {
            stamps.extend(entries(scene).map(|path| (path.clone(), stamp(&path))));
        }
        if stamps != self.stamps {
            self.stamps = stamps;
            self.is_changed = is_draft(scene) && !changed_entries(library, scene).is_empty();
        }
    }
}
