//! Reading bytes, and turning them into text and back.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// Reads a regular file, refusing one over `limit_bytes` before any of it is read.
pub fn read_at_most(path: &Path, limit_bytes: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    // Opening a pipe or a device could wait for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > limit_bytes as u64 {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit_bytes >> 20)));
    }
    super::sharing::when_free(|| {
        let mut bytes = Vec::new();
        File::open(path)?.take(limit_bytes as u64).read_to_end(&mut bytes).map(|_| bytes)
    })
}

/// Decodes UTF-8, or UTF-16 where a byte-order mark says so. Bytes that are neither become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Encodes text as `marked_as`, with a byte-order mark. `None` gives plain UTF-8 with no mark.
pub fn encode(text: &str, marked_as: Option<&'static Encoding>) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match marked_as {
        None => text.into(),
        Some(encoding) if encoding == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some(encoding) if encoding == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Some(_) => marked.into_bytes(),
    }
}
