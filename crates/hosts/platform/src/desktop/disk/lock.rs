//! Hidden files that show whether their owner is alive: the system lets go of a lock however a program ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use same_file::Handle;

/// The prefix of every temporary file and folder that a write keeps beside its target.
pub const PREFIX: &str = ".talweg-";

/// Locks `file`. Fails if another program has the lock, or if the last owner removed the file from `path`.
pub fn claim(file: &File, path: &Path) -> Result<(), TryLockError> {
    file.try_lock()?;
    let handle = file.try_clone().and_then(Handle::from_file).map_err(TryLockError::Error)?;
    if Handle::from_path(path).is_ok_and(|found| found == handle) { Ok(()) } else { Err(TryLockError::WouldBlock) }
}

/// Tries to `claim` a file, and returns whether another program is in the way. On a file system with no locks the
/// answer is no, so a writer goes ahead.
pub fn is_contested(file: &File, path: &Path) -> bool {
    matches!(claim(file, path), Err(TryLockError::WouldBlock))
}

/// Opens or creates a file so that it can be locked. Windows cannot lock a file that is open only for appending.
pub fn open(path: &Path) -> io::Result<File> {
    super::sharing::when_free(|| File::options().read(true).write(true).create(true).truncate(false).open(path))
}
