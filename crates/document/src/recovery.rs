//! Autosaves, and finding those that an editor left behind when it died.
//!
//! Each running editor holds a lock on a file of its own, which the system lets go of however the program ends.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::{Value, json};
use talweg_core::{Diagnostic, disk, limits};

use crate::Document;

/// A drag would otherwise write at every frame.
const REST_BETWEEN_WRITES: Duration = Duration::from_millis(500);

/// Each file with the text that it has in the code editor.
pub type UnsavedCode = Vec<(PathBuf, String)>;

/// The work of an editor that is no longer running. It stays on disk until it is discarded.
pub struct RecoveredWork {
    lock: Lock,
    pub scene_path: PathBuf,
    pub scene_text: String,
    pub code: UnsavedCode,
}

struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    fn take(path: &Path) -> Option<Self> {
        let file = disk::open_to_lock(path).ok()?;
        file.try_lock().ok().map(|()| Self { path: path.to_owned(), _file: file })
    }

    fn record(&self) -> PathBuf {
        self.path.with_extension("json")
    }

    fn discard(self) {
        let (record, Self { path, _file: file }) = (self.record(), self);
        _ = std::fs::remove_file(record);
        drop(file);
        _ = std::fs::remove_file(path);
    }
}

impl RecoveredWork {
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let locks = paths.filter(|path| disk::has_extension(path, "lock")).filter_map(|path| Lock::take(&path));
        let (kept, empty): (Vec<_>, Vec<_>) = locks.partition(|lock| lock.record().exists());
        empty.into_iter().for_each(Lock::discard);
        kept.into_iter().filter_map(Self::read).collect()
    }

    fn read(lock: Lock) -> Option<Self> {
        let record: Value =
            serde_json::from_slice(&disk::read_at_most(&lock.record(), 4 * limits::SCENE_BYTES).ok()?).ok()?;
        let code = serde_json::from_value(record["code"].clone()).ok()?;
        Some(Self {
            lock,
            scene_path: record["path"].as_str()?.into(),
            scene_text: record["scene"].as_str()?.to_owned(),
            code,
        })
    }

    pub fn discard(self) {
        self.lock.discard();
    }
}

pub struct Autosave {
    works: Option<Sender<Option<(Document, UnsavedCode)>>>,
    failures: Receiver<Diagnostic>,
    thread: Option<JoinHandle<()>>,
}

impl Autosave {
    pub fn start(folder: &Path) -> Self {
        let ((works, inbox), (outbox, failures)) = (mpsc::channel(), mpsc::channel());
        let path = disk::free_path(&folder.join(format!("{}.lock", std::process::id())));
        let thread = std::thread::spawn(move || {
            let mut lock = None;
            while let Ok(first) = inbox.recv() {
                match inbox.try_iter().last().unwrap_or(first) {
                    Some(work) => {
                        write(&mut lock, &path, &work).err().into_iter().for_each(|failure| _ = outbox.send(failure))
                    }
                    None => lock.take().into_iter().for_each(Lock::discard),
                }
                std::thread::park_timeout(REST_BETWEEN_WRITES);
            }
        });
        Self { works: Some(works), failures, thread: Some(thread) }
    }

    /// `None` says that nothing is unsaved.
    pub fn note(&self, work: Option<(Document, UnsavedCode)>) {
        if let Some(works) = &self.works {
            _ = works.send(work);
        }
    }

    pub fn failure(&self) -> Option<Diagnostic> {
        self.failures.try_iter().last()
    }
}

fn write(lock: &mut Option<Lock>, path: &Path, (document, code): &(Document, UnsavedCode)) -> Result<(), Diagnostic> {
    std::fs::create_dir_all(disk::folder_of(path)).map_err(|cause| disk::cannot_write(path, cause))?;
    *lock = lock.take().or_else(|| Lock::take(path));
    let lock = lock.as_ref().ok_or_else(|| disk::cannot_write(path, "it cannot be locked"))?;
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or_default().to_string_lossy().into_owned();
    let code: Vec<_> = code.iter().map(|(path, text)| (absolute(path), text)).collect();
    let record =
        json!({ "path": absolute(document.path()), "scene": disk::decode(&document.unsaved_bytes()?), "code": code });
    disk::write_bytes(&lock.record(), record.to_string().as_bytes())
}

impl Drop for Autosave {
    /// What was last noted is written first, and stays.
    fn drop(&mut self) {
        self.works = None;
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}
