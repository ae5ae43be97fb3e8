//! Replacing one file in one step.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use talweg_core::paths::{folder_of, folder_or_here};
use tempfile::NamedTempFile;

use super::host::Host;
use super::lock;
use super::paths::check_name;
use super::sharing::when_free;

pub fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    check_name(path)?;
    // Renaming over a link would replace the link and leave its target as it was.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = folder_or_here(folder_of(&target));
    fs::create_dir_all(folder)?;
    let mut temporary = temporary_in(folder)?;
    fill(temporary.as_file(), &target, write)?;
    // A lock on Windows would keep out the watchers that the rename wakes.
    if cfg!(windows) {
        _ = temporary.as_file().unlock();
    }
    when_free(|| fs::rename(temporary.path(), &target))?;
    temporary.disable_cleanup(true);
    Ok(())
}

/// A new hidden file, which is locked so that it is not taken for a leftover.
pub fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(lock::PREFIX).suffix(&Host::this().to_string()).make_in(folder, |path| {
        let file = File::create_new(path)?;
        // Another program took the file for a leftover. `AlreadyExists` makes `tempfile` try a new name.
        if lock::is_contested(&file, path) { Err(io::ErrorKind::AlreadyExists.into()) } else { Ok(file) }
    })
}

/// Writes a file that is to take the place, and the permissions, of `target`.
pub fn fill(file: &File, target: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(target).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a file"));
    }
    let mut writer = BufWriter::new(file);
    write(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    Ok(())
}
