//! The files that the editor has open, and places in them. The protocol counts columns in units of UTF-16.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Position, TextDocumentPositionParams, Url};
use talweg_core::{Files, limits, text};
use talweg_language::Cursor;
use talweg_platform::disk;
use talweg_platform::disk::identity;

#[derive(Clone, Default)]
pub struct Buffers(BTreeMap<Url, (PathBuf, Arc<str>)>);

impl Buffers {
    /// Stores a buffer's text. A buffer that has no file yet is treated as a shader.
    pub fn set(&mut self, uri: Url, text: &str) {
        let path = uri
            .to_file_path()
            .map_or_else(|()| Path::new(uri.path()).with_added_extension("wgsl"), |path| identity(&path));
        self.0.insert(uri, (path, text.into()));
    }

    pub fn close(&mut self, uri: &Url) {
        self.0.remove(uri);
    }

    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.0.values().map(|(path, text)| (&**path, &**text))
    }

    pub fn files(&self) -> Files {
        talweg_platform::files().with_unsaved(self.texts())
    }

    pub fn cursor_at(&self, place: &TextDocumentPositionParams) -> Option<Cursor<'_>> {
        let (path, text) =
            self.0.get(&place.text_document.uri).filter(|(_, text)| text.len() <= limits::SCENE_BYTES)?;
        let start: usize = text.split_inclusive('\n').take(place.position.line as usize).map(str::len).sum();
        let mut units = 0;
        let is_before = |letter: &char| {
            units += letter.len_utf16();
            units <= place.position.character as usize && !matches!(letter, '\r' | '\n')
        };
        Some(Cursor {
            path,
            text,
            byte: start + text[start..].chars().take_while(is_before).map(char::len_utf8).sum::<usize>(),
        })
    }

    /// The location of `chars` characters from `line` and `column` on. Both count from 1, and `column` is in characters.
    /// An open file keeps the URI that the editor gave it.
    pub fn locate(&self, path: &Path, line: usize, column: usize, chars: usize) -> Option<lsp_types::Location> {
        let path = identity(path);
        let (uri, text) = match self.0.iter().find(|(_, (open_path, _))| *open_path == path) {
            Some((uri, (_, text))) => (uri.clone(), text.to_string()),
            None => (
                Url::from_file_path(&path).ok()?,
                text::decode(&disk::read_at_most(&path, limits::SCENE_BYTES).unwrap_or_default()),
            ),
        };
        let line_text = text.lines().nth(line - 1).unwrap_or_default();
        let after = |count: usize| {
            Position::new(line as u32 - 1, line_text.chars().take(count).map(char::len_utf16).sum::<usize>() as u32)
        };
        Some(lsp_types::Location::new(uri, lsp_types::Range::new(after(column - 1), after(column - 1 + chars))))
    }
}

pub fn range_of(text: &str, bytes: Range<usize>) -> lsp_types::Range {
    let position = |byte: usize| {
        let start = text[..byte].rfind('\n').map_or(0, |at| at + 1);
        Position::new(text[..start].matches('\n').count() as u32, text[start..byte].encode_utf16().count() as u32)
    };
    lsp_types::Range::new(position(bytes.start), position(bytes.end))
}
