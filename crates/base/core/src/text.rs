//! Turning bytes into text and back.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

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
