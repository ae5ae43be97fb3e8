//! Every file that a build reads goes through here, so that the watcher knows what to watch.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{FileStore, Key, Storage, paths, suggestion};

/// The `limit_bytes` that marks a read by `Files::stamp`, which takes digests and not content.
const STAMP_ONLY: usize = 0;

#[derive(Clone)]
pub struct FileContent {
    /// The path as the store spells it.
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
    pub key: Key,
}

impl Hash for FileContent {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.path, self.key).hash(state);
    }
}

/// What a file held when it was read. `key` is `None` if the file could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileVersion {
    pub key: Option<Key>,
    pub limit_bytes: usize,
}

struct Entry {
    content: Result<FileContent, String>,
    limit_bytes: usize,
    wanted: bool,
}

/// A snapshot of files: each is read once, and stays as it was until it is forgotten.
pub struct Files {
    pub storage: Storage,
    entries: BTreeMap<PathBuf, Entry>,
    /// What an editor has in place of some files, by their `identity`.
    unsaved: BTreeMap<PathBuf, Arc<[u8]>>,
}

impl Files {
    pub fn new(storage: &Storage) -> Self {
        Self { storage: storage.clone(), entries: BTreeMap::new(), unsaved: BTreeMap::new() }
    }

    /// A snapshot with no files in it, for work that reads only Talweg's embedded shaders.
    pub fn empty() -> Self {
        Self::new(&Storage::empty())
    }

    /// Reads these texts in place of their files.
    pub fn with_unsaved<'a>(mut self, texts: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Self {
        for (path, text) in texts {
            self.unsaved.insert(self.storage.identity(path), text.as_bytes().into());
        }
        self
    }

    /// Reads a file, or returns the snapshot of it. An error is a sentence that names the file.
    pub fn read(&mut self, path: &Path, limit_bytes: usize) -> Result<FileContent, String> {
        if !self.unsaved.is_empty()
            && let Some(bytes) = self.unsaved.get(&self.storage.identity(&self.storage.in_any_case(path)))
            && bytes.len() <= limit_bytes
        {
            return Ok(FileContent {
                path: self.storage.in_any_case(path),
                bytes: Arc::clone(bytes),
                key: Key::of_bytes(bytes),
            });
        }
        let load = || Entry { content: read_now(&*self.storage, path, limit_bytes), limit_bytes, wanted: true };
        let entry = self.entries.entry(path.to_owned()).or_insert_with(load);
        if (entry.limit_bytes == STAMP_ONLY) != (limit_bytes == STAMP_ONLY) {
            *entry = load();
        }
        entry.wanted = true;
        entry.content.clone()
    }

    /// Tracks a file or folder without holding its bytes. The returned content is the name and digest of each file.
    pub fn stamp(&mut self, path: &Path) -> Result<FileContent, String> {
        let stamp = self.read(path, STAMP_ONLY)?;
        // The watcher looks at the folders that files are in, and an export spares the files that have been read.
        for entry in entries_of(&*self.storage, &stamp.path) {
            _ = self.read(&entry, STAMP_ONLY);
        }
        Ok(stamp)
    }

    /// Tracks the files that a folder has, and returns the folder's path as the store spells it. Unlike `stamp`, it
    /// leaves alone what `read` has of those files.
    pub fn track_folder(&mut self, path: &Path) -> Result<PathBuf, String> {
        self.read(path, STAMP_ONLY).map(|stamp| stamp.path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.values().flat_map(|entry| &entry.content).map(|content| content.path.as_path())
    }

    /// Makes the next `read` of these paths go to the store.
    pub fn forget(&mut self, paths: &[PathBuf]) {
        self.entries.retain(|path, _| !paths.contains(path));
    }

    /// Drops the files that nothing has read since the last call, and lists the rest.
    pub fn sweep(&mut self) -> BTreeMap<PathBuf, FileVersion> {
        self.entries.retain(|_, entry| std::mem::take(&mut entry.wanted));
        let seen = |entry: &Entry| FileVersion {
            key: entry.content.as_ref().ok().map(|content| content.key),
            limit_bytes: entry.limit_bytes,
        };
        self.entries.iter().map(|(path, entry)| (path.clone(), seen(entry))).collect()
    }
}

/// The files in a folder, sorted by name. Empty if `path` is not a folder.
fn entries_of(store: &dyn FileStore, path: &Path) -> Vec<PathBuf> {
    let mut entries = store.list(path);
    entries.retain(|entry| store.is_file(entry));
    entries.sort();
    entries
}

fn stamp_of(store: &dyn FileStore, path: &Path) -> std::io::Result<Vec<u8>> {
    let line = |path: &PathBuf| Ok(format!("{:?} {}\n", path.file_name(), store.digest(path)?));
    let files = if store.is_folder(path) { entries_of(store, path) } else { vec![path.to_owned()] };
    files.iter().map(line).collect::<std::io::Result<String>>().map(String::into_bytes)
}

/// Reads a file as it is now, or its stamp if `limit_bytes` is that of a `FileVersion` from `Files::stamp`.
pub fn read_now(store: &dyn FileStore, path: &Path, limit_bytes: usize) -> Result<FileContent, String> {
    let path = store.in_any_case(path);
    let bytes = if limit_bytes == STAMP_ONLY { stamp_of(store, &path) } else { store.read_at_most(&path, limit_bytes) };
    match bytes {
        Ok(bytes) => Ok(FileContent { key: Key::of_bytes(&bytes), bytes: bytes.into(), path }),
        Err(_) if path.to_string_lossy().contains(['\t', '\n', '\r', '\0']) => Err(format!(
            "`{}` cannot be read; in quotes, a backslash starts an escape, so write a path with / or with \\\\",
            path.to_string_lossy().replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r").replace('\0', "\\0")
        )),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            let siblings = store.list(paths::folder_of(&path));
            let alike = siblings.into_iter().filter(|other| other.extension() == path.extension());
            let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let hint = suggestion(&stem(&path), alike.map(|other| stem(&other)));
            let hint = if hint.ends_with('?') { hint.as_str() } else { "" };
            Err(format!("`{}` does not exist{hint}", path.display()))
        }
        Err(cause) => Err(format!("cannot read `{}`: {cause}", path.display())),
    }
}
