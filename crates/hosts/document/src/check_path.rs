//! `talweg check`: finding the scenes and shaders under a path, and checking each.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use talweg_assets::AssetReader;
use talweg_core::{Diagnostic, Files, limits, paths};
use talweg_platform::disk;
use talweg_scene::Setting;
use talweg_scene_file::SceneFile;
use talweg_shader::Library;

use crate::{Checked, Document};

/// Checks a scene, a shader, or all of both in a folder and below. Call it within `on_big_stack`, for naga.
pub fn check_path(path: &Path, settings: &[Setting], library: &Library, checked: &mut Checked) {
    let path = &disk::in_any_case(dunce::simplified(path));
    let mut found = BTreeSet::new();
    if path.is_dir() {
        find_files(path, &mut found, &mut checked.diagnostics);
        if found.is_empty() {
            checked.diagnostics.push(Diagnostic::in_file(path, "this folder holds no scene or shader"));
        }
    } else {
        found.insert(path.to_owned());
    }
    let mut files = talweg_platform::files();
    let (shaders, scenes): (Vec<_>, Vec<_>) = found.into_iter().partition(|path| paths::has_extension(path, "wgsl"));
    for scene in scenes {
        let document = Document::open(&scene, settings, library);
        match document.fault() {
            Some(fault) => checked.diagnostics.push(fault.clone()),
            None => checked.scene(&mut AssetReader {
                files: &mut files,
                library,
                file: &document.file,
                scene: document.scene(),
            }),
        }
        checked.scenes.push(scene);
    }
    for shader in shaders {
        checked.shader_count += 1;
        if let Err(fault) = checked.lone_shader(&mut files, library, &shader) {
            checked.diagnostics.push(fault);
        }
    }
    // A shader is checked both alone and with its scene, so a fault may have been reported twice.
    let mut seen = HashSet::new();
    checked.diagnostics.retain(|diagnostic| seen.insert(diagnostic.to_string()));
}

/// Checks a scene or a shader as `files` has it. A shader is checked with the scene that it lies beside or under, which may
/// say more about it. Call this within `on_big_stack`, for naga.
pub fn check_unsaved(path: &Path, library: &Library, files: &mut Files) -> Vec<Diagnostic> {
    let mut checked = Checked::default();
    let is_shader = paths::has_extension(path, "wgsl");
    let around = path
        .ancestors()
        .skip(1)
        .take(3)
        .map(|folder| disk::in_any_case(&folder.join("scene.ron")))
        .find(|scene| scene.is_file());
    if let Some(scene_path) = if is_shader { around } else { Some(path.to_owned()) } {
        let content =
            files.read(&scene_path, limits::SCENE_BYTES).map_err(|cause| Diagnostic::in_file(&scene_path, cause));
        match content.and_then(|content| SceneFile::parse(&scene_path, &content.bytes, &talweg_platform::storage())) {
            Ok((file, scene)) => checked.scene(&mut AssetReader { files, library, file: &file, scene: &scene }),
            Err(fault) => checked.diagnostics.push(fault),
        }
    }
    if is_shader && let Err(fault) = checked.lone_shader(files, library, path) {
        checked.diagnostics.push(fault);
    }
    checked.diagnostics
}

fn find_files(folder: &Path, found: &mut BTreeSet<PathBuf>, diagnostics: &mut Vec<Diagnostic>) {
    let entries = match std::fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(cause) => {
            diagnostics.push(Diagnostic::in_file(folder, cause));
            return;
        }
    };
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().starts_with('.') {
            continue;
        }
        // A link to a folder is not followed, since it may lead back up.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find_files(&entry.path(), found, diagnostics);
        } else if ["ron", "wgsl"].iter().any(|extension| paths::has_extension(&entry.path(), extension)) {
            found.insert(entry.path());
        }
    }
}
