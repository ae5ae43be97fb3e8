//! What the editor is told. Every range is of bytes.

use std::ops::Range;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Type,
    Member,
    Variable,
    Constant,
    Module,
    Keyword,
    File,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub name: String,
    pub kind: Kind,
    /// The item's declaration, or its default and range.
    pub detail: String,
    pub doc: String,
    /// The byte offset and text of an `import` line that the file needs for this name.
    pub import: Option<(usize, String)>,
}

impl Completion {
    pub(crate) fn new(name: impl Into<String>, kind: Kind, detail: impl Into<String>, doc: impl Into<String>) -> Self {
        Self { name: name.into(), kind, detail: detail.into(), doc: doc.into(), import: None }
    }

    pub(crate) fn bare(name: impl Into<String>, kind: Kind) -> Self {
        Self::new(name, kind, "", "")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The bytes of the name that have been typed so far.
    pub typed: Range<usize>,
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub bytes: Range<usize>,
    pub code: String,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    File(PathBuf),
    /// A path under `shaders/`, without the extension.
    Library(String),
    /// Part of WGSL itself.
    Language,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub home: Home,
    pub name: String,
    /// The line number, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub code: String,
    pub doc: String,
    /// The byte range of each parameter within `code`.
    pub parameters: Vec<Range<usize>>,
    /// The index of the parameter that the cursor is at, which may be past the last.
    pub active: usize,
}
