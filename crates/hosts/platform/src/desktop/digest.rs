//! Hashes of files that are too large to hold, and knowing when one need not be hashed again.
//!
//! Size and modification time do not reveal a change: tiles of one survey have one size, and copying or unpacking keeps
//! the time.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use talweg_core::Key;

const BLOCK_BYTES: u64 = 1 << 20;
/// The coarsest tick of a file system's clock. A second write within it may leave a file's status as it was.
const CLOCK_TICK: Duration = Duration::from_secs(2);

static DIGESTS: Mutex<BTreeMap<PathBuf, (FileStatus, String)>> = Mutex::new(BTreeMap::new());
static NOTES_FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// A file's metadata. On Unix every write changes it; elsewhere a write that restores the time does not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FileStatus {
    pub size_bytes: u64,
    modified: SystemTime,
    /// When the inode last changed, which no program can set. Equals `modified` on systems without inodes.
    changed: SystemTime,
    inode: u64,
}

impl FileStatus {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        let modified = metadata.modified()?;
        let (inode, changed) = inode_and_change_time(&metadata).unwrap_or((0, modified));
        Ok(Self { size_bytes: metadata.len(), modified, changed, inode })
    }

    /// Whether the next write would change this status.
    pub fn is_settled(self) -> bool {
        // An archive from another time zone can leave a time in the future.
        self.changed.elapsed().unwrap_or_else(|ahead| ahead.duration()) > CLOCK_TICK
    }
}

#[cfg(unix)]
fn inode_and_change_time(metadata: &Metadata) -> Option<(u64, SystemTime)> {
    use std::os::unix::fs::MetadataExt;
    let since_epoch = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    Some((metadata.ino(), SystemTime::UNIX_EPOCH + since_epoch))
}

#[cfg(not(unix))]
fn inode_and_change_time(_: &Metadata) -> Option<(u64, SystemTime)> {
    None
}

/// Lets later runs skip a large file that has not changed, on systems whose file status can be trusted to say so.
pub fn keep_digests_in(folder: &Path) {
    if cfg!(unix) {
        _ = NOTES_FOLDER.set(folder.to_owned());
    }
}

fn digests() -> MutexGuard<'static, BTreeMap<PathBuf, (FileStatus, String)>> {
    DIGESTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes this process hash a file again whatever its status is. `canonical_path` has no links in it.
pub(crate) fn forget_digest(canonical_path: &Path) {
    digests().remove(canonical_path);
}

/// A hash of all of a file's bytes, in hexadecimal.
pub(crate) fn digest_of(path: &Path) -> io::Result<String> {
    let path = dunce::canonicalize(path)?;
    let status = FileStatus::of(&path)?;
    if let Some((_, digest)) = digests().get(&path).filter(|(known, _)| *known == status) {
        return Ok(digest.clone());
    }
    if !status.is_settled() {
        return hash_file(&path);
    }
    let digest = match NOTES_FOLDER.get() {
        Some(folder) if status.size_bytes > BLOCK_BYTES => noted_digest(folder, &path, status)?,
        _ => hash_file(&path)?,
    };
    digests().insert(path, (status, digest.clone()));
    Ok(digest)
}

/// Reads a file's digest from the disk cache, or computes and stores it. A note holds the digest and a hash of the
/// digest with the file's status, so a stale or torn note is ignored.
fn noted_digest(folder: &Path, path: &Path, status: FileStatus) -> io::Result<String> {
    let note_path = folder.join(Key::of(path).to_string());
    let note_for = |digest: &str| format!("{digest} {}", Key::of(&(digest, status)));
    let note = fs::read_to_string(&note_path).unwrap_or_default();
    if let Some((digest, _)) = note.split_once(' ').filter(|(digest, _)| note_for(digest) == note) {
        return Ok(digest.to_owned());
    }
    let digest = hash_file(path)?;
    // A note that cannot be written costs only time.
    _ = fs::create_dir_all(folder).and_then(|()| fs::write(note_path, note_for(&digest)));
    Ok(digest)
}

fn hash_file(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut key = Key::default();
    let mut block = Vec::new();
    while file.by_ref().take(BLOCK_BYTES).read_to_end(&mut block)? > 0 {
        key = Key::of(&(key, &block));
        block.clear();
    }
    Ok(key.to_string())
}
