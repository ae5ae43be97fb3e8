//! A lock between machines: a file that only one of them can create, which names its holder.
//!
//! No system releases a lease when its holder dies, so a lease is held briefly, and expires unless it is renewed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use talweg_core::CancelFlag;
use talweg_core::paths::has_extension;

use super::host::Host;
use super::sharing::when_free;

/// How long a lease lasts without renewal. The machine that waits does the timing, since machines' clocks may differ.
const TERM: Duration = Duration::from_secs(if cfg!(test) { 1 } else { 30 });
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const EXTENSION: &str = "lease";

pub struct Lease {
    path: PathBuf,
    host: Host,
}

#[derive(Clone, Copy, PartialEq)]
struct Holder {
    /// The holder's machine. `None` until the holder has written its name.
    host: Option<Host>,
    renewed_at: SystemTime,
}

impl Lease {
    /// A lease on whatever `stem` stands for. The caller must keep out the other programs of its own `host`.
    pub fn new(stem: &Path, host: Host) -> Self {
        Self { path: stem.with_added_extension(EXTENSION), host }
    }

    pub fn is_lease(path: &Path) -> bool {
        has_extension(path, EXTENSION)
    }

    /// Takes the lease, after waiting for any other machine. A machine whose lease has expired is passed to `evict`,
    /// which must stop that machine from going on.
    pub fn take(&self, cancel: &CancelFlag, evict: impl Fn(Host)) -> io::Result<()> {
        let mut last_seen = None;
        let mut unchanged_since = Instant::now();
        loop {
            match when_free(|| File::create_new(&self.path)) {
                Ok(mut file) => return file.write_all(self.host.to_string().as_bytes()),
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(cause),
            }
            let holder = self.holder();
            let host = holder.and_then(|holder| holder.host);
            if host == Some(self.host) {
                return Ok(());
            }
            if holder != last_seen {
                last_seen = holder;
                unchanged_since = Instant::now();
            } else if unchanged_since.elapsed() > TERM {
                if let Some(host) = host {
                    evict(host);
                }
                when_free(|| fs::remove_file(&self.path)).or_else(unless_missing)?;
                unchanged_since = Instant::now();
            }
            cancel.check().map_err(io::Error::other)?;
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    pub fn renew(&self) {
        if self.is_held() {
            _ = File::options().write(true).open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
        }
    }

    pub fn release(&self) {
        if self.is_held() {
            _ = when_free(|| fs::remove_file(&self.path));
        }
    }

    fn is_held(&self) -> bool {
        self.holder().is_some_and(|holder| holder.host == Some(self.host))
    }

    fn holder(&self) -> Option<Holder> {
        // Opening a pipe could wait for ever.
        if !self.path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        // NFS asks the server about a file when it is opened, and otherwise answers from its cache.
        let file = File::open(&self.path).ok()?;
        let renewed_at = file.metadata().ok()?.modified().ok()?;
        let mut name = String::new();
        _ = file.take(64).read_to_string(&mut name);
        Some(Holder { host: Host::parse(&name), renewed_at })
    }
}

fn unless_missing(cause: io::Error) -> io::Result<()> {
    if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) }
}
