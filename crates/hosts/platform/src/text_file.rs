//! A file that is open in the built-in code editor, and perhaps in another editor too.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use talweg_core::{Diagnostic, limits, text};

use crate::disk;

#[derive(Clone, Debug, PartialEq)]
struct DiskContents {
    text: String,
    marked_as: Option<&'static Encoding>,
    has_crlf: bool,
}

impl DiskContents {
    fn read(path: &Path) -> Result<Self, Diagnostic> {
        let refuse = |cause: String| Diagnostic::in_file(path, format!("cannot edit this file: {cause}"));
        let bytes = disk::read_at_most(path, limits::SHADER_BYTES).map_err(|cause| refuse(cause.to_string()))?;
        match encoding_rs::UTF_8.decode(&bytes) {
            (_, _, true) => Err(refuse("it is not UTF-8 text, and saving would lose characters".to_owned())),
            (text, ..) => Ok(Self {
                marked_as: Encoding::for_bom(&bytes).map(|(encoding, _)| encoding),
                has_crlf: text.contains("\r\n"),
                text: text.replace("\r\n", "\n"),
            }),
        }
    }
}

#[derive(Clone, Debug)]
pub struct TextFile {
    pub path: PathBuf,
    /// The text being edited. Its line endings are LF, whatever the file has.
    pub text: String,
    stored: DiskContents,
    has_conflict: bool,
}

impl TextFile {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let path = disk::in_any_case(path);
        let stored = DiskContents::read(&path)?;
        Ok(Self { path, text: stored.text.clone(), stored, has_conflict: false })
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.text != self.stored.text
    }

    /// Whether the file has changed on disk while it had unsaved edits.
    pub fn has_conflict(&self) -> bool {
        self.has_conflict && self.has_unsaved_edits()
    }

    /// Picks up changes on disk. If the file has gone, the text is kept, since an editor may be in mid-save.
    pub fn refresh(&mut self) {
        if let Ok(now) = DiskContents::read(&self.path)
            && now != self.stored
        {
            self.has_conflict = self.has_unsaved_edits();
            if !self.has_conflict {
                self.text.clone_from(&now.text);
            }
            self.stored = now;
        }
    }

    /// The file's text that the unsaved edits were made to. `None` while the edits conflict with the file.
    pub fn base_text(&self) -> Option<&str> {
        (!self.has_conflict()).then_some(&self.stored.text)
    }

    /// Restores the unsaved text of an earlier run. That is a conflict unless the file still has the run's `base_text`.
    pub fn recover(&mut self, text: &str, base_text: Option<&str>) {
        self.refresh();
        self.text = text.to_owned();
        self.has_conflict = base_text != Some(&self.stored.text) && self.has_unsaved_edits();
    }

    pub fn resolve_conflict(&mut self, keep_mine: bool) {
        self.has_conflict = false;
        if !keep_mine {
            self.text.clone_from(&self.stored.text);
        }
    }

    /// Saves with the file's encoding and line endings. Refuses to overwrite what another program has written.
    pub fn save(&mut self) -> Result<(), Diagnostic> {
        self.refresh();
        if self.has_conflict() {
            return Err(Diagnostic::in_file(&self.path, "not saved: it has changed on disk; choose which to keep"));
        }
        self.text = self.text.replace("\r\n", "\n");
        let text = self.text.replace('\n', if self.stored.has_crlf { "\r\n" } else { "\n" });
        disk::write_bytes(&self.path, &text::encode(&text, self.stored.marked_as))?;
        self.stored.text.clone_from(&self.text);
        self.has_conflict = false;
        Ok(())
    }
}
