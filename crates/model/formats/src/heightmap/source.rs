//! The bytes of a file that may be too large to hold.

use std::borrow::Cow;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use talweg_core::{MemoryCap, Reader, Storage};

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Bytes(&'a [u8], MemoryCap),
    Stored(&'a Path, &'a Storage),
}

impl<'a> Source<'a> {
    pub fn memory(self) -> MemoryCap {
        match self {
            Self::Bytes(_, memory) => memory,
            Self::Stored(_, storage) => storage.memory,
        }
    }

    pub fn reader(self) -> io::Result<Box<dyn Reader + 'a>> {
        match self {
            Self::Bytes(bytes, _) => Ok(Box::new(Cursor::new(bytes))),
            Self::Stored(path, storage) => storage.open(path),
        }
    }

    /// Reads `length` bytes from `offset`, or fewer if the file ends first.
    pub fn read(self, offset: u64, length: u64) -> io::Result<Cow<'a, [u8]>> {
        if let Self::Bytes(bytes, _) = self {
            let rest = bytes.get(offset as usize..).unwrap_or_default();
            return Ok(rest[..rest.len().min(length as usize)].into());
        }
        let mut reader = self.reader()?;
        let mut bytes = Vec::new();
        reader.seek(SeekFrom::Start(offset))?;
        reader.take(length).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }
}
