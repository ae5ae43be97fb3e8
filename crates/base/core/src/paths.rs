//! Making and taking apart the names of files. Nothing here looks at a disk.

use std::path::{Component, Path, PathBuf};

use crate::Diagnostic;

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The folder that holds `file`; empty for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// A path with each `.` left out, and each `..` taken back where it can be. It knows nothing of links.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// `folder`, or `.` if it is empty.
pub fn folder_or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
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
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&&*stem)
        || port.is_some_and(|port| port.chars().count() == 1 && "123456789¹²³".contains(port))
}

/// `path` with `suffix` before its extension.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

/// The error to report when a file cannot be written, or its content cannot be made.
pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::in_file(path, format!("cannot write this file: {cause}"))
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
