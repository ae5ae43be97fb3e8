//! The samples of a TIFF, from its strips or tiles.
//!
//! The `tiff` crate reads the directories. Its own decoder knows neither LERC, LZMA nor missing tiles.

use std::ops::Range;

use rayon::prelude::*;
use talweg_core::{Reader, limits};
use talweg_fields::{Dims, Window};
use tiff::TiffError;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::codecs::Codec;
use crate::heightmap::source::Source;
use crate::reading::{damaged, dims_of, dims_within};

const LERC: u16 = 34_887;
const LERC_PARAMETERS: Tag = Tag::Unknown(50_674);
const MAX_DECODED_BYTES: usize = 2 * limits::HEIGHTMAP_BYTES;

pub type Tiff<'a> = Decoder<Box<dyn Reader + 'a>>;

pub fn open(file: Source<'_>) -> Result<Tiff<'_>, String> {
    let mut decoder_limits = Limits::default();
    decoder_limits.decoding_buffer_size = MAX_DECODED_BYTES;
    decoder_limits.intermediate_buffer_size = limits::HEIGHTMAP_BYTES;
    Ok(Decoder::new(file.reader().map_err(damaged)?).map_err(explain)?.with_limits(decoder_limits))
}

pub fn explain(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(feature) => format!("it uses a part of TIFF that cannot be read: {feature}"),
        TiffError::LimitsExceeded => "it is damaged, or would decode to more than the limit of 3 GiB".to_owned(),
        other => damaged(other),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Predictor {
    None,
    Differences,
    FloatBytes,
}

/// The index of each chunk of `len` samples that `span` reaches into, and the part of that chunk that it covers.
fn pieces(span: Range<usize>, len: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    (span.start / len..span.end.div_ceil(len))
        .map(move |chunk| (chunk, span.start.saturating_sub(chunk * len)..len.min(span.end - chunk * len)))
}

/// One image of a TIFF.
pub struct Image<'a> {
    file: Source<'a>,
    pub dims: Dims,
    pub band_count: usize,
    /// The size of a strip or tile.
    chunk: Dims,
    offsets: Vec<u64>,
    lengths: Vec<u64>,
    /// Whether each band has chunks of its own.
    is_planar: bool,
    is_big_endian: bool,
    bits: usize,
    number: Number,
    predictor: Predictor,
    codec: Codec,
    is_lerc: bool,
    is_white_zero: bool,
}

impl<'a> Image<'a> {
    /// Reads the tags of the image that the decoder is at.
    pub fn current(tiff: &mut Tiff, file: Source<'a>) -> Result<Self, String> {
        let (columns, rows) = tiff.dimensions().map_err(explain)?;
        let dims = match file {
            Source::Bytes(..) => dims_of(columns.into(), rows.into(), file.memory()),
            Source::Stored(..) => dims_within(limits::WORLD_SAMPLES_A_SIDE, columns.into(), rows.into()),
        }?;
        let mut list = |tag| tiff.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(explain);
        let [offsets, lengths] = match list(Tag::TileOffsets)? {
            offsets if offsets.is_empty() => [list(Tag::StripOffsets)?, list(Tag::StripByteCounts)?],
            offsets => [offsets, list(Tag::TileByteCounts)?],
        };
        let after_lerc = list(LERC_PARAMETERS)?.get(1).copied();
        let mut value =
            |tag, usual: usize| list(tag).map(|values| values.first().map_or(usual, |&first| first as usize));
        let compression = value(Tag::Compression, 1)? as u16;
        let codec = match (compression, after_lerc) {
            (LERC, Some(1)) => Codec::Deflate,
            (LERC, Some(2)) => Codec::Zstd,
            (LERC, _) => Codec::None,
            _ => Codec::of_tag(compression)?,
        };
        let strip_rows = value(Tag::RowsPerStrip, dims.rows)?;
        let image = Self {
            file,
            dims,
            band_count: value(Tag::SamplesPerPixel, 1)?,
            chunk: Dims::new(value(Tag::TileWidth, dims.columns)?, value(Tag::TileLength, strip_rows)?.min(dims.rows)),
            offsets,
            lengths,
            is_planar: value(Tag::PlanarConfiguration, 1)? == 2,
            is_big_endian: *file.read(0, 2).map_err(damaged)? == *b"MM",
            bits: value(Tag::BitsPerSample, 1)?,
            number: match value(Tag::SampleFormat, 1)? {
                1 | 4 => Number::Unsigned,
                2 => Number::Signed,
                3 => Number::Float,
                _ => return Err("its samples are complex numbers, which are not heights".to_owned()),
            },
            // Only the codecs that gain by a predictor heed the tag.
            predictor: match value(Tag::Predictor, 1)? {
                _ if matches!(compression, 1 | 32_773 | LERC) => Predictor::None,
                2 => Predictor::Differences,
                3 => Predictor::FloatBytes,
                _ => Predictor::None,
            },
            codec,
            is_lerc: compression == LERC,
            is_white_zero: value(Tag::PhotometricInterpretation, 1)? == 0,
        };
        image.check()?;
        Ok(image)
    }

    fn check(&self) -> Result<(), String> {
        let is_readable = match self.number {
            Number::Float => matches!(self.bits, 16 | 32 | 64),
            _ => {
                matches!(self.bits, 8 | 16 | 32 | 64)
                    || ((1..32).contains(&self.bits) && self.predictor == Predictor::None)
            }
        };
        if !is_readable {
            return Err(format!("its samples have {} bits, which cannot be read", self.bits));
        }
        if self.chunk.columns.min(self.chunk.rows).min(self.band_count) == 0 {
            return Err(damaged("its strips or tiles have no size"));
        }
        // From the disk, no more than a chunk is decoded at once, and no more than is wanted of one that is not packed.
        let (across, rows) = match self.file {
            Source::Bytes(..) => (self.chunks_across(), self.dims.rows),
            Source::Stored(..) => (1, if self.is_plain() { 1 } else { self.chunk.rows }),
        };
        let sizes = [across, self.chunk.columns, rows, self.bands_in_chunk(), self.bits];
        if sizes.into_iter().fold(1, usize::saturating_mul) / 8 > MAX_DECODED_BYTES {
            return Err(explain(TiffError::LimitsExceeded));
        }
        Ok(())
    }

    /// The value of white, for the types that paint programs use.
    pub fn white(&self) -> Option<f32> {
        (self.number == Number::Unsigned && self.bits <= 16).then(|| ((1 << self.bits) - 1) as f32)
    }

    fn is_plain(&self) -> bool {
        self.codec == Codec::None && !self.is_lerc
    }

    fn chunks_across(&self) -> usize {
        self.dims.columns.div_ceil(self.chunk.columns)
    }

    fn bands_in_chunk(&self) -> usize {
        if self.is_planar { 1 } else { self.band_count }
    }

    pub fn has_missing_chunks(&self) -> bool {
        self.lengths.contains(&0)
    }

    /// Reads `bands` of each pixel of `window`, in rows from the top. A chunk that was never written reads as
    /// `missing`.
    pub fn read(&self, bands: &[usize], window: Window, missing: f32) -> Result<Vec<f32>, String> {
        self.file.memory().check_grid(window.dims, 4 * bands.len() + 8)?;
        let row_len = window.dims.columns * bands.len();
        let mut pixels = vec![missing; window.dims.rows * row_len];
        // Each row of chunks gets its own slice of the pixels, so that they can be decoded in parallel.
        let mut jobs = Vec::new();
        let mut rest = &mut pixels[..];
        for (chunk_row, rows) in pieces(window.rows(), self.chunk.rows) {
            if let Some(target) = rest.split_off_mut(..rows.len() * row_len) {
                jobs.push((chunk_row, rows, target));
            }
        }
        jobs.into_par_iter()
            .try_for_each(|(chunk_row, rows, target)| self.read_chunk_row(chunk_row, rows, bands, window, target))?;
        Ok(pixels)
    }

    /// Decodes `rows` of each chunk in one row of chunks into `pixels`, which has those rows of `window`.
    fn read_chunk_row(
        &self,
        chunk_row: usize,
        rows: Range<usize>,
        bands: &[usize],
        window: Window,
        pixels: &mut [f32],
    ) -> Result<(), String> {
        let across = self.chunks_across();
        let row_len = window.dims.columns * bands.len();
        let chunks_in_plane = across * self.dims.rows.div_ceil(self.chunk.rows);
        for (chunk_column, columns) in pieces(window.columns(), self.chunk.columns) {
            let mut samples: Option<Vec<f32>> = None;
            let start = chunk_column * self.chunk.columns + columns.start - window.first_column;
            for (slot, &band) in bands.iter().enumerate() {
                let plane = if self.is_planar { band } else { 0 };
                let band_in_chunk = if self.is_planar { 0 } else { band };
                if slot == 0 || self.is_planar {
                    let index = plane * chunks_in_plane + chunk_row * across + chunk_column;
                    samples = self.samples(index, rows.clone())?;
                }
                let Some(decoded) = &samples else { continue };
                let source_rows = decoded.chunks(self.chunk.columns * self.bands_in_chunk());
                for (source_row, target_row) in source_rows.zip(pixels.chunks_mut(row_len)) {
                    let sources = source_row.chunks(self.bands_in_chunk()).skip(columns.start);
                    for (target, source) in target_row[start * bands.len()..].chunks_mut(bands.len()).zip(sources) {
                        target[slot] = source[band_in_chunk];
                    }
                }
            }
        }
        Ok(())
    }

    /// Decodes some rows of a chunk, or returns `None` if the chunk was never written.
    fn samples(&self, index: usize, rows: Range<usize>) -> Result<Option<Vec<f32>>, String> {
        let cut_short = || damaged(format_args!("strip or tile {index} is incomplete"));
        let (&offset, &length) = self.offsets.get(index).zip(self.lengths.get(index)).ok_or_else(cut_short)?;
        if length == 0 {
            return Ok(None);
        }
        let row_samples = self.chunk.columns * self.bands_in_chunk();
        let row_bytes = (row_samples * self.bits).div_ceil(8);
        let (mut bytes, skipped_rows) = if self.is_plain() {
            // Writers are careless of the last chunk's length, so all that counts is whether its samples are there.
            let plain =
                self.file.read(offset.saturating_add((rows.start * row_bytes) as u64), (rows.len() * row_bytes) as u64);
            (plain.map_err(damaged)?.into_owned(), 0)
        } else {
            let packed = self.file.read(offset, length).map_err(damaged)?;
            if self.is_lerc {
                let all = self.lerc_samples(&packed, rows.end)?;
                return Ok(Some(all.into_iter().skip(rows.start * row_samples).collect()));
            }
            (self.codec.unpack(&packed, rows.end * row_bytes).map_err(damaged)?, rows.start)
        };
        let wanted =
            bytes.get_mut(skipped_rows * row_bytes..(skipped_rows + rows.len()) * row_bytes).ok_or_else(cut_short)?;
        let mut samples = Vec::new();
        let mut words = vec![0; row_samples];
        for row in wanted.chunks_mut(row_bytes) {
            self.read_words(row, &mut words);
            samples.extend(words.iter().map(|&word| self.value_of(word)));
        }
        Ok(Some(samples))
    }

    /// Fills `words` with the bits of each sample in `row`, with the predictor undone.
    fn read_words(&self, row: &mut [u8], words: &mut [u64]) {
        let stride = self.bands_in_chunk();
        let width = self.bits / 8;
        let count = words.len();
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        if self.predictor == Predictor::FloatBytes {
            for at in stride..row.len() {
                row[at] = row[at].wrapping_add(row[at - stride]);
            }
            // All the highest bytes come first, then all the next.
            for (at, word) in words.iter_mut().enumerate() {
                *word = row[at..].iter().step_by(count).fold(0, append);
            }
        } else if self.bits.is_multiple_of(8) {
            for (word, bytes) in words.iter_mut().zip(row.chunks(width)) {
                *word =
                    if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) };
            }
        } else {
            let bit = |word: u64, at: usize| word << 1 | u64::from(row[at / 8] >> (7 - at % 8) & 1);
            for (at, word) in words.iter_mut().enumerate() {
                *word = (at * self.bits..).take(self.bits).fold(0, bit);
            }
        }
        if self.predictor == Predictor::Differences {
            for at in stride..count {
                words[at] = words[at].wrapping_add(words[at - stride]);
            }
        }
    }

    fn value_of(&self, word: u64) -> f32 {
        let spare_bits = 64 - self.bits;
        let float = match (self.number, self.bits) {
            (Number::Unsigned, _) => {
                return ((if self.is_white_zero { !word } else { word }) << spare_bits >> spare_bits) as f32;
            }
            (Number::Signed, _) => return ((word << spare_bits).cast_signed() >> spare_bits) as f32,
            (Number::Float, 16) => half::f16::from_bits(word as u16).to_f32(),
            (Number::Float, 32) => f32::from_bits(word as u32),
            (Number::Float, _) => f64::from_bits(word) as f32,
        };
        if self.is_white_zero { 1.0 - float } else { float }
    }

    fn lerc_samples(&self, packed: &[u8], rows: usize) -> Result<Vec<f32>, String> {
        let blob = self.codec.unpack(packed, limits::HEIGHTMAP_BYTES).map_err(damaged)?;
        let info = lerc::decode_info(&blob).map_err(damaged)?;
        let bands = self.bands_in_chunk();
        let width = info.width as usize;
        let height = info.height as usize;
        let depth = info.depth as usize;
        let fits = (rows..=limits::SAMPLES_A_SIDE as usize).contains(&height) && (1..=bands).contains(&depth);
        if !fits || width != self.chunk.columns || info.bands != 1 {
            return Err(damaged("a LERC tile is not of the size that the TIFF says"));
        }
        let image = lerc::decode(&blob).map_err(damaged)?;
        macro_rules! floats {
            ($($variant:ident),+) => {
                match &image.data {
                    lerc::SampleData::F32(values) => values.clone(),
                    $(lerc::SampleData::$variant(values) => values.iter().map(|&value| value as f32).collect(),)+
                }
            };
        }
        let values: Vec<f32> = floats!(I8, U8, I16, U16, I32, U32, F64);
        let mut samples = Vec::new();
        for (index, pixel) in values.chunks(depth).take(rows * width).enumerate() {
            let is_valid = image.mask().is_none_or(|mask| mask.is_valid(index));
            // An alpha band is stored as the mask alone.
            samples.extend(
                (0..bands).map(|band| if is_valid { pixel.get(band).copied().unwrap_or(1.0) } else { f32::NAN }),
            );
        }
        Ok(samples)
    }
}
