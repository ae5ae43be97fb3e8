//! The desktop's calls on files, over the worker's memory. The worker's script keeps a copy of each write in the browser's store,
//! or in a folder that the user has opened.

use std::io::{self, Cursor, Write};
use std::path::{Component, Path, PathBuf};

use talweg_core::paths::{cannot_write, has_extension, with_suffix};
use talweg_core::{Diagnostic, FileStore};

pub use super::file_set::{FileSet, Output, hand_over};
pub use super::store::{Disk, absolute, absolute as identity, stamp_of};
use super::{host, store};

pub fn data_folder() -> PathBuf {
    "/talweg".into()
}

pub fn config_folder() -> PathBuf {
    data_folder()
}

pub fn read_at_most(path: &Path, limit_bytes: usize) -> io::Result<Vec<u8>> {
    Disk.read_at_most(path, limit_bytes)
}

pub fn is_taken(path: &Path) -> bool {
    Disk.kind(path).is_ok()
}

pub fn in_any_case(path: &Path) -> PathBuf {
    Disk.in_any_case(path)
}

pub fn free_path(wish: &Path) -> PathBuf {
    let mut paths = [wish.to_owned()].into_iter().chain((2..).map(|number| with_suffix(wish, &format!("_{number}"))));
    paths.find(|path| !is_taken(&in_any_case(path))).unwrap_or_default()
}

pub fn rebased(file: &Path, folder: &Path) -> PathBuf {
    let [file, folder] = [file, folder].map(absolute);
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared)).collect()
}

pub fn scene_path(argument: &Path) -> PathBuf {
    let is_file = !Disk.is_folder(argument) && (is_taken(argument) || has_extension(argument, "ron"));
    in_any_case(&absolute(&if is_file { argument.to_owned() } else { argument.join("scene.ron") }))
}

pub fn write_whole(path: &Path, write: impl FnOnce(&mut Output) -> io::Result<()>) -> io::Result<()> {
    if Disk.is_folder(path) {
        return Err(io::Error::other("it is not a file"));
    }
    let mut file = Cursor::default();
    write(&mut file)?;
    store::set(path, Some(file.get_ref()));
    host::keep(&absolute(path).to_string_lossy(), Some(file.into_inner()));
    Ok(())
}

pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    write_whole(path, |file| file.write_all(bytes)).map_err(|cause| cannot_write(path, cause))
}

pub fn remove(path: &Path) -> io::Result<()> {
    for file in store::files_under(path) {
        store::set(&file, None);
        host::keep(&file.to_string_lossy(), None);
    }
    Ok(())
}

pub fn free_bytes(_folder: &Path) -> Option<u64> {
    None
}

pub fn refresh_folder(_folder: &Path) {}

/// A lock that the browser lets go of however its tab ends.
pub struct Claim(String);

impl Claim {
    pub fn own_name() -> String {
        ((js_sys::Math::random() * 1e15) as u64).to_string()
    }

    pub fn take(path: &Path) -> Option<Self> {
        let name = absolute(path).to_string_lossy().into_owned();
        let claim = host::wait_for(&host::claim(&name)).is_truthy().then(|| Self(name))?;
        write_bytes(path, &[]).ok().map(|()| claim)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        host::release(&self.0);
    }
}
