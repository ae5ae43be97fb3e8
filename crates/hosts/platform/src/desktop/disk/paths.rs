//! Finding and naming files.

use std::path::{Component, Path, PathBuf};

use talweg_core::FileStore;
use talweg_core::paths::{folder_of, folder_or_here, has_extension, is_device_name, with_suffix};

use super::Disk;

/// Where the editor keeps drafts and autosaves.
pub fn data_folder() -> PathBuf {
    dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("talweg")
}

/// Where the editor keeps its layout and presets.
pub fn config_folder() -> PathBuf {
    dirs::config_dir().unwrap_or_else(std::env::temp_dir).join("talweg")
}

pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_default()
}

/// Whether anything has this path, be it a link to nothing.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// An unused path: `wish`, with a number before the extension if `wish` is taken.
pub fn free_path(wish: &Path) -> PathBuf {
    let mut paths = [wish.to_owned()].into_iter().chain((2..).map(|number| with_suffix(wish, &format!("_{number}"))));
    paths.find(|path| !is_taken(&in_any_case(path))).unwrap_or_default()
}

/// On Windows, refuses a name that would write to a device, or to a hidden stream of another file.
pub(super) fn check_name(path: &Path) -> std::io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if cfg!(windows) && (is_device_name(&name) || name.contains(':')) {
        return Err(std::io::Error::other("Windows does not allow a file of this name"));
    }
    Ok(())
}

/// The path of `file` relative to `folder`, which need not exist yet. The path is absolute if the two share no root.
pub fn rebased(file: &Path, folder: &Path) -> PathBuf {
    let file = resolved(folder_of(file)).join(file.file_name().unwrap_or_default());
    let folder = resolved(folder);
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    if shared == 0 { file } else { up.chain(file.components().skip(shared)).collect() }
}

/// The absolute path of `folder`, with links and dots resolved in as much of the path as exists.
fn resolved(folder: &Path) -> PathBuf {
    let folder = std::path::absolute(folder_or_here(folder)).unwrap_or_default();
    let existing =
        folder.ancestors().find_map(|start| Some((dunce::canonicalize(start).ok()?, folder.strip_prefix(start).ok()?)));
    let Some((mut path, rest)) = existing else { return folder };
    for part in rest.components() {
        if part == Component::ParentDir {
            path.pop();
        } else {
            path.push(part);
        }
    }
    path
}

/// Finds how the disk spells `path`, which may be in any letter case and use either slash.
pub fn in_any_case(path: &Path) -> PathBuf {
    Disk.in_any_case(path)
}

/// The file that a `SCENE` argument means: the argument itself, or the `scene.ron` in that folder.
pub fn scene_path(argument: &Path) -> PathBuf {
    // A `\\?\` prefix would otherwise appear in every message.
    let argument = dunce::simplified(argument);
    let is_file = !argument.is_dir() && (argument.exists() || has_extension(argument, "ron"));
    in_any_case(&if is_file { argument.to_owned() } else { argument.join("scene.ron") })
}
