//! The files and memory that a host lends to an engine.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Cursor, Read, Seek};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Key, MemoryCap};

pub trait Reader: BufRead + Seek {}

impl<T: BufRead + Seek> Reader for T {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File {
        size_bytes: u64,
    },
    Folder,
    /// A pipe or a device. Opening one could wait for ever.
    Other,
}

/// Files to read, wherever the host keeps them. To an engine, a path is only a name in its store.
pub trait FileStore: Send + Sync {
    fn kind(&self, path: &Path) -> io::Result<EntryKind>;

    fn open(&self, path: &Path) -> io::Result<Box<dyn Reader>>;

    /// The paths of a folder's entries, in any order. Anything but a folder has none.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// A path that is the same by every route to a file.
    fn identity(&self, path: &Path) -> PathBuf;

    /// A hash of all of a file's bytes, for a file that may be too large to hold.
    fn digest(&self, path: &Path) -> io::Result<String>;

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(EntryKind::File { .. }))
    }

    fn is_folder(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(EntryKind::Folder))
    }

    /// Reads a regular file, refusing one over `limit_bytes` before any of it is read.
    fn read_at_most(&self, path: &Path, limit_bytes: usize) -> io::Result<Vec<u8>> {
        let EntryKind::File { size_bytes } = self.kind(path)? else {
            return Err(io::Error::other("it is not a file"));
        };
        if size_bytes > limit_bytes as u64 {
            return Err(io::Error::other(format!("it is over the limit of {} MiB", limit_bytes >> 20)));
        }
        let mut bytes = Vec::new();
        self.open(path)?.take(limit_bytes as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Finds how the store spells `path`, which may be in any letter case and use either slash. This lets a scene made
    /// on Windows or macOS open on Linux.
    fn in_any_case(&self, path: &Path) -> PathBuf {
        if self.kind(path).is_ok() {
            return path.to_owned();
        }
        let Some(parent) = path.parent() else { return path.to_owned() };
        let Some(name) = path.file_name() else { return path.to_owned() };
        if !cfg!(windows)
            && let Some(text) = path.to_str()
            && text.contains('\\')
        {
            let found = self.in_any_case(Path::new(&text.replace('\\', "/")));
            if self.kind(&found).is_ok() {
                return found;
            }
        }
        let parent = self.in_any_case(parent);
        let lowered_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut matches = self.list(&parent);
        matches.retain(|other| lowered_name(other) == lowered_name(path));
        match &matches[..] {
            [only] => only.clone(),
            _ => parent.join(name),
        }
    }
}

/// Where a host keeps results that outlast an engine. It is only a cache, and may lose any of them.
pub trait ResultStore: Send + Sync {
    fn load(&self, key: Key) -> Option<Vec<u8>>;

    fn store(&self, key: Key, bytes: &[u8]);

    /// Whether a result is small enough to store.
    fn has_room_for(&self, size_bytes: usize) -> bool;
}

/// A file store, and the memory that reading and building may take. Clones share the store.
#[derive(Clone)]
pub struct Storage {
    pub store: Arc<dyn FileStore>,
    pub memory: MemoryCap,
}

impl Storage {
    /// Storage with no cap on memory.
    pub fn new(store: impl FileStore + 'static) -> Self {
        Self { store: Arc::new(store), memory: MemoryCap::NONE }
    }

    pub fn empty() -> Self {
        Self::new(MemoryStore::default())
    }
}

impl Deref for Storage {
    type Target = dyn FileStore;

    fn deref(&self) -> &Self::Target {
        &*self.store
    }
}

/// Files that exist only in memory. Clones share them.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<BTreeMap<PathBuf, Arc<[u8]>>>>);

impl MemoryStore {
    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        self.files().insert(self.identity(path.as_ref()), bytes.as_ref().into());
    }

    /// The paths of all the files.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files().keys().cloned().collect()
    }

    pub fn remove(&self, path: &Path) {
        self.files().remove(&self.identity(path));
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Arc<[u8]>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn bytes_of(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.files().get(&self.identity(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl FileStore for MemoryStore {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        match self.bytes_of(path) {
            Ok(bytes) => Ok(EntryKind::File { size_bytes: bytes.len() as u64 }),
            Err(missing) if self.list(path).is_empty() => Err(missing),
            Err(_) => Ok(EntryKind::Folder),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Reader>> {
        Ok(Box::new(Cursor::new(self.bytes_of(path)?)))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let identity = self.identity(folder);
        let entry_of = |path: &PathBuf| Some(folder.join(path.strip_prefix(&identity).ok()?.components().next()?));
        let mut entries: Vec<_> = self.files().keys().filter_map(entry_of).collect();
        entries.dedup();
        entries
    }

    fn identity(&self, path: &Path) -> PathBuf {
        crate::paths::without_dots(path)
    }

    fn digest(&self, path: &Path) -> io::Result<String> {
        Ok(Key::of_bytes(&self.bytes_of(path)?).to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_in_memory_is_found_by_any_route_and_in_any_case() {
        let store = MemoryStore::default();
        store.write("hills/Lib/noise.wgsl", "abc");
        store.write("hills/Lib/rock.wgsl", "");
        let found = store.in_any_case(Path::new("./hills/lib/../lib/NOISE.wgsl"));
        assert_eq!(store.read_at_most(&found, 3).unwrap(), b"abc");
        assert!(store.read_at_most(&found, 2).is_err());
        assert_eq!(store.list(Path::new("hills")), [Path::new("hills/Lib")]);
        assert!(store.is_folder(Path::new("hills")) && store.kind(Path::new("hill")).is_err());
    }
}
