//! Finding and naming files.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// Finds how the disk spells `path`, which may be in any letter case and use either slash. This lets a scene made on
/// Windows or macOS open on Linux.
pub fn in_any_case(path: &Path) -> PathBuf {
    if path.exists() {
        return path.to_owned();
    }
    let Some(parent) = path.parent() else { return path.to_owned() };
    let Some(name) = path.file_name() else { return path.to_owned() };
    if cfg!(unix)
        && let Some(text) = path.to_str()
        && text.contains('\\')
    {
        let found = in_any_case(Path::new(&text.replace('\\', "/")));
        if found.exists() {
            return found;
        }
    }
    let parent = in_any_case(parent);
    let lowered = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
    let entries = fs::read_dir(folder_or_here(&parent)).into_iter().flatten().flatten();
    let matches: Vec<_> =
        entries.map(|entry| entry.file_name()).filter(|other| lowered(other) == lowered(name)).collect();
    match &matches[..] {
        [only] => parent.join(only),
        _ => parent.join(name),
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The folder that holds `file`; empty for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub(super) fn folder_or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// An unused path: `wish`, with a number before the extension if `wish` is taken.
pub fn free_path(wish: &Path) -> PathBuf {
    let mut paths = [wish.to_owned()].into_iter().chain((2..).map(|number| with_suffix(wish, &format!("_{number}"))));
    paths.find(|path| in_any_case(path).symlink_metadata().is_err()).unwrap_or_default()
}

/// Makes a user's name fit for part of a file's name, with no character that means anything to a path or a shell.
pub fn safe_suffix(name: &str) -> String {
    name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// Like `safe_suffix`, for a whole file stem, which must also avoid the device names of Windows.
pub fn safe_stem(name: &str) -> String {
    let stem = safe_suffix(name);
    if is_device_name(&stem) { stem + "_" } else { stem }
}

/// Whether Windows takes a file of this name, with any extension, for a device.
fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&&*stem)
        || port.is_some_and(|port| port.chars().count() == 1 && "123456789¹²³".contains(port))
}

/// On Windows, refuses a name that would write to a device, or to a hidden stream of another file.
pub(super) fn check_name(path: &Path) -> std::io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if cfg!(windows) && (is_device_name(&name) || name.contains(':')) {
        return Err(std::io::Error::other("Windows does not allow a file of this name"));
    }
    Ok(())
}

/// `path` with `suffix` before its extension.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_is_never_one_of_the_devices_of_windows() {
        let stems = ["con", "Aux", "COM1", "lpt²", "com", "com10", "cone", "a:b"].map(safe_stem);
        assert_eq!(stems, ["con_", "Aux_", "COM1_", "lpt²_", "com", "com10", "cone", "a_b"]);
    }
}
