//! Showing other programs that a file's owner is alive.

use std::fs::File;
use std::path::Path;

/// A lock on an empty file, which the system lets go of however the program ends.
pub struct Claim {
    _file: File,
}

impl Claim {
    /// A name that no other running program chooses.
    pub fn own_name() -> String {
        std::process::id().to_string()
    }

    /// Makes the file if it is missing. Returns `None` if another program has it.
    pub fn take(path: &Path) -> Option<Self> {
        std::fs::create_dir_all(path.parent()?).ok()?;
        let file = super::lock::open(path).ok()?;
        file.try_lock().ok()?;
        Some(Self { _file: file })
    }
}
