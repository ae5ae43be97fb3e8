//! Autosaves, and finding those that an editor left behind when it died.
//!
//! Each running editor holds a lock on a file of its own, which the system lets go of however the program ends.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use serde_json::{Value, json};
use talweg_core::{Diagnostic, limits, paths};
use talweg_platform::threads::{self, JoinHandle};
use talweg_platform::{TextFile, disk};

use crate::{Document, UnsavedScene};

/// The pause after each autosave, without which a drag would write at every frame.
const REST_BETWEEN_WRITES: Duration = Duration::from_millis(500);

/// The largest autosave that is read. It has room for two texts of the largest scene, with JSON's escapes,
/// and for code.
const RECORD_BYTES: usize = 6 * limits::SCENE_BYTES;

/// A file as it stands in the code editor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnsavedCode {
    pub path: PathBuf,
    pub text: String,
    /// The text that the edits were made to, from `TextFile::base_text`.
    pub base_text: Option<String>,
}

impl UnsavedCode {
    pub fn of(file: &TextFile) -> Self {
        Self { path: file.path.clone(), text: file.text.clone(), base_text: file.base_text().map(str::to_owned) }
    }
}

type UnsavedWork = (Document, Vec<UnsavedCode>);

/// The work of an editor that is no longer running. It stays on disk until it is discarded.
pub struct RecoveredWork {
    lock: Lock,
    pub scene_path: PathBuf,
    pub scene: UnsavedScene,
    pub code: Vec<UnsavedCode>,
}

struct Lock {
    path: PathBuf,
    claim: disk::Claim,
}

impl Lock {
    fn take(path: &Path) -> Option<Self> {
        Some(Self { path: path.to_owned(), claim: disk::Claim::take(path)? })
    }

    fn record(&self) -> PathBuf {
        self.path.with_extension("json")
    }

    fn discard(self) {
        let record = self.record();
        let Self { path, claim } = self;
        _ = disk::remove(&record);
        drop(claim);
        _ = disk::remove(&path);
    }
}

impl RecoveredWork {
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let paths = talweg_platform::storage().list(folder).into_iter();
        let locks = paths.filter(|path| paths::has_extension(path, "lock")).filter_map(|path| Lock::take(&path));
        let (kept, empty): (Vec<_>, Vec<_>) = locks.partition(|lock| disk::is_taken(&lock.record()));
        for lock in empty {
            lock.discard();
        }
        kept.into_iter().filter_map(Self::read).collect()
    }

    fn read(lock: Lock) -> Option<Self> {
        let record: Value = serde_json::from_slice(&disk::read_at_most(&lock.record(), RECORD_BYTES).ok()?).ok()?;
        let text_of = |value: &Value| value.as_str().map(str::to_owned);
        let scene = UnsavedScene {
            text: text_of(&record["scene"])?,
            base_text: text_of(&record["scene_base"]),
            conflicts: record["conflicts"].as_array().into_iter().flatten().filter_map(text_of).collect(),
        };
        let mut code = Vec::new();
        for file in record["code"].as_array()? {
            code.push(UnsavedCode {
                path: file[0].as_str()?.into(),
                text: text_of(&file[1])?,
                base_text: text_of(&file[2]),
            });
        }
        Some(Self { lock, scene_path: record["path"].as_str()?.into(), scene, code })
    }

    pub fn discard(self) {
        self.lock.discard();
    }
}

struct Note {
    /// `None` says that nothing is unsaved.
    work: Option<UnsavedWork>,
    /// The earlier autosaves whose work is part of this note's.
    replaces: Vec<RecoveredWork>,
}

pub struct Autosave {
    notes: Option<Sender<Note>>,
    /// Dropping this ends the rest between writes.
    running: Option<Sender<()>>,
    /// Recovered autosaves, which the next note replaces.
    recovered: Vec<RecoveredWork>,
    failures: Receiver<Diagnostic>,
    thread: Option<JoinHandle<()>>,
}

impl Autosave {
    pub fn start(folder: &Path) -> Self {
        let (notes, inbox) = mpsc::channel();
        let (outbox, failures) = mpsc::channel();
        let (running, stop) = mpsc::channel();
        let path = disk::free_path(&folder.join(format!("{}.lock", disk::Claim::own_name())));
        let thread = threads::spawn("autosave", move || write_each(&inbox, &path, &outbox, &stop));
        Self { notes: Some(notes), running: Some(running), recovered: Vec::new(), failures, thread: Some(thread) }
    }

    /// Queues `work` to be autosaved. `None` says that nothing is unsaved.
    pub fn note(&mut self, work: Option<UnsavedWork>) {
        if let Some(notes) = &self.notes {
            _ = notes.send(Note { work, replaces: std::mem::take(&mut self.recovered) });
        }
    }

    /// Discards work that has been recovered, but not before the next note is on disk in its place.
    pub fn take_over(&mut self, recovered: RecoveredWork) {
        self.recovered.push(recovered);
    }

    pub fn failure(&self) -> Option<Diagnostic> {
        self.failures.try_iter().last()
    }
}

fn write_each(notes: &Receiver<Note>, path: &Path, failures: &Sender<Diagnostic>, stop: &Receiver<()>) {
    let mut lock: Option<Lock> = None;
    let mut replaced: Vec<RecoveredWork> = Vec::new();
    while let Some(first) = threads::receive(notes) {
        let mut latest = None;
        for note in [first].into_iter().chain(notes.try_iter()) {
            latest = note.work;
            replaced.extend(note.replaces);
        }
        if let Some(work) = &latest
            && let Err(failure) = write(&mut lock, path, work)
        {
            _ = failures.send(failure);
        } else {
            for recovered in replaced.drain(..) {
                recovered.discard();
            }
            if latest.is_none()
                && let Some(unneeded) = lock.take()
            {
                unneeded.discard();
            }
        }
        _ = threads::receive_within(stop, REST_BETWEEN_WRITES);
    }
}

fn write(lock: &mut Option<Lock>, path: &Path, (document, code): &UnsavedWork) -> Result<(), Diagnostic> {
    if lock.is_none() {
        *lock = Lock::take(path);
    }
    let lock = lock.as_ref().ok_or_else(|| paths::cannot_write(path, "it cannot be made, or locked"))?;
    let absolute = |path: &Path| disk::absolute(path).to_string_lossy().into_owned();
    let code: Vec<_> = code.iter().map(|file| (absolute(&file.path), &file.text, &file.base_text)).collect();
    let scene = document.unsaved()?;
    let record = json!({
        "path": absolute(document.path()),
        "scene": scene.text,
        "scene_base": scene.base_text,
        "conflicts": scene.conflicts,
        "code": code,
    });
    disk::write_bytes(&lock.record(), record.to_string().as_bytes())
}

impl Drop for Autosave {
    /// Waits for the last note to be written. Its autosave stays on disk.
    fn drop(&mut self) {
        self.notes = None;
        self.running = None;
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}
