//! Reading files within a limit, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::Diagnostic;

/// Reads a regular file, refusing one over `limit_bytes` before any of it is read.
pub fn read_at_most(path: &Path, limit_bytes: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    // Opening a pipe or a device could wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > limit_bytes as u64 {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit_bytes >> 20)));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit_bytes as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// UTF-8, or UTF-16 where a byte-order mark says so. Bytes that are neither become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Text in the encoding that a file's byte-order mark named, with that mark; or in plain UTF-8.
pub(crate) fn encode(text: &str, marked_as: Option<&'static Encoding>) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match marked_as {
        None => text.into(),
        Some(encoding) if encoding == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some(encoding) if encoding == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Some(_) => marked.into_bytes(),
    }
}

/// The path as the disk spells it, so that a scene made on Windows or macOS opens on Linux.
pub fn in_any_case(path: &Path) -> PathBuf {
    let (false, Some(parent), Some(name)) = (path.exists(), path.parent(), path.file_name()) else {
        return path.to_owned();
    };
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

fn folder_or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// Writes to a temporary file beside `path` and renames it into place once it is complete.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    // Renaming over a link would replace the link and leave its target as it was.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a file"));
    }
    let folder = folder_or_here(folder_of(&target));
    fs::create_dir_all(folder)?;
    let temporary = tempfile::Builder::new().prefix(".talweg-").make_in(folder, |path| File::create_new(path))?;
    let mut writer = BufWriter::new(temporary.as_file());
    write(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    if let Some(metadata) = existing {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.persist(&target)?;
    Ok(())
}

/// `write_whole`, for content that is ready.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    write_whole(path, |file| io::Write::write_all(file, bytes)).map_err(|cause| cannot_write(path, cause))
}

/// `wish` or, if that is taken, the same with a number.
pub fn free_path(wish: &Path) -> PathBuf {
    let mut paths = [wish.to_owned()].into_iter().chain((2..).map(|number| with_suffix(wish, &format!("_{number}"))));
    paths.find(|path| in_any_case(path).symlink_metadata().is_err()).unwrap_or_default()
}

/// What to say when `write_whole`, or making the content, fails.
pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::in_file(path, format!("cannot write this file: {cause}"))
}

/// A user's name for something as part of a file's name, with nothing in it that a path or a shell gives meaning to.
pub fn safe_stem(name: &str) -> String {
    name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// `path` with `suffix` before its extension.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.ron");
        fs::write(&path, "old").unwrap();
        let result = write_whole(&path, |file| {
            file.write_all(&[0; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(result.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
