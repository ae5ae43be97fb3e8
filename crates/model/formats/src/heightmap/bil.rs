//! Samples whose layout is in a `.hdr` beside them: ESRI's `.bil`, `.bip`, `.bsq` and `.flt`, or ENVI's.

use std::collections::HashMap;
use std::path::Path;

use glam::{DAffine2, DVec2};
use talweg_core::{Diagnostic, MemoryCap};
use talweg_fields::Grid;
use talweg_scene::components::RawType;

use super::dem::{Dem, Unit};
use super::samples::Layout;
use super::sidecars::{Kind, Sidecars};
use crate::geo::{GeoKeys, GeoReference};
use crate::reading::dims_of;

/// A parsed `.hdr` file. Its keys are in lower case.
struct Header<'a> {
    path: &'a Path,
    text: &'a str,
    values: HashMap<String, &'a str>,
}

pub fn read(
    path: &Path,
    extension: &str,
    bytes: &[u8],
    sidecars: &Sidecars,
    memory: MemoryCap,
) -> Result<Dem, Diagnostic> {
    let Some((header_path, text)) = sidecars.text(Kind::Header) else {
        let wanted = path.with_extension("hdr");
        let cause =
            format!("its layout is in `{}`, which is not beside it", wanted.file_name().unwrap_or_default().display());
        return Err(Diagnostic::in_file(path, cause));
    };
    let header = Header::parse(header_path, &text);
    let columns = header.required(&["ncols", "samples"])?;
    let rows = header.required(&["nrows", "lines"])?;
    let dims = dims_of(columns as u64, rows as u64, memory).map_err(|cause| Diagnostic::in_file(header_path, cause))?;
    let count = |keys: &[&str], usual: usize| {
        header.number(keys).map(|given| given.map_or(usual, |given| given as u32 as usize))
    };
    let bands = count(&["nbands", "bands"], 1)?.max(1);
    let skipped = count(&["skipbytes", "header offset"], 0)?;
    let bits_that_fit = bytes.len().saturating_sub(skipped) / dims.samples() / bands * 8;
    let layout =
        header.layout(extension, count(&["nbits"], bits_that_fit)?, bytes.get(skipped..).unwrap_or_default())?;

    let sample_bytes = layout.sample_bytes();
    let (pixel_bytes, row_bytes) = match header.word(&["layout", "interleave"]).as_deref().unwrap_or(extension) {
        "bip" => (bands * sample_bytes, count(&["totalrowbytes"], bands * sample_bytes * dims.columns)?),
        "bsq" => (sample_bytes, sample_bytes * dims.columns),
        _ => (sample_bytes, count(&["totalrowbytes"], bands * count(&["bandrowbytes"], sample_bytes * dims.columns)?)?),
    };
    let start = |column: usize, row: usize| skipped + row * row_bytes + column * pixel_bytes;
    let needed = start(dims.columns - 1, dims.rows - 1) + sample_bytes;
    if bytes.len() < needed {
        let cause = format!("it is cut short: it has {} bytes, and its header calls for {needed}", bytes.len());
        return Err(Diagnostic::in_file(path, cause));
    }
    let values = Grid::from_fn(dims, |column, row| layout.read(&bytes[start(column, row)..]));
    let mut dem = Dem::new(if extension == "flt" { "ESRI float grid" } else { "BIL" }, values, Unit::Length);
    if let Some(void) = header.number(&["nodata", "nodata_value", "data ignore value"])? {
        dem.mark_voids(void as f32);
    }

    let written = header.value(&["coordinate system string"]).and_then(GeoKeys::of_prj);
    let (keys, unit) = written.or_else(|| Some((header.utm_keys()?, None))).unwrap_or_default();
    dem.stated_unit = unit;
    dem.place = header.map_from_sample(dims.rows)?.map(|placed| GeoReference::of_samples(placed, dims, keys));
    Ok(dem)
}

impl<'a> Header<'a> {
    fn parse(path: &'a Path, text: &'a str) -> Self {
        let is_envi = text.trim_start().starts_with("ENVI");
        let mut values = HashMap::new();
        let mut rest = text;
        while !rest.is_empty() {
            let line = rest.split_inclusive('\n').next().unwrap_or(rest);
            // ENVI's values in braces may run over several lines.
            let length = if line.contains('{') { rest.find('}').unwrap_or(0).max(line.len()) } else { line.len() };
            let (entry, after_entry) = rest.split_at(length);
            rest = after_entry;
            let pair = if is_envi { entry.split_once('=') } else { entry.trim().split_once(char::is_whitespace) };
            if let Some((key, value)) = pair {
                values.insert(key.trim().to_lowercase(), value.trim().trim_matches(['{', '}']));
            }
        }
        Self { path, text, values }
    }

    fn value(&self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().find_map(|key| self.values.get(*key)).copied()
    }

    fn word(&self, keys: &[&str]) -> Option<String> {
        self.value(keys).map(str::to_lowercase)
    }

    fn error(&self, value: &str, message: &str) -> Diagnostic {
        let start = value.as_ptr().addr() - self.text.as_ptr().addr();
        Diagnostic::at(self.path, self.text, start..start + value.len(), message)
    }

    fn parsed(&self, value: &str) -> Result<f64, Diagnostic> {
        value.trim().parse().map_err(|_| self.error(value, "expected a number; the decimal mark is a point"))
    }

    fn number(&self, keys: &[&str]) -> Result<Option<f64>, Diagnostic> {
        self.value(keys).map(|value| self.parsed(value)).transpose()
    }

    fn required(&self, keys: &[&str]) -> Result<f64, Diagnostic> {
        self.number(keys)?.ok_or_else(|| Diagnostic::in_file(self.path, format!("the header has no `{}`", keys[0])))
    }

    fn layout(&self, extension: &str, bits: usize, samples: &[u8]) -> Result<Layout, Diagnostic> {
        let is_big_endian = self.word(&["byteorder", "byte order"]).is_some_and(|order| order.starts_with(['m', '1']));
        let kind =
            self.word(&["pixeltype"]).unwrap_or_else(|| if extension == "flt" { "float" } else { "" }.to_owned());
        let number = match (self.value(&["data type"]), kind.as_str(), bits) {
            (Some("1"), ..) | (None, "" | "unsignedint", 8) => RawType::U8,
            (None, "signedint", 8) => RawType::I8,
            (Some("2"), ..) | (None, "signedint", 16) => RawType::I16,
            (Some("12"), ..) | (None, "unsignedint", 16) => RawType::U16,
            (Some("3"), ..) | (None, "" | "signedint", 32) => RawType::I32,
            (Some("13"), ..) | (None, "unsignedint", 32) => RawType::U32,
            (Some("4"), ..) | (None, "float", 32) => RawType::F32,
            (Some("5"), ..) | (None, "float", 64) => RawType::F64,
            // Surveys that leave the type out are signed. Where they are not, their values pass through the middle.
            (None, "", 16) => {
                let unsigned = Layout { number: RawType::U16, is_big_endian };
                let is_middling = |sample: &[u8]| (20_000.0..32_767.0).contains(&unsigned.read(sample));
                if samples.chunks_exact(2).any(is_middling) { RawType::U16 } else { RawType::I16 }
            }
            (Some(other), ..) => return Err(self.error(other, "this type of sample cannot be read")),
            (None, ..) => {
                let cause =
                    format!("its samples are {bits}-bit `{kind}`, which cannot be read, or the file is cut short");
                return Err(Diagnostic::in_file(self.path, cause));
            }
        };
        Ok(Layout { number, is_big_endian })
    }

    /// The UTM system that ENVI's `map info` names. That ends in the zone, the hemisphere, the datum and perhaps the
    /// unit.
    fn utm_keys(&self) -> Option<GeoKeys> {
        let info = self.value(&["map info"])?.to_lowercase();
        let parts: Vec<_> = info.split(',').map(str::trim).collect();
        let ["utm", _, _, _, _, _, _, zone, hemisphere, datum, ..] = parts[..] else { return None };
        if info.contains("feet") {
            return None;
        }
        let zone = i16::from(zone.parse::<u8>().ok()?);
        GeoKeys::of_utm(datum, if hemisphere == "south" { -zone } else { zone })
    }

    fn map_from_sample(&self, rows: usize) -> Result<Option<DAffine2>, Diagnostic> {
        let upright = |cell: DVec2| DAffine2::from_scale(DVec2::new(cell.x, -cell.y));
        if let Some(info) = self.value(&["map info"]) {
            let numbers =
                info.split(',').skip(1).take(6).map(|part| self.parsed(part)).collect::<Result<Vec<_>, _>>()?;
            let &[column, row, x, y, across, down] = &numbers[..] else {
                return Err(self.error(info, "expected a projection and six numbers"));
            };
            let turn = info.split_once("rotation=").and_then(|(_, rest)| rest.split(',').next());
            let turn_radians = turn.map_or(Ok(0.0), |turn| self.parsed(turn))?.to_radians();
            // ENVI counts from 1, at the corner of the first pixel.
            let from_tie = DAffine2::from_translation(1.5 - DVec2::new(column, row));
            let tie = talweg_exact::placement(DVec2::ONE, turn_radians, DVec2::new(x, y));
            return Ok(Some(tie * upright(DVec2::new(across, down)) * from_tie));
        }
        let pair = |x: &[&str], y: &[&str]| Ok(self.number(x)?.zip(self.number(y)?).map(DVec2::from));
        let Some(cell) = pair(&["xdim", "cellsize"], &["ydim", "cellsize"])? else { return Ok(None) };
        let south_west = pair(&["xllcenter"], &["yllcenter"])?
            .or(pair(&["xllcorner"], &["yllcorner"])?.map(|corner| corner + cell / 2.0));
        let by_south = south_west.unwrap_or_default() + DVec2::Y * cell.y * (rows - 1) as f64;
        Ok(Some(DAffine2::from_translation(pair(&["ulxmap"], &["ulymap"])?.unwrap_or(by_south)) * upright(cell)))
    }
}
