//! Reading files within a limit, and writing them whole or not at all.

mod claim;
mod file_set;
mod host;
mod lease;
mod lock;
mod paths;
mod replace;
mod sharing;
mod store;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use talweg_core::paths::{cannot_write, folder_of, folder_or_here};

pub use claim::Claim;
pub use file_set::FileSet;
pub use paths::{absolute, config_folder, data_folder, free_path, in_any_case, is_taken, rebased, scene_path};
pub use store::{Disk, identity, read_at_most};

use talweg_core::{Diagnostic, Key};

/// What a new file is written through.
pub type Output<'a> = BufWriter<&'a File>;

/// Writes to a temporary file beside `path` and renames it into place once it is complete.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    // Each folder is swept for leftovers only once, or every frame of a film would list its folder.
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if SWEPT.lock().is_ok_and(|mut swept| swept.insert(folder_of(path).to_owned())) {
        file_set::clear_leftovers(folder_or_here(folder_of(path)), host::Host::this());
    }
    replace::replace(path, write)
}

/// `write_whole`, for content that is ready.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    write_whole(path, |file| io::Write::write_all(file, bytes)).map_err(|cause| cannot_write(path, cause))
}

/// `write_whole`, for a file that is a result and no part of a scene.
pub fn hand_over(path: &Path, write: impl FnOnce(&mut Output) -> io::Result<()>) -> io::Result<()> {
    write_whole(path, write)
}

/// Removes a file, or a folder with all that is in it.
pub fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }
}

/// A key that is quick to get, and changes when a file is written.
pub fn stamp_of(path: &Path) -> Option<Key> {
    let metadata = path.metadata().ok()?;
    Some(Key::of(&(metadata.len(), metadata.modified().ok()?)))
}

/// The room that is left where `folder` is, or would be.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    folder.ancestors().find_map(|folder| fs4::available_space(folder).ok())
}

/// Makes this machine see what others have written in `folder`. NFS remembers for up to a minute that a file was missing,
/// unless it learns that the folder has changed.
pub fn refresh_folder(folder: &Path) {
    _ = replace::temporary_in(folder_or_here(folder));
}

#[cfg(test)]
mod tests {
    use std::fs;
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
