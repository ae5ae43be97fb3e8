//! Noticing that a file's content has changed.
//!
//! Events from the system are only a reason to look. What counts is whether a file now differs from what the last build
//! read, so renames, truncation, links and Talweg's own reading and writing need no cases of their own.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use talweg_core::{FileVersion, Key, paths, read_now};

use super::digest::{FileStatus, forget_digest};
use super::disk;
use super::disk::{Disk, identity};
use crate::ChangedFiles;

/// The time without events that ends a save. It delays every reload, so it is short.
const QUIET_AFTER_ONE: Duration = Duration::from_millis(8);
/// The time without events that ends a burst in which several files changed, such as a checkout.
const QUIET_AFTER_MANY: Duration = Duration::from_millis(80);
/// How long a file may be missing or empty before that is believed: some editors delete or truncate, then write.
const GRACE_FOR_ABSENCE: Duration = Duration::from_millis(600);
/// The longest wait for events to stop. A busy folder, such as one with a log in it, must not delay a reload for ever.
const LONGEST_BURST: Duration = Duration::from_millis(400);
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// The longest wait for an event. Windows does not report that a watched folder was moved away, so it is polled too.
const LONGEST_SILENCE: Duration = if cfg!(windows) { Duration::from_secs(1) } else { Duration::MAX };
/// Files larger than this are read again only when their status has changed, or an event names them.
const ALWAYS_READ_BYTES: u64 = 1 << 20;

enum WatchEvent {
    Track(BTreeMap<PathBuf, FileVersion>),
    /// A file system event, with the paths that it named.
    Activity {
        paths: Vec<PathBuf>,
        is_rename: bool,
    },
    Stop,
}

pub struct Watcher {
    events: Sender<WatchEvent>,
}

impl Watcher {
    /// Calls `on_change`, on another thread, with the tracked files whose content has changed. With `poll`, or where
    /// the system cannot watch, it looks a few times a second instead of waiting for events.
    pub fn new(poll: bool, on_change: impl FnMut(ChangedFiles) + Send + 'static) -> std::io::Result<Self> {
        let (events, receiver) = mpsc::channel();
        let activity = events.clone();
        let on_event = move |event: notify::Result<notify::Event>| match event {
            Ok(notify::Event { kind: EventKind::Access(_), .. }) => {}
            Ok(notify::Event { kind, paths, .. }) => {
                let is_rename = matches!(kind, EventKind::Modify(ModifyKind::Name(_)));
                _ = activity.send(WatchEvent::Activity { paths, is_rename });
            }
            Err(_) => _ = activity.send(WatchEvent::Activity { paths: Vec::new(), is_rename: false }),
        };
        let system = if poll { None } else { notify::recommended_watcher(on_event).ok() };
        let watch_loop = WatchLoop {
            polls: system.is_none(),
            system,
            events: receiver,
            tracked: BTreeMap::new(),
            folders: BTreeSet::new(),
            large_files: HashMap::new(),
        };
        std::thread::Builder::new().name("watcher".to_owned()).spawn(move || watch_loop.run(on_change))?;
        Ok(Self { events })
    }

    /// Replaces the tracked files. A file that has changed since it was read is reported at once.
    pub fn track(&self, files: BTreeMap<PathBuf, FileVersion>) {
        _ = self.events.send(WatchEvent::Track(files));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.events.send(WatchEvent::Stop);
    }
}

/// What a large file held when it was last read.
struct LargeFile {
    status: FileStatus,
    version: FileVersion,
}

struct WatchLoop {
    system: Option<RecommendedWatcher>,
    polls: bool,
    events: Receiver<WatchEvent>,
    tracked: BTreeMap<PathBuf, FileVersion>,
    folders: BTreeSet<PathBuf>,
    /// The last known version of each large file, by its `identity`.
    large_files: HashMap<PathBuf, LargeFile>,
}

impl WatchLoop {
    fn run(mut self, mut on_change: impl FnMut(ChangedFiles)) -> Option<()> {
        loop {
            let has_event = self.wait(if self.polls { POLL_INTERVAL } else { LONGEST_SILENCE })?;
            let changes = self.settled_changes()?;
            if !has_event && !changes.is_empty() {
                for folder in std::mem::take(&mut self.folders) {
                    if let Some(system) = &mut self.system {
                        _ = system.unwatch(&folder);
                    }
                }
                self.watch_folders();
            }
            for (path, key) in &changes {
                self.tracked.entry(path.clone()).and_modify(|seen| seen.key = *key);
            }
            if !changes.is_empty() {
                on_change(changes);
            }
        }
    }

    /// Waits for one event, and returns whether it came in time. Returns `None` once the watcher is dropped.
    fn wait(&mut self, timeout: Duration) -> Option<bool> {
        match self.events.recv_timeout(timeout) {
            Ok(WatchEvent::Track(files)) => self.tracked = files,
            Ok(WatchEvent::Activity { paths, is_rename }) => {
                for path in &paths {
                    self.large_files.remove(path);
                    forget_digest(path);
                }
                // A watch goes along with a folder that is moved, and would miss the one that takes its place.
                let is_moved = |folder: &PathBuf| is_rename && paths.iter().any(|path| folder.starts_with(path));
                for folder in self.folders.extract_if(.., is_moved) {
                    if let Some(system) = &mut self.system {
                        _ = system.unwatch(&folder);
                    }
                }
            }
            Err(RecvTimeoutError::Timeout) => return Some(false),
            Ok(WatchEvent::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
        }
        Some(true)
    }

    fn wait_for_quiet(&mut self, quiet: Duration) -> Option<()> {
        let start = Instant::now();
        while self.wait(quiet)? && start.elapsed() < LONGEST_BURST {}
        Some(())
    }

    fn settled_changes(&mut self) -> Option<ChangedFiles> {
        let start = Instant::now();
        let empty = Key::of_bytes(&[]);
        let mut earlier = BTreeMap::new();
        loop {
            self.wait_for_quiet(if earlier.len() > 1 { QUIET_AFTER_MANY } else { QUIET_AFTER_ONE })?;
            self.watch_folders();
            let changes = self.changes();
            let is_absent = changes.values().any(|key| key.is_none_or(|key| key == empty));
            // Without events, only a second look can tell that the writing has stopped.
            let may_continue = (changes.len() > 1 || self.polls) && changes != earlier;
            if !(is_absent || may_continue) || start.elapsed() > GRACE_FOR_ABSENCE {
                return Some(changes);
            }
            earlier = changes;
        }
    }

    fn changes(&mut self) -> ChangedFiles {
        let mut changes = BTreeMap::new();
        for (path, seen) in &self.tracked {
            let read = || read_now(&Disk, path, seen.limit_bytes).ok().map(|content| content.key);
            let key = match FileStatus::of(path) {
                Ok(status) if status.size_bytes > ALWAYS_READ_BYTES && status.is_settled() => {
                    let is_current =
                        |known: &&LargeFile| known.status == status && known.version.limit_bytes == seen.limit_bytes;
                    let path = identity(path);
                    let key = match self.large_files.get(&path).filter(is_current) {
                        Some(known) => known.version.key,
                        None => read(),
                    };
                    self.large_files.insert(path, LargeFile { status, version: FileVersion { key, ..*seen } });
                    key
                }
                _ => read(),
            };
            if key != seen.key {
                changes.insert(path.clone(), key);
            }
        }
        changes
    }

    /// Watches folders and not files, since a save by renaming replaces the file.
    fn watch_folders(&mut self) {
        let Some(system) = &mut self.system else { return };
        let wanted: BTreeSet<PathBuf> = self.tracked.keys().flat_map(|path| folders_that_matter(path)).collect();
        for stale in self.folders.difference(&wanted) {
            _ = system.unwatch(stale);
        }
        // A folder that was deleted and made again has lost its watch.
        let live: Vec<_> = system.watched_paths().unwrap_or_default();
        for folder in wanted.iter().filter(|folder| !live.iter().any(|watched| watched.path == **folder)) {
            self.polls |= system.watch(folder, RecursiveMode::NonRecursive).is_err() && folder.is_dir();
        }
        self.folders = wanted;
    }
}

/// The folders to watch for `path`: its nearest existing ancestor, and the folders of every link on the way and of the
/// final target.
fn folders_that_matter(path: &Path) -> Vec<PathBuf> {
    let path = std::path::absolute(disk::in_any_case(path)).unwrap_or_default();
    let nearest = |path: &Path| path.ancestors().skip(1).find_map(|folder| dunce::canonicalize(folder).ok());
    let links = path.ancestors().filter(|step| step.is_symlink());
    let targets = links.clone().filter_map(|link| Some(paths::folder_of(link).join(link.read_link().ok()?)));
    let ends = [path.clone()].into_iter().chain(dunce::canonicalize(&path));
    ends.chain(links.map(Path::to_owned)).chain(targets).filter_map(|step| nearest(&step)).collect()
}
