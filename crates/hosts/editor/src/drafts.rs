//! Drafts: scenes that the user has not yet saved anywhere. Each starts as a copy of a template or of a shared scene, and is deleted only if
//! it is unchanged or has been copied to where the user saved it.

use std::path::{Path, PathBuf};

use talweg_core::{Diagnostic, Key, paths};
use talweg_document::sharing::Shared;
use talweg_document::templates;
use talweg_platform::disk;
use talweg_shader::Library;

use crate::places;

const SHARED: &str = "shared";

/// Copies a template into a new draft, and returns the path of the draft's scene file.
pub fn create(library: &Library, template: &str) -> Result<PathBuf, Diagnostic> {
    templates::create(library, template, &disk::free_path(&places::drafts().join(template)))
}

/// The scene file that a user's argument stands for. A link or an archive becomes a new draft, and so does the showcase if
/// there is no argument.
pub fn scene_to_open(library: &Library, argument: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    match argument {
        None => create(library, templates::SHOWCASE),
        Some(shared) if Shared::is_meant_by(shared) => {
            Shared::read(shared)?.write_into(&disk::free_path(&places::drafts().join(SHARED)))
        }
        Some(path) => Ok(disk::scene_path(path)),
    }
}

fn origin_of(scene: &Path) -> &str {
    let name = paths::folder_of(scene).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.split('_').next().unwrap_or_default()
}

pub fn is_shared(scene: &Path) -> bool {
    is_draft(scene) && origin_of(scene) == SHARED
}

fn read(path: &Path) -> Option<Vec<u8>> {
    disk::read_at_most(path, usize::MAX).ok()
}

pub fn is_draft(scene: &Path) -> bool {
    paths::folder_of(scene).parent() == Some(&places::drafts())
}

fn entries(scene: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    talweg_platform::storage().list(paths::folder_of(scene)).into_iter()
}

/// The files and folders of a draft that are not as its template had them, whoever wrote them.
fn changed_entries(library: &Library, scene: &Path) -> Vec<PathBuf> {
    let folder = paths::folder_of(scene);
    let originals = templates::files_of(library, origin_of(scene), folder).unwrap_or_default();
    let is_original = |path: &PathBuf| {
        originals.iter().any(|(original, bytes)| original == path && read(path).as_ref() == Some(bytes))
    };
    entries(scene).filter(|path| !is_original(path)).collect()
}

/// Deletes the folder of `scene` if it is an unchanged draft. Returns whether it was deleted.
pub fn remove_if_unchanged(library: &Library, scene: &Path) -> bool {
    is_draft(scene) && changed_entries(library, scene).is_empty() && disk::remove(paths::folder_of(scene)).is_ok()
}

/// Moves the rest of a draft to `home`, where its scene has been saved. All files go, since an undo may need any.
pub fn move_to(library: &Library, scene: &Path, home: &Path) {
    if !is_draft(scene) || home == paths::folder_of(scene) {
        return;
    }
    let copy_of = |path: &Path| home.join(path.file_name().unwrap_or_default());
    for path in entries(scene) {
        if path != scene
            && !disk::is_taken(&copy_of(&path))
            && let Some(bytes) = read(&path)
        {
            _ = disk::write_bytes(&copy_of(&path), &bytes);
        }
    }
    let is_safe =
        |path: &PathBuf| path == scene || read(path).is_some_and(|original| read(&copy_of(path)) == Some(original));
    if changed_entries(library, scene).iter().all(is_safe) {
        _ = disk::remove(paths::folder_of(scene));
    }
}

/// Tracks whether a draft has been changed. `refresh` is cheap enough for every frame, as it reads the files only when
/// their sizes or times have changed.
#[derive(Default)]
pub struct ChangeTracker {
    stamps: Vec<(PathBuf, Option<Key>)>,
    pub is_changed: bool,
}

impl ChangeTracker {
    pub fn refresh(&mut self, library: &Library, scene: &Path) {
        let mut stamps = Vec::new();
        if is_draft(scene) {
            stamps.extend(entries(scene).map(|path| (path.clone(), disk::stamp_of(&path))));
        }
        if stamps != self.stamps {
            self.stamps = stamps;
            self.is_changed = is_draft(scene) && !changed_entries(library, scene).is_empty();
        }
    }
}
