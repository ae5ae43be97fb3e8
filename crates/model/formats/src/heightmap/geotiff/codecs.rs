//! The ways in which a strip or tile of a TIFF is compressed.

use std::io::{self, Read};

use weezl::{BitOrder, LzwStatus};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    None,
    Lzw,
    Deflate,
    PackBits,
    Lzma,
    Zstd,
}

impl Codec {
    /// The codec that a value of the `Compression` tag stands for.
    pub fn of_tag(value: u16) -> Result<Self, String> {
        let name = match value {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            8 | 32_946 => return Ok(Self::Deflate),
            32_773 => return Ok(Self::PackBits),
            34_925 => return Ok(Self::Lzma),
            50_000 => return Ok(Self::Zstd),
            6 | 7 => "JPEG".to_owned(),
            50_001 => "WebP".to_owned(),
            50_002 | 52_546 => "JPEG XL".to_owned(),
            other => format!("method {other}"),
        };
        Err(format!("it is compressed with {name}, which cannot be read; save it with deflate or LZW"))
    }

    /// Decompresses `packed`, and stops after `limit_bytes`.
    pub fn unpack(self, packed: &[u8], limit_bytes: usize) -> io::Result<Vec<u8>> {
        let reader: Box<dyn Read> = match self {
            Self::Lzw => return unpack_lzw(packed, limit_bytes),
            Self::PackBits => return Ok(unpack_runs(packed, limit_bytes)),
            Self::None => Box::new(packed),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
            Self::Lzma => Box::new(lzma_rust2::XzReader::new(packed, false)),
            Self::Zstd => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(io::Error::other)?),
        };
        let mut bytes = Vec::new();
        reader.take(limit_bytes as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Decompresses LZW. Some writers leave the end code out or garble it, so whatever follows the last wanted byte is
/// ignored.
fn unpack_lzw(mut packed: &[u8], limit_bytes: usize) -> io::Result<Vec<u8>> {
    // Before TIFF 6 the codes were packed from the low bit, which shows in the opening clear code.
    let mut decoder = match packed {
        [0, second, ..] if second & 1 == 1 => weezl::decode::Decoder::new(BitOrder::Lsb, 8),
        _ => weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8),
    };
    let mut bytes = vec![0; limit_bytes];
    let mut filled = 0;
    while filled < limit_bytes {
        let step = decoder.decode_bytes(packed, &mut bytes[filled..]);
        packed = &packed[step.consumed_in..];
        filled += step.consumed_out;
        match step.status {
            Err(error) if filled < limit_bytes => return Err(io::Error::other(error)),
            Ok(LzwStatus::Ok) => {}
            _ => break,
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}

fn unpack_runs(mut packed: &[u8], limit_bytes: usize) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    while bytes.len() < limit_bytes
        && let Some((&header, rest)) = packed.split_first()
    {
        let (length, repeats) = match usize::from(header) {
            literal @ 0..128 => (literal + 1, 1),
            128 => (0, 0),
            run => (1, 257 - run),
        };
        let (run, after_run) = rest.split_at(length.min(rest.len()));
        for _ in 0..repeats {
            bytes.extend_from_slice(run);
        }
        packed = after_run;
    }
    bytes
}
