//! Writing files that must not replace any.

use std::path::PathBuf;

use talweg_core::{Diagnostic, disk};

/// Writes all of the files or, if any of them exists, none.
pub fn write_new(files: &[(PathBuf, Vec<u8>)]) -> Result<(), Diagnostic> {
    if let Some(taken) =
        files.iter().map(|(path, _)| disk::in_any_case(path)).find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Diagnostic::in_file(&taken, "this file already exists, so nothing was written"));
    }
    files.iter().try_for_each(|(path, bytes)| disk::write_bytes(path, bytes))
}
