//! Finding a material's images in their folder.

use std::hash::{Hash, Hasher};
use std::path::Path;

use talweg_core::{Diagnostic, FileContent, Files, Picture, limits};
use talweg_formats::{MapKind, choose_maps, pack_image_set};

/// The files of an image set, and where the set is named.
pub struct ImageSetFiles {
    maps: Vec<(MapKind, FileContent)>,
    site: Diagnostic,
}

impl Hash for ImageSetFiles {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.maps.hash(state);
    }
}

impl ImageSetFiles {
    pub fn read(files: &mut Files, folder: &Path, site: &Diagnostic) -> Result<Self, Diagnostic> {
        let folder = files.track_folder(folder).map_err(|cause| site.with_message(cause))?;
        let refuse = |cause: &str| site.with_message(format!("cannot use `{}`: {cause}", folder.display()));
        if !files.storage.is_folder(&folder) {
            return Err(refuse("it is a file; name the folder that has the set's images"));
        }
        let mut maps = Vec::new();
        for (kind, path) in choose_maps(files.storage.list(&folder)).map_err(|cause| refuse(&cause))? {
            maps.push((kind, files.read(&path, limits::ASSET_BYTES).map_err(|cause| site.with_message(cause))?));
        }
        Ok(Self { maps, site: site.clone() })
    }

    /// The mip levels that `talweg::images` reads. An error names the file.
    pub fn decode(&self) -> Result<Vec<Picture>, String> {
        pack_image_set(&self.maps)
    }

    pub fn error(&self, cause: &str) -> Diagnostic {
        self.site.with_message(cause)
    }
}
