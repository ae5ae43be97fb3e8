//! Where the result of a background job belongs. By the time that it is ready, the editor may have another scene open.

use std::path::PathBuf;

use talweg_core::{Key, disk};

use crate::Document;

pub struct Destination {
    document: Key,
    /// For the job's files.
    pub folder: PathBuf,
}

impl Destination {
    pub fn of(document: &Document) -> Self {
        Self { document: document.id, folder: disk::folder_of(document.path()).to_owned() }
    }

    /// Refuses any other scene, and this one once it has left the folder. `job` is a name for the message.
    pub fn check(&self, open: &Document, job: &str) -> Result<(), String> {
        if open.id != self.document {
            Err(format!("Another scene was opened before {job} had finished."))
        } else if disk::folder_of(open.path()) != self.folder {
            Err(format!("The scene was saved in another folder before {job} had finished."))
        } else {
            Ok(())
        }
    }
}
