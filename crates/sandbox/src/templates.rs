//! The shipped scenes, and copying a scene's files to a new folder without overwriting any.

use std::io::Write;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use talweg_core::{Diagnostic, Value, disk};
use talweg_shader::Library;

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../scenes");

pub const SHOWCASE: &str = "alpine";

pub fn names() -> Vec<&'static str> {
    EMBEDDED.dirs().filter_map(|folder| folder.path().to_str()).collect()
}

/// Writes a template into `folder`, and returns the path of its scene file.
pub fn create(library: &Library, template: &str, folder: &Path) -> Result<PathBuf, Diagnostic> {
    let names = names();
    let chosen = Value::Text(template.to_owned()).choice(&names).map_err(|cause| Diagnostic::in_file(folder, cause))?;
    let files: Vec<_> = EMBEDDED
        .get_dir(names[chosen])
        .into_iter()
        .flat_map(Dir::files)
        .map(|file| {
            let in_checkout =
                library.checkout().and_then(|root| std::fs::read(root.join("scenes").join(file.path())).ok());
            (
                folder.join(file.path().file_name().unwrap_or_default()),
                in_checkout.unwrap_or_else(|| file.contents().to_vec()),
            )
        })
        .collect();
    write_new(&files)?;
    Ok(folder.join("scene.ron"))
}

/// Writes all of the files or, if any of them exists, none.
pub(crate) fn write_new(files: &[(PathBuf, Vec<u8>)]) -> Result<(), Diagnostic> {
    if let Some(taken) =
        files.iter().map(|(path, _)| disk::in_any_case(path)).find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Diagnostic::in_file(&taken, "this file already exists, so nothing was written"));
    }
    files.iter().try_for_each(|(path, bytes)| {
        disk::write_whole(path, |file| file.write_all(bytes))
            .map_err(|cause| Diagnostic::in_file(path, format!("cannot write this file: {cause}")))
    })
}
