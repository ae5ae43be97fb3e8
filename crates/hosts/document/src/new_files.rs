//! Writing files that must not replace any.

use std::path::PathBuf;

use talweg_core::Diagnostic;
use talweg_platform::disk;

/// Writes all of the files or, if any of them exists, none.
pub fn write_new(files: &[(PathBuf, Vec<u8>)]) -> Result<(), Diagnostic> {
    for (path, _) in files {
        let existing = disk::in_any_case(path);
        if disk::is_taken(&existing) {
            return Err(Diagnostic::in_file(&existing, "this file already exists, so nothing was written"));
        }
    }
    for (path, bytes) in files {
        disk::write_bytes(path, bytes)?;
    }
    Ok(())
}
