//! Where the result of a background job belongs. By the time that it is ready, the editor may have another scene open.

use std::path::PathBuf;

use talweg_core::{Key, paths};

use crate::Document;

pub struct Destination {
    document: Key,
    /// The scene's folder when the job began, where the job writes its files.
    pub folder: PathBuf,
}

impl Destination {
    pub fn of(document: &Document) -> Self {
        Self { document: document.id, folder: paths::folder_of(document.path()).to_owned() }
    }

    /// Fails if another scene is open now, or the scene has moved to another folder. `job` names the job in the
    /// message.
    pub fn check(&self, open: &Document, job: &str) -> Result<(), String> {
        if open.id != self.document {
            Err(format!("Another scene was opened before {job} had finished."))
        } else if paths::folder_of(open.path()) != self.folder {
            Err(format!("The scene was saved in another folder before {job} had finished."))
        } else {
            Ok(())
        }
    }
}
