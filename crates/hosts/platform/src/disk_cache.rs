//! Results that outlast the process, as files that are named by their keys.
//!
//! It is only a cache: a file that cannot be written is left out, and one that is damaged is made again.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use talweg_core::{Key, ResultStore, paths};

use crate::disk;

const EXTENSION: &str = "cached";

#[derive(Clone, Debug)]
pub struct DiskCache {
    folder: PathBuf,
    budget_bytes: u64,
    /// The hash of what results depend on besides their keys.
    salt: Key,
}

impl DiskCache {
    pub fn new(folder: &Path, budget_bytes: u64, salt: Key) -> Self {
        Self { folder: folder.to_owned(), budget_bytes, salt: Key::of(&(salt, Self::program_key())) }
    }

    /// Tells versions of the program apart, and is the same for builds of one for any system.
    pub fn program_key() -> Key {
        Key::of(env!("TALWEG_SOURCES_HASH"))
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{}.{EXTENSION}", Key::of(&(self.salt, key))))
    }

    /// Removes the files that have gone unused longest.
    pub fn trim_to(&self, budget_bytes: u64) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files = Vec::new();
        for entry in entries {
            if paths::has_extension(&entry.path(), EXTENSION)
                && let Ok(file) = entry.metadata()
            {
                files.push((file.modified().ok(), file.len(), entry.path()));
            }
        }
        files.sort();
        let mut total_bytes = 0;
        for (_, size_bytes, path) in files.into_iter().rev() {
            total_bytes += size_bytes;
            if total_bytes > budget_bytes {
                _ = fs::remove_file(path);
            }
        }
    }
}

impl ResultStore for DiskCache {
    fn load(&self, key: Key) -> Option<Vec<u8>> {
        let mut bytes = disk::read_at_most(&self.path(key), self.budget_bytes as usize).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(checksum_of(&[]).len())?);
        // `trim_to` takes the modification time as the time of last use.
        _ = File::options().write(true).open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now()));
        (checksum == checksum_of(&bytes)).then_some(bytes)
    }

    fn store(&self, key: Key, bytes: &[u8]) {
        let write = || {
            fs::create_dir_all(&self.folder)?;
            // The write need not be atomic: a half-written file fails its checksum.
            let mut file = File::create(self.path(key))?;
            file.write_all(bytes).and_then(|()| file.write_all(&checksum_of(bytes)))
        };
        if write().is_err() {
            _ = fs::remove_file(self.path(key));
        }
        self.trim_to(self.budget_bytes);
    }

    fn has_room_for(&self, size_bytes: usize) -> bool {
        // No single result may evict most of the others.
        size_bytes as u64 <= self.budget_bytes / 4
    }
}

fn checksum_of(bytes: &[u8]) -> Vec<u8> {
    Key::of_bytes(bytes).to_string().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_within_its_budget_by_dropping_what_has_gone_unused_longest() -> std::io::Result<()> {
        let folder = tempfile::tempdir()?;
        let cache = DiskCache::new(folder.path(), 3500, Key::default());
        fs::write(folder.path().join("notes.txt"), [0; 9000])?;
        for number in 0..3_u64 {
            cache.store(Key::of(&number), &[0; 1000]);
            File::options()
                .write(true)
                .open(cache.path(Key::of(&number)))?
                .set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(number))?;
        }
        cache.load(Key::of(&0_u64));
        cache.store(Key::of(&3_u64), &[0; 1000]);
        assert_eq!([0_u64, 1, 2, 3].map(|number| cache.load(Key::of(&number)).is_some()), [true, false, true, true]);
        assert!(folder.path().join("notes.txt").exists());
        Ok(())
    }
}
