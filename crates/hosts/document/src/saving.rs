//! Writing a scene to the disk.

use std::io::Write;
use std::path::Path;

use talweg_core::{Diagnostic, Key};
use talweg_platform::disk;
use talweg_scene::Scene;
use talweg_scene_file::SceneFile;

/// Writes `scene` to `path` in the words of `file`, whole or not at all. Returns the file as it now stands, with its
/// content's key.
pub fn save_scene(file: &SceneFile, scene: &Scene, path: &Path) -> Result<(SceneFile, Key), Diagnostic> {
    let bytes = file.rewritten(scene)?;
    let (saved, _) = SceneFile::parse(path, &bytes, &talweg_platform::storage())?;
    disk::write_whole(path, |file| file.write_all(&bytes))
        .map_err(|cause| Diagnostic::in_file(path, format!("cannot save the scene: {cause}")))?;
    Ok((saved, Key::of_bytes(&bytes)))
}
