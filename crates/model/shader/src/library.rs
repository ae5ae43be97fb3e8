//! Talweg's own WGSL: embedded in the program, or read from the checkout that it runs in.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use talweg_core::{FileContent, Files, Key, limits};

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../shaders");

#[derive(Clone, Debug)]
pub struct Library {
    checkout: Option<PathBuf>,
}

impl Library {
    pub const EMBEDDED: Self = Self { checkout: None };

    /// Uses the `shaders` and `scenes` folders under `root`.
    pub fn in_checkout(root: &Path) -> Self {
        Self { checkout: Some(root.to_owned()) }
    }

    pub fn checkout(&self) -> Option<&Path> {
        self.checkout.as_deref()
    }

    /// Reads a file by its path under `shaders/`.
    pub(crate) fn read(&self, files: &mut Files, relative: &str) -> Result<FileContent, String> {
        if let Some(root) = &self.checkout {
            return files.read(&root.join("shaders").join(relative), limits::SHADER_BYTES);
        }
        let bytes = EMBEDDED.get_file(relative).ok_or_else(|| format!("`{relative}` does not exist"))?.contents();
        Ok(FileContent { path: Path::new("shaders").join(relative), bytes: bytes.into(), key: Key::of_bytes(bytes) })
    }

    /// A commented shader for a user to start from, by its name in `shaders/starters/`.
    pub fn starter(name: &str) -> &'static str {
        Self::text_of(&format!("starters/{name}"))
    }

    /// A file by its path under `shaders/`, without the extension.
    pub fn text_of(path: &str) -> &'static str {
        EMBEDDED.get_file(format!("{path}.wgsl")).and_then(|file| file.contents_utf8()).unwrap_or_default()
    }

    /// The names of the WGSL modules in a folder under `shaders/`.
    pub fn modules_in(folder: &str) -> Vec<String> {
        let files = EMBEDDED.get_dir(folder).into_iter().flat_map(Dir::files);
        files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned())).collect()
    }
}
