//! Replacing several files that only make sense together.
//!
//! The files are written into a hidden folder, and moved into place once all are complete. The records that describe
//! the set are the first to go and the last to arrive, so they never lie beside another set's files. A failure is
//! undone. If a writer is killed, the next writer finishes or discards its work.
//!
//! A lock shows only the programs of one machine that a writer is alive. So each machine has its own hidden folder, leaves
//! those of the others alone, and moves its files in under a `Lease`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use talweg_core::paths::{cannot_write, folder_of, folder_or_here, has_extension};
use talweg_core::{CancelFlag, Diagnostic};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::host::Host;
use super::lease::Lease;
use super::lock;
use super::lock::PREFIX;
use super::paths::check_name;
use super::replace::{fill, replace};
use super::sharing::when_free;

// Names within the hidden folder.
const FILES: &str = "files";
const RECORDS: &str = "records";
const BACKUPS: &str = "backups";
/// A file that exists once the set is complete and has the lease. It lists the obsolete files, one to a line.
const OBSOLETE: &str = "obsolete";

const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The age at which another machine's untouched files count as leftovers.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// Files that are replaced together. A `FileSet` holds the set's lock until it is dropped.
pub struct FileSet {
    /// The hidden folder's path without the host, which is the same on every machine.
    stem: PathBuf,
    staging: PathBuf,
    lease: Lease,
    cancel: CancelFlag,
    _lock: File,
}

impl FileSet {
    /// Begins the set that `main_path` identifies, after any other writer of it. All its files lie beside `main_path`.
    pub fn begin(main_path: &Path, cancel: &CancelFlag) -> Result<Self, Diagnostic> {
        Self::begin_on(Host::this(), main_path, cancel)
    }

    fn begin_on(host: Host, main_path: &Path, cancel: &CancelFlag) -> Result<Self, Diagnostic> {
        let folder = folder_or_here(folder_of(main_path));
        let refuse = |cause| cannot_write(main_path, cause);
        fs::create_dir_all(folder).map_err(refuse)?;
        let name = main_path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = folder.join(format!("{PREFIX}{:016x}", xxh3_64(name.as_bytes())));
        let staging = staging_of(&stem, host);
        let set = loop {
            let file = lock::open(&lock_path(&staging)).map_err(refuse)?;
            if !lock::is_contested(&file, &lock_path(&staging)) {
                break Self::locked(staging, file, host, cancel);
            }
            cancel.check().map_err(|cause| cannot_write(main_path, cause))?;
            std::thread::sleep(LOCK_POLL_INTERVAL);
        };
        set.finish_interrupted()?;
        clear_leftovers(folder, host);
        for part in [FILES, RECORDS] {
            fs::create_dir_all(set.staging.join(part)).map_err(refuse)?;
        }
        Ok(set)
    }

    fn locked(staging: PathBuf, lock: File, host: Host, cancel: &CancelFlag) -> Self {
        let name = staging.file_name().unwrap_or_default().to_string_lossy();
        let stem = staging.with_file_name(name.trim_end_matches(&host.to_string()));
        Self { lease: Lease::new(&stem, host), stem, staging, cancel: cancel.clone(), _lock: lock }
    }

    /// Writes a file into the hidden folder, and returns where it lies until `commit`.
    pub fn write(
        &self,
        path: &Path,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<PathBuf, Diagnostic> {
        self.stage(FILES, path, write)
    }

    /// Writes a record, which is a file that describes the others, into the hidden folder.
    pub fn write_record(&self, path: &Path, text: &str) -> Result<(), Diagnostic> {
        self.stage(RECORDS, path, |file| file.write_all(text.as_bytes())).map(drop)
    }

    fn stage(
        &self,
        part: &str,
        path: &Path,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<PathBuf, Diagnostic> {
        let staged = self.staging.join(part).join(path.file_name().unwrap_or_default());
        let written = check_name(path).and_then(|()| File::create(&staged)).and_then(|file| fill(&file, path, write));
        written.map(|()| staged).map_err(|cause| cannot_write(path, cause))
    }

    /// Puts the files in place, and removes those of the folder that `obsolete` names.
    pub fn commit(self, obsolete: &[&str]) -> Result<(), Diagnostic> {
        let folder = folder_of(&self.staging);
        let evict = |host| _ = fs::remove_dir_all(staging_of(&self.stem, host));
        self.lease.take(&self.cancel, evict).map_err(|cause| cannot_write(folder, cause))?;
        if [FILES, RECORDS].iter().any(|part| !self.staging.join(part).is_dir()) {
            return Err(cannot_write(folder, "another program removed the new files before they were in place"));
        }
        let list = self.staging.join(OBSOLETE);
        replace(&list, |file| file.write_all(obsolete.join("\n").as_bytes()))
            .map_err(|cause| cannot_write(&list, cause))?;
        self.move_in(obsolete)
    }

    fn finish_interrupted(&self) -> Result<(), Diagnostic> {
        let has_links = [Path::new(""), FILES.as_ref(), RECORDS.as_ref(), BACKUPS.as_ref()]
            .iter()
            .any(|part| self.staging.join(part).components().as_path().is_symlink());
        let moved = match fs::read_to_string(self.staging.join(OBSOLETE)) {
            Ok(list) if !has_links => self.move_in(&list.lines().collect::<Vec<_>>()),
            _ => Ok(()),
        };
        _ = fs::remove_dir_all(&self.staging);
        self.lease.release();
        moved
    }

    fn names_in(&self, part: &str) -> Vec<OsString> {
        let entries = fs::read_dir(self.staging.join(part)).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
        names.sort();
        names
    }

    fn move_in(&self, obsolete: &[&str]) -> Result<(), Diagnostic> {
        let folder = folder_of(&self.staging);
        let backups = self.staging.join(BACKUPS);
        let mut files = self.names_in(FILES);
        // An engine imports again whatever has been written, even with the same bytes.
        files.retain(|name| !is_copy_of(&self.staging.join(FILES).join(name), &folder.join(name)));
        let records = self.names_in(RECORDS);
        let obsolete = obsolete.iter().map(OsStr::new).filter(|&name| Path::new(name).file_name() == Some(name));
        let withdrawn =
            records.iter().map(OsString::as_os_str).chain(obsolete).filter(|name| is_plain_file(&folder.join(name)));
        let arrivals = files.iter().map(|name| (FILES, name)).chain(records.iter().map(|name| (RECORDS, name)));
        let steps = withdrawn
            .map(|name| (name, None))
            .chain(arrivals.map(|(part, name)| (name.as_os_str(), Some(self.staging.join(part).join(name)))));

        _ = fs::remove_dir_all(&backups);
        fs::create_dir(&backups).map_err(|cause| cannot_write(&backups, cause))?;
        let mut done: Vec<(PathBuf, PathBuf)> = Vec::new();
        for (name, new) in steps {
            let target = folder.join(name);
            let backup = backups.join(done.len().to_string());
            self.lease.renew();
            // A machine that took this one for dead has removed the backups, and has its own files in place.
            if !backups.is_dir() {
                return Err(cannot_write(&target, "another machine has taken over this folder"));
            }
            if let Err(cause) = exchange(&target, new.as_deref(), &backup) {
                _ = fs::remove_file(self.staging.join(OBSOLETE));
                for (target, backup) in done.iter().rev().filter(|_| backups.is_dir()) {
                    _ = put(target, Some(backup.as_path()).filter(|backup| backup.exists()));
                }
                return Err(cannot_write(&target, cause));
            }
            done.push((target, backup));
        }
        Ok(())
    }
}

impl Drop for FileSet {
    fn drop(&mut self) {
        _ = fs::remove_file(self.staging.join(OBSOLETE));
        self.lease.release();
        _ = fs::remove_dir_all(&self.staging);
        _ = fs::remove_file(lock_path(&self.staging));
    }
}

fn staging_of(stem: &Path, host: Host) -> PathBuf {
    let mut path = stem.as_os_str().to_owned();
    path.push(host.to_string());
    path.into()
}

fn lock_path(staging: &Path) -> PathBuf {
    staging.with_added_extension("lock")
}

fn is_copy_of(new: &Path, old: &Path) -> bool {
    let digest = |path: &Path| {
        let mut hasher = Xxh3::new();
        io::copy(&mut File::open(path).ok()?, &mut hasher).ok()?;
        Some(hasher.digest128())
    };
    let len = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
    old.is_file() && len(new) == len(old) && digest(new).is_some_and(|new| Some(new) == digest(old))
}

fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
}

/// Calls `put`, and keeps the old `target` as `backup`. A program that watches `target` never finds it missing.
fn exchange(target: &Path, new: Option<&Path>, backup: &Path) -> io::Result<()> {
    // On Windows the target is briefly missing, since a link to a file that is held open could not be removed again.
    if cfg!(windows) && is_plain_file(target) {
        when_free(|| fs::rename(target, backup))?;
        let restore = |_: &io::Error| _ = fs::rename(backup, target);
        return new.map_or(Ok(()), |new| put(target, Some(new)).inspect_err(restore));
    }
    if let Ok(old) = fs::canonicalize(target) {
        // FAT and exFAT have no hard links.
        fs::hard_link(&old, backup).or_else(|_| when_free(|| fs::copy(&old, backup)).map(drop))?;
    }
    put(target, new)
}

/// Moves `file` to `target`. Removes `target` if `file` is `None`.
fn put(target: &Path, file: Option<&Path>) -> io::Result<()> {
    match file {
        // A link may lead to another drive.
        Some(file) if target.is_symlink() => replace(target, |copy| io::copy(&mut File::open(file)?, copy).map(drop)),
        Some(file) => when_free(|| fs::rename(file, target)),
        None => when_free(|| fs::remove_file(target)),
    }
}

/// Clears what writers that were killed have left in a folder, as far as a program on `host` can tell.
pub fn clear_leftovers(folder: &Path, host: Host) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries {
        if !entry.file_name().to_string_lossy().starts_with(PREFIX) {
            continue;
        }
        let path = entry.path();
        if Lease::is_lease(&path) || Host::of(&path).is_some_and(|owner| owner != host) {
            if is_abandoned(&path) {
                _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
            }
            continue;
        }
        let locked = if path.is_dir() { lock_path(&path) } else { path.clone() };
        let is_safe_to_open = is_plain_file(&locked) || (path.is_dir() && !locked.is_symlink() && !locked.exists());
        if !is_safe_to_open {
            continue;
        }
        let Ok(file) = lock::open(&locked) else { continue };
        match lock::claim(&file, &locked) {
            Ok(()) if has_extension(&locked, "lock") => {
                _ = FileSet::locked(locked.with_extension(""), file, host, &CancelFlag::default()).finish_interrupted()
            }
            Ok(()) => _ = fs::remove_file(locked),
            Err(_) => {}
        }
    }
}

/// Whether a file, or a folder and all within it, is older than any write could last.
fn is_abandoned(path: &Path) -> bool {
    let Ok(metadata) = path.symlink_metadata() else { return false };
    let age = metadata.modified().ok().and_then(|time| time.elapsed().ok());
    let is_old = age.is_some_and(|age| age > ABANDONED_AFTER);
    if !is_old || !metadata.is_dir() {
        return is_old;
    }
    fs::read_dir(path).is_ok_and(|entries| entries.flatten().all(|entry| is_abandoned(&entry.path())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(folder: &Path) -> Vec<String> {
        let describe = |path: PathBuf| {
            format!("{}={}", path.file_name().unwrap().display(), fs::read_to_string(&path).unwrap_or_default())
        };
        let mut all: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| describe(entry.unwrap().path())).collect();
        all.sort();
        all
    }

    /// A set that replaces `a` and `record`, and adds `b` and `c`, in a folder that also has `gone`.
    fn staged(folder: &Path) -> FileSet {
        for name in ["a", "gone", "record"] {
            fs::write(folder.join(name), "old").unwrap();
        }
        let set = FileSet::begin(&folder.join("record"), &CancelFlag::default()).unwrap();
        for name in ["a", "b", "c"] {
            set.write(&folder.join(name), |file| file.write_all(b"new")).unwrap();
        }
        set.write_record(&folder.join("record"), "new").unwrap();
        set
    }

    /// Lets go of the lock and tidies nothing, as a kill does.
    fn abandon(set: FileSet) {
        set._lock.unlock().unwrap();
        std::mem::forget(set);
    }

    #[test]
    fn a_failure_half_way_through_the_move_puts_everything_back() {
        let folder = tempfile::tempdir().unwrap();
        let set = staged(folder.path());
        fs::create_dir(folder.path().join("c")).unwrap();
        assert_eq!(set.commit(&["gone"]).unwrap_err().file, folder.path().join("c"));
        assert_eq!(listing(folder.path()), ["a=old", "c=", "gone=old", "record=old"]);
    }

    #[test]
    fn a_set_that_was_killed_is_discarded_if_incomplete_and_otherwise_finished() {
        let folder = tempfile::tempdir().unwrap();
        abandon(staged(folder.path()));
        clear_leftovers(folder.path(), Host::this());
        assert_eq!(listing(folder.path()), ["a=old", "gone=old", "record=old"]);

        let set = staged(folder.path());
        fs::write(set.staging.join(OBSOLETE), "gone").unwrap();
        fs::rename(set.staging.join(FILES).join("a"), folder.path().join("a")).unwrap();
        abandon(set);
        clear_leftovers(folder.path(), Host::this());
        assert_eq!(listing(folder.path()), ["a=new", "b=new", "c=new", "record=new"]);
    }

    #[test]
    fn a_living_writers_files_are_not_leftovers() {
        let folder = tempfile::tempdir().unwrap();
        let set = staged(folder.path());
        replace(&folder.path().join("lone"), |_| {
            clear_leftovers(folder.path(), Host::this());
            Ok(())
        })
        .unwrap();
        set.commit(&["gone"]).unwrap();
        assert_eq!(listing(folder.path()), ["a=new", "b=new", "c=new", "lone=", "record=new"]);
    }

    /// A writer on a machine whose locks no other sees, with `a`, `b` and `record` written aside.
    fn staged_on(host: u64, folder: &Path) -> FileSet {
        let set = FileSet::begin_on(Host(host), &folder.join("record"), &CancelFlag::default()).unwrap();
        set._lock.unlock().unwrap();
        for name in ["a", "b"] {
            set.write(&folder.join(name), |file| write!(file, "{host}")).unwrap();
        }
        set.write_record(&folder.join("record"), &host.to_string()).unwrap();
        set
    }

    /// A set in the state that `commit` leaves after moving the first file.
    fn half_moved_on(host: u64, folder: &Path) -> FileSet {
        let set = staged_on(host, folder);
        set.lease.take(&set.cancel, |_| {}).unwrap();
        fs::write(set.staging.join(OBSOLETE), "").unwrap();
        fs::rename(set.staging.join(FILES).join("a"), folder.join("a")).unwrap();
        set
    }

    #[test]
    fn a_machine_that_cannot_see_anothers_locks_leaves_its_files_alone() {
        let folder = tempfile::tempdir().unwrap();
        let first = staged_on(1, folder.path());
        staged_on(2, folder.path()).commit(&[]).unwrap();
        replace(&folder.path().join("lone"), |file| {
            file.get_ref().unlock()?;
            clear_leftovers(folder.path(), Host(2));
            Ok(())
        })
        .unwrap();
        first.commit(&[]).unwrap();
        assert_eq!(listing(folder.path()), ["a=1", "b=1", "lone=", "record=1"]);
    }

    #[test]
    fn machines_that_commit_at_once_leave_the_files_of_one() {
        let folder = tempfile::tempdir().unwrap();
        for _ in 0..5 {
            let start = std::sync::Barrier::new(4);
            std::thread::scope(|scope| {
                for set in [1, 2, 3, 4].map(|host| staged_on(host, folder.path())) {
                    scope.spawn(|| {
                        start.wait();
                        set.commit(&[]).unwrap();
                    });
                }
            });
            let last = fs::read_to_string(folder.path().join("record")).unwrap();
            assert_eq!(listing(folder.path()), ["a", "b", "record"].map(|name| format!("{name}={last}")));
        }
    }

    #[test]
    fn a_machine_that_stops_half_way_through_the_move_never_spoils_a_later_set() {
        let folder = tempfile::tempdir().unwrap();
        let stalled = half_moved_on(1, folder.path());
        staged_on(2, folder.path()).commit(&[]).unwrap();
        assert!(stalled.commit(&[]).unwrap_err().message.contains("another program"));
        assert_eq!(listing(folder.path()), ["a=2", "b=2", "record=2"]);

        std::mem::forget(half_moved_on(1, folder.path()));
        clear_leftovers(folder.path(), Host(1));
        assert_eq!(listing(folder.path()), ["a=1", "b=1", "record=1"]);
    }

    #[test]
    #[cfg(unix)]
    fn another_machines_files_are_leftovers_once_all_are_a_day_old() {
        let folder = tempfile::tempdir().unwrap();
        let set = staged_on(1, folder.path());
        let long_ago = std::time::SystemTime::now() - 2 * ABANDONED_AFTER;
        for within in ["", FILES, RECORDS, "files/a", "records/record", "files/b"] {
            clear_leftovers(folder.path(), Host(2));
            File::open(set.staging.join(within)).unwrap().set_modified(long_ago).unwrap();
        }
        set._lock.set_modified(long_ago).unwrap();
        clear_leftovers(folder.path(), Host(2));
        assert_eq!(listing(folder.path()), [""; 0]);
    }
}
