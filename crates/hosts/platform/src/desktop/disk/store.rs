//! The disk, as an engine's file store.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use talweg_core::paths::{folder_of, folder_or_here};
use talweg_core::{EntryKind, FileStore, Reader};

use super::sharing::when_free;

pub struct Disk;

impl FileStore for Disk {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        let metadata = fs::metadata(path)?;
        Ok(if metadata.is_file() {
            EntryKind::File { size_bytes: metadata.len() }
        } else if metadata.is_dir() {
            EntryKind::Folder
        } else {
            EntryKind::Other
        })
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Reader>> {
        Ok(Box::new(BufReader::new(when_free(|| File::open(path))?)))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder_or_here(folder)).into_iter().flatten().flatten();
        entries.map(|entry| folder.join(entry.file_name())).collect()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        identity(path)
    }

    fn digest(&self, path: &Path) -> io::Result<String> {
        crate::desktop::digest::digest_of(path)
    }
}

/// Reads a regular file, refusing one over `limit_bytes` before any of it is read.
pub fn read_at_most(path: &Path, limit_bytes: usize) -> io::Result<Vec<u8>> {
    Disk.read_at_most(path, limit_bytes)
}

/// A canonical path, which is the same by every route to a file, even before the file is first saved.
pub fn identity(path: &Path) -> PathBuf {
    let by_folder = || Some(dunce::canonicalize(folder_or_here(folder_of(path))).ok()?.join(path.file_name()?));
    dunce::canonicalize(path).ok().or_else(by_folder).unwrap_or_else(|| path.to_owned())
}
