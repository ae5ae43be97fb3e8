//! Lists that are too long to hold, such as a forest's trees. Each tile leaves its part in a file, one entry to a line.

use std::io::{self, BufRead};
use std::path::PathBuf;

use talweg_core::FileStore;

#[derive(Clone, Copy)]
pub enum List {
    /// The copies of one mesh, by the index of its group in `scatter::groups`.
    Copies(usize),
    Lakes,
}

/// The base path of one tile's lists. Each list replaces the extension with its own.
#[derive(Clone, PartialEq)]
pub struct TileLists(pub PathBuf);

impl TileLists {
    pub fn path(&self, list: List) -> PathBuf {
        match list {
            List::Copies(group) => self.0.with_extension(format!("scatter{group}")),
            List::Lakes => self.0.with_extension("lakes"),
        }
    }

    pub fn read(&self, list: List, store: &dyn FileStore) -> Entries<'static> {
        match store.open(&self.path(list)) {
            Ok(file) => Box::new(file.lines()),
            Err(cause) => Box::new([Err(cause)].into_iter()),
        }
    }
}

pub type Entries<'a> = Box<dyn Iterator<Item = io::Result<String>> + 'a>;

/// Writes JSON entries with commas between them, each on a line of its own.
pub fn write_entries(file: &mut impl io::Write, entries: impl Iterator<Item = io::Result<String>>) -> io::Result<()> {
    for (index, entry) in entries.enumerate() {
        write!(file, "{}\n{}", if index == 0 { "" } else { "," }, entry?)?;
    }
    Ok(())
}
