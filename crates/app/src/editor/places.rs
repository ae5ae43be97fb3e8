//! The editor's own files: the remembered layout, autosaves, and drafts that have no home yet.

use std::path::{Path, PathBuf};

use talweg_core::{Diagnostic, disk};
use talweg_sandbox::templates;
use talweg_shader::Library;
use talweg_ui::Layout;

fn within(folder: Option<PathBuf>, name: &str) -> PathBuf {
    folder.unwrap_or_else(std::env::temp_dir).join("talweg").join(name)
}

pub fn autosaves() -> PathBuf {
    within(dirs::data_local_dir(), "autosaves")
}

fn drafts() -> PathBuf {
    within(dirs::data_local_dir(), "drafts")
}

/// A layout that cannot be read or written is only a convenience lost.
pub fn read_layout() -> Layout {
    let bytes = disk::read_at_most(&within(dirs::config_dir(), "layout.ron"), 1 << 20).unwrap_or_default();
    ron::de::from_bytes(&bytes).unwrap_or_default()
}

pub fn write_layout(layout: &Layout) {
    if let Ok(text) = ron::ser::to_string_pretty(layout, Default::default()) {
        _ = disk::write_bytes(&within(dirs::config_dir(), "layout.ron"), text.as_bytes());
    }
}

/// Returns the path of its scene file.
pub fn new_draft(library: &Library, template: &str) -> Result<PathBuf, Diagnostic> {
    templates::create(library, template, &disk::free_path(&drafts().join(template)))
}

pub fn is_draft(scene: &Path) -> bool {
    disk::folder_of(scene).parent() == Some(&drafts())
}

/// With an `heir`, that folder first gets the files which it lacks, since an undo may want any of them again.
pub fn remove_draft(scene: &Path, heir: Option<&Path>) {
    if !is_draft(scene) || heir == Some(disk::folder_of(scene)) {
        return;
    }
    let files =
        std::fs::read_dir(disk::folder_of(scene)).into_iter().flatten().flatten().filter(|file| file.path() != scene);
    let mut copies = files.filter_map(|file| Some((file.path(), heir?.join(file.file_name()))));
    if copies.all(|(from, to)| to.exists() || std::fs::copy(from, to).is_ok()) {
        _ = std::fs::remove_dir_all(disk::folder_of(scene));
    }
}
