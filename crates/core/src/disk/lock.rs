//! Hidden files that show whether their owner is alive: the system lets go of a lock however a program ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use same_file::Handle;

/// Starts the name of everything that a write leaves beside its target until it is done.
pub const PREFIX: &str = ".talweg-";

/// Locks `file`. That fails if another has it, or if its last owner removed it from `path` before letting go.
pub fn claim(file: &File, path: &Path) -> Result<(), TryLockError> {
    file.try_lock()?;
    let own = file.try_clone().and_then(Handle::from_file).map_err(TryLockError::Error)?;
    if Handle::from_path(path).is_ok_and(|found| found == own) { Ok(()) } else { Err(TryLockError::WouldBlock) }
}

/// For a writer, which goes ahead without a lock on a file system that has none.
pub fn is_contested(file: &File, path: &Path) -> bool {
    matches!(claim(file, path), Err(TryLockError::WouldBlock))
}

/// Windows cannot lock a file that is open only for appending.
pub fn open(path: &Path) -> io::Result<File> {
    super::sharing::when_free(|| File::options().read(true).write(true).create(true).truncate(false).open(path))
}
