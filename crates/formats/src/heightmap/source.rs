//! The bytes of a file that may be too large to hold.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

pub trait Reader: Read + Seek {}

impl<T: Read + Seek> Reader for T {}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Bytes(&'a [u8]),
    Disk(&'a Path),
}

impl<'a> Source<'a> {
    pub fn reader(self) -> io::Result<Box<dyn Reader + 'a>> {
        Ok(match self {
            Self::Bytes(bytes) => Box::new(Cursor::new(bytes)),
            Self::Disk(path) => Box::new(BufReader::new(File::open(path)?)),
        })
    }

    /// Reads `length` bytes from `offset`, or fewer if the file ends first.
    pub fn read(self, offset: u64, length: u64) -> io::Result<Cow<'a, [u8]>> {
        if let Self::Bytes(bytes) = self {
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
