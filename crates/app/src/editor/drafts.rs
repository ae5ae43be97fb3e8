//! Scenes that have no home yet. Each is a copy of a template, and is deleted only while it is nothing more.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use talweg_core::{Diagnostic, disk};
use talweg_document::templates;
use talweg_shader::Library;

use super::places;

/// Returns the path of its scene file.
pub fn create(library: &Library, template: &str) -> Result<PathBuf, Diagnostic> {
    templates::create(library, template, &disk::free_path(&places::drafts().join(template)))
}

pub fn is_draft(scene: &Path) -> bool {
    disk::folder_of(scene).parent() == Some(&places::drafts())
}

fn entries(scene: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(disk::folder_of(scene)).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The files and folders of a draft that are not as its template had them, whoever wrote them.
fn changed_entries(library: &Library, scene: &Path) -> Vec<PathBuf> {
    let folder = disk::folder_of(scene);
    let name = disk::folder_of(scene).file_name().unwrap_or_default().to_string_lossy();
    let originals =
        templates::files_of(library, name.split('_').next().unwrap_or_default(), folder).unwrap_or_default();
    let is_original = |path: &PathBuf| {
        originals.iter().any(|(own, bytes)| own == path && fs::read(path).is_ok_and(|now| now == *bytes))
    };
    entries(scene).filter(|path| !is_original(path)).collect()
}

/// Returns whether it is gone.
pub fn remove_if_unchanged(library: &Library, scene: &Path) -> bool {
    is_draft(scene) && changed_entries(library, scene).is_empty() && fs::remove_dir_all(disk::folder_of(scene)).is_ok()
}

/// Once a draft's scene has been saved in `home`. That gets all its other files too, since an undo may want any of them.
pub fn move_to(library: &Library, scene: &Path, home: &Path) {
    if !is_draft(scene) || home == disk::folder_of(scene) {
        return;
    }
    let copy_of = |path: &Path| home.join(path.file_name().unwrap_or_default());
    entries(scene)
        .filter(|path| path != scene && !copy_of(path).exists())
        .for_each(|path| _ = fs::copy(&path, copy_of(&path)));
    let is_safe = |path: &PathBuf| {
        path == scene || fs::read(path).is_ok_and(|own| fs::read(copy_of(path)).is_ok_and(|copy| copy == own))
    };
    if changed_entries(library, scene).iter().all(is_safe) {
        _ = fs::remove_dir_all(disk::folder_of(scene));
    }
}

/// Whether a draft has been changed. It can be asked at every frame, as files are read only when their times differ.
#[derive(Default)]
pub struct ChangeTracker {
    stamps: Vec<(PathBuf, Option<(u64, SystemTime)>)>,
    pub is_changed: bool,
}

impl ChangeTracker {
    pub fn refresh(&mut self, library: &Library, scene: &Path) {
        let stamp =
            |path: &Path| path.metadata().ok().and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)));
        let stamps = is_draft(scene).then(|| entries(scene).map(|path| (path.clone(), stamp(&path))).collect());
        if std::mem::replace(&mut self.stamps, stamps.unwrap_or_default()) != self.stamps {
            self.is_changed = is_draft(scene) && !changed_entries(library, scene).is_empty();
        }
    }
}
