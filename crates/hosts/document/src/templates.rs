//! The shipped scenes.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use talweg_core::{Diagnostic, Picture, text};
use talweg_scene::components::Layer;
use talweg_scene::{Edit, Slot, Value};
use talweg_scene_file::SceneFile;
use talweg_shader::Library;

use crate::Import;
use crate::new_files::write_new;

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../scenes");

pub const SHOWCASE: &str = "alpine";

pub fn names() -> Vec<&'static str> {
    EMBEDDED.dirs().filter_map(|folder| folder.path().to_str()).collect()
}

/// A template's description, which is the comment on the first line of its scene file.
pub fn description(template: &str) -> &'static str {
    let text = EMBEDDED.get_file(format!("{template}/scene.ron")).and_then(|file| file.contents_utf8());
    text.and_then(|text| text.lines().next()?.strip_prefix("// ")).unwrap_or_default()
}

pub fn picture(template: &str) -> Option<Picture> {
    talweg_formats::decode_picture(EMBEDDED.get_file(format!("{template}.jpg"))?.contents()).ok()
}

/// Writes a template into `folder`, and returns the path of its scene file.
pub fn create(library: &Library, template: &str, folder: &Path) -> Result<PathBuf, Diagnostic> {
    write_new(&files_of(library, template, folder)?)?;
    Ok(folder.join("scene.ron"))
}

/// Like `create`, but replaces the template's land with an imported heightmap.
pub fn create_from(library: &Library, template: &str, folder: &Path, import: &Import) -> Result<PathBuf, Diagnostic> {
    let mut files = files_of(library, template, folder)?;
    for (path, bytes) in &mut files {
        if path.ends_with("elevation.wgsl") {
            *bytes = Library::starter("detail").into();
        } else if path.ends_with("scene.ron") {
            let (file, mut scene) = SceneFile::parse(path, bytes, &talweg_platform::storage())?;
            let mut edits = import.as_base(&scene);
            // The template's own land goes, with whatever was tuned for it.
            for (entity, _) in scene.each::<Layer>() {
                let tuned = scene.slots(entity).into_iter().filter(|slot| matches!(slot, Slot::Parameter(_)));
                edits.extend(tuned.map(|slot| Edit::set(&scene.name(entity), slot, None)));
            }
            scene.apply(&edits).map_err(|cause| Diagnostic::in_file(path, cause))?;
            // The opening comment is dropped, since it describes the template's own land.
            let text = text::decode(&file.rewritten(&scene)?);
            *bytes = text.split_inclusive('\n').skip_while(|line| line.starts_with("//")).collect::<String>().into();
        }
    }
    files.extend(import.copies_in(folder));
    write_new(&files)?;
    Ok(folder.join("scene.ron"))
}

/// Each file that `create` would write, with its content.
pub fn files_of(library: &Library, template: &str, folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Diagnostic> {
    let names = names();
    let chosen = Value::Text(template.to_owned()).choice(&names).map_err(|cause| Diagnostic::in_file(folder, cause))?;
    let mut files = Vec::new();
    for file in EMBEDDED.get_dir(names[chosen]).into_iter().flat_map(Dir::files) {
        let in_checkout = library.checkout().and_then(|root| std::fs::read(root.join("scenes").join(file.path())).ok());
        let path = folder.join(file.path().file_name().unwrap_or_default());
        files.push((path, in_checkout.unwrap_or_else(|| file.contents().to_vec())));
    }
    Ok(files)
}
