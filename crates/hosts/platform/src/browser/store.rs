//! The files, which are all in memory, and noticing that they change.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use talweg_core::{EntryKind, FileStore, FileVersion, Key, MemoryStore, Reader, read_now};

use crate::ChangedFiles;

/// What a relative path starts from.
const WORKING_FOLDER: &str = "/scenes";

static FILES: LazyLock<MemoryStore> = LazyLock::new(MemoryStore::default);
static STAMPS: LazyLock<Mutex<HashMap<PathBuf, Key>>> = LazyLock::new(Mutex::default);
static WATCHES: Mutex<Vec<Weak<Mutex<Watch>>>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn absolute(path: &Path) -> PathBuf {
    FILES.identity(&Path::new(WORKING_FOLDER).join(path))
}

pub struct Disk;

impl FileStore for Disk {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        FILES.kind(&absolute(path))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Reader>> {
        FILES.open(&absolute(path))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        FILES.list(&absolute(folder)).iter().filter_map(|entry| Some(folder.join(entry.file_name()?))).collect()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        absolute(path)
    }

    fn digest(&self, path: &Path) -> io::Result<String> {
        stamp_of(path).map(|stamp| stamp.to_string()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

pub fn stamp_of(path: &Path) -> Option<Key> {
    lock(&STAMPS).get(&absolute(path)).copied()
}

/// The file at `path`, or every file under it.
pub fn files_under(path: &Path) -> Vec<PathBuf> {
    let path = absolute(path);
    FILES.paths().into_iter().filter(|file| file.starts_with(&path)).collect()
}

/// Writes a file in memory alone, or removes it if there are no bytes.
pub fn set(path: &Path, bytes: Option<&[u8]>) {
    let path = absolute(path);
    match bytes {
        Some(bytes) => {
            FILES.write(&path, bytes);
            lock(&STAMPS).insert(path.clone(), Key::of_bytes(bytes));
        }
        None => {
            FILES.remove(&path);
            lock(&STAMPS).remove(&path);
        }
    }
    let folded = |path: &Path| PathBuf::from(absolute(path).to_string_lossy().to_lowercase());
    let mut watches = lock(&WATCHES);
    watches.retain(|watch| watch.strong_count() > 0);
    for watch in watches.iter().filter_map(Weak::upgrade) {
        lock(&watch).look(|tracked| folded(&path).starts_with(folded(tracked)));
    }
}

struct Watch {
    tracked: BTreeMap<PathBuf, FileVersion>,
    on_change: Box<dyn FnMut(ChangedFiles) + Send>,
}

impl Watch {
    fn look(&mut self, may_have_changed: impl Fn(&Path) -> bool) {
        let mut changed = ChangedFiles::new();
        for (path, seen) in self.tracked.iter_mut().filter(|(path, _)| may_have_changed(path)) {
            let key = read_now(&Disk, path, seen.limit_bytes).ok().map(|content| content.key);
            if std::mem::replace(&mut seen.key, key) != key {
                changed.insert(path.clone(), key);
            }
        }
        if !changed.is_empty() {
            (self.on_change)(changed);
        }
    }
}

pub struct Watcher(Arc<Mutex<Watch>>);

impl Watcher {
    /// Calls `on_change` with the tracked files whose content has changed.
    pub fn new(_poll: bool, on_change: impl FnMut(ChangedFiles) + Send + 'static) -> io::Result<Self> {
        let watch = Arc::new(Mutex::new(Watch { tracked: BTreeMap::new(), on_change: Box::new(on_change) }));
        lock(&WATCHES).push(Arc::downgrade(&watch));
        Ok(Self(watch))
    }

    /// Replaces the tracked files. A file that has changed since it was read is reported at once.
    pub fn track(&self, files: BTreeMap<PathBuf, FileVersion>) {
        let mut watch = lock(&self.0);
        watch.tracked = files;
        watch.look(|_| true);
    }
}
