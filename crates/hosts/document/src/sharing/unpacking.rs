//! Reading an archive from a stranger.

use std::collections::HashSet;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use talweg_core::{Diagnostic, Files, MemoryStore, Storage, format_bytes, limits, paths};
use talweg_platform::{disk, on_big_stack};
use talweg_scene::{Scene, Stroke, Value};
use talweg_scene_file::SceneFile;
use talweg_shader::Library;

use super::link::{DAMAGED, archive_in, is_link};
use super::{EXTENSION, SCENE_NAME};
use crate::checked::files_used;
use crate::new_files::write_new;
use crate::relocation::{is_inside, paths_in};

/// A scene that names nothing outside itself, with each file's name and content.
pub struct Shared(Vec<(PathBuf, Vec<u8>)>);

impl Shared {
    /// Whether what a user has typed, or dropped, is a link or an archive's path.
    pub fn is_meant_by(argument: &Path) -> bool {
        is_link(&argument.to_string_lossy())
            || (paths::has_extension(argument, EXTENSION) && !talweg_platform::storage().is_folder(argument))
    }

    /// Reads a link, or the archive at a path.
    pub fn read(argument: &Path) -> Result<Self, Diagnostic> {
        let text = argument.to_string_lossy();
        let (origin, archive, limit_bytes) = if is_link(&text) {
            (Path::new("the link"), archive_in(&text), limits::SHARED_LINK_BYTES)
        } else {
            let limit_bytes = limits::SHARED_FILE_BYTES;
            (argument, disk::read_at_most(argument, limit_bytes).map_err(|cause| cause.to_string()), limit_bytes)
        };
        let refuse = |cause: String| Diagnostic::in_file(origin, format!("cannot be opened: {cause}"));
        let shared = Self(archive.and_then(|archive| unzip(&archive, limit_bytes)).map_err(refuse)?);
        on_big_stack(|| shared.check_is_whole()).map_err(refuse)?;
        Ok(shared)
    }

    /// Writes the files, unless any would replace one. Returns the path of the scene file.
    pub fn write_into(self, folder: &Path) -> Result<PathBuf, Diagnostic> {
        write_new(&Vec::from_iter(self.0.into_iter().map(|(name, bytes)| (folder.join(name), bytes))))?;
        Ok(folder.join(SCENE_NAME))
    }

    fn check_is_whole(&self) -> Result<(), String> {
        let store = MemoryStore::default();
        for (name, bytes) in &self.0 {
            store.write(name, bytes);
        }
        let storage = Storage { memory: talweg_platform::storage().memory, ..Storage::new(store) };
        let (file, scene) = SceneFile::open(Path::new(SCENE_NAME), &storage).map_err(|fault| fault.to_string())?;
        let used = files_used(&file, &scene, &Library::EMBEDDED, &|| Files::new(&storage));
        let named = used.into_iter().flat_map(|(_, paths)| paths).chain(paths_written_in(&scene));
        match named.map(|path| path.to_string_lossy().replace('\\', "/")).find(|path| !is_inside(Path::new(path))) {
            Some(path) => Err(format!("it names `{path}`, which is outside it")),
            None => Ok(()),
        }
    }
}

/// Also has those that a check of the scene never comes to, such as where it exports to.
fn paths_written_in(scene: &Scene) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entity in scene.entities() {
        for slot in scene.slots(entity) {
            let Some(value) = scene.value(entity, &slot) else { continue };
            paths.extend(paths_in(&slot, &value).into_iter().flatten());
            if let Value::List(items) = value {
                paths.extend(items.iter().filter_map(|item| Some(Stroke::from_value(item).ok()?.tip.image.into())));
            }
        }
    }
    paths
}

/// Whether a name means the same plain file on every system.
fn is_plain(name: &str) -> bool {
    let is_plain_part = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && !part.ends_with(['.', ' '])
            && !part.contains(|letter: char| letter.is_control() || r#"\:*?"<>|"#.contains(letter))
            && !paths::is_device_name(part)
    };
    name.split('/').all(is_plain_part)
}

fn unzip(archive: &[u8], limit_bytes: usize) -> Result<Vec<(PathBuf, Vec<u8>)>, String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).map_err(|_| DAMAGED)?;
    if archive.len() > limits::SHARED_FILES {
        return Err(format!("it has more than the limit of {} files", limits::SHARED_FILES));
    }
    let mut files = Vec::new();
    let mut folded_names = HashSet::new();
    let mut left_bytes = limit_bytes as u64;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|_| DAMAGED)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if entry.is_dir() {
            continue;
        }
        if !is_plain(&name) || !folded_names.insert(name.to_lowercase()) {
            return Err(format!("it has a file named {name:?}, which is no plain name of its own"));
        }
        let size_bytes = entry.size();
        left_bytes = left_bytes
            .checked_sub(size_bytes)
            .ok_or_else(|| format!("it unpacks to more than the limit of {}", format_bytes(limit_bytes)))?;
        // The stated size may be a lie.
        let mut bytes = Vec::new();
        if !entry.take(size_bytes + 1).read_to_end(&mut bytes).is_ok_and(|count| count as u64 == size_bytes) {
            return Err(DAMAGED.to_owned());
        }
        files.push((name.into(), bytes));
    }
    Ok(files)
}
