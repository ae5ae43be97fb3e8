//! Telling apart the machines that write to one folder. On a network file system, a lock may hold on one machine only.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

/// A hash of a machine's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Host(pub u64);

impl Host {
    pub fn this() -> Self {
        static THIS: LazyLock<Host> = LazyLock::new(|| Host(xxh3_64(gethostname::gethostname().as_encoded_bytes())));
        *THIS
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text.strip_prefix('@')?, 16).ok().map(Self)
    }

    /// The host that ends the stem of a hidden file or folder.
    pub fn of(path: &Path) -> Option<Self> {
        let stem = path.file_stem()?.to_str()?;
        Self::parse(&stem[stem.rfind('@')?..])
    }
}

/// Formats a host as the suffix of a file's name.
impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{:016x}", self.0)
    }
}
