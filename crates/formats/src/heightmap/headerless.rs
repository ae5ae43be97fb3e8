//! Files that are nothing but samples: raw grids, and SRTM's tiles.

use std::path::Path;

use glam::DVec2;
use talweg_core::{Dims, Grid};

use super::{Reading, Survey, Unit, dims_of};
use crate::{GeoKeys, GeoReference};

fn square(bytes: &[u8], sample_bytes: usize) -> Option<u64> {
    let side = (bytes.len() / sample_bytes).isqrt();
    (side * side * sample_bytes == bytes.len()).then_some(side as u64)
}

pub fn read_raw(extension: &str, bytes: &[u8], reading: Reading) -> Result<Survey, String> {
    let usual_bytes = if extension == "r32" { 4 } else { 2 };
    let dims = match reading.raw_size.to_array() {
        [0, 0] => square(bytes, usual_bytes).map(|side| dims_of(side, side)).ok_or_else(|| {
            format!(
                "its {} bytes are not a square of {}-bit samples, so it is cut short or needs its size; pass \
                 --raw-size WxH, or set `raw_size` in the scene",
                bytes.len(),
                8 * usual_bytes
            )
        })??,
        [columns, rows] => dims_of(columns.into(), rows.into())?,
    };
    // Programs write `.raw` at any depth.
    let depths: &[usize] = if extension == "raw" { &[1, 2, 4] } else { &[usual_bytes] };
    let Some(&sample_bytes) = depths.iter().find(|&&depth| depth * dims.samples() == bytes.len()) else {
        let (length, wanted) = (bytes.len(), usual_bytes * dims.samples());
        return Err(format!("it has {length} bytes, and {dims} needs {wanted}, so it is cut short or of another size"));
    };
    let mut survey = Survey::new("", decode(bytes, dims, sample_bytes, reading.big_endian), Unit::Unknown);
    (survey.format, survey.unit) = match sample_bytes {
        1 => ("8-bit raw", Unit::Levels(u8::MAX.into())),
        2 => ("16-bit raw", Unit::Levels(u16::MAX.into())),
        _ => ("32-bit float raw", Unit::Unknown),
    };
    if reading.raw_size == glam::UVec2::ZERO {
        let order = if reading.big_endian { "" } else { " and little-endian" };
        survey.assumptions.push(format!("it has no header, so it is taken to be square{order}"));
    }
    let middle = Dims::new(dims.columns, 2);
    let rows = &bytes[(dims.rows / 2 - 1) * dims.columns * sample_bytes..][..middle.samples() * sample_bytes];
    let [own, other] = [false, true].map(|flip| jumps(&decode(rows, middle, sample_bytes, reading.big_endian ^ flip)));
    if own > dims.columns / 2 && own > 8 * other {
        let cure = if reading.big_endian {
            "leave out --big-endian"
        } else {
            "pass --big-endian, or set `big_endian` in the scene"
        };
        survey.warnings.push(format!("it is all spikes, and would be smooth in the other byte order; {cure}"));
    }
    Ok(survey)
}

fn decode(bytes: &[u8], dims: Dims, sample_bytes: usize, is_big_endian: bool) -> Grid {
    Grid::from_fn(dims, |column, row| {
        match (&bytes[(row * dims.columns + column) * sample_bytes..][..sample_bytes], is_big_endian) {
            (&[low, high], false) | (&[high, low], true) => u16::from_le_bytes([low, high]).into(),
            (&[a, b, c, d], false) | (&[d, c, b, a], true) => f32::from_le_bytes([a, b, c, d]),
            (level, _) => level[0].into(),
        }
    })
}

/// How many neighbours differ by more than any land would.
fn jumps(grid: &Grid) -> usize {
    let is_gentle = |pair: &&[f32]| (pair[0] - pair[1]).abs() < 4096.0;
    grid.values().len() - 1 - grid.values().windows(2).filter(is_gentle).count()
}

pub fn read_srtm(path: &Path, bytes: &[u8]) -> Result<Survey, String> {
    let side = square(bytes, 2).ok_or_else(|| {
        format!(
            "it is cut short: it has {} bytes, and a tile of 1201 or 3601 samples a side has 2884802 or 25934402",
            bytes.len()
        )
    })?;
    let dims = dims_of(side, side)?;
    let height =
        |&pair| Some(i16::from_be_bytes(pair)).filter(|&height| height != i16::MIN).map_or(f32::NAN, f32::from);
    let mut survey =
        Survey::new("SRTM tile", Grid::new(dims, bytes.as_chunks().0.iter().map(height).collect()), Unit::Meters);
    // An archive's name may be the only one that says where the tile is.
    let names = path.iter().rev().take(2).map(|name| name.to_string_lossy().to_uppercase());
    match names.into_iter().find_map(|name| south_west_corner(&name)) {
        Some(corner) => survey.place = Some(GeoReference::upright(corner + DVec2::Y, DVec2::ONE, GeoKeys::degrees())),
        None => survey
            .warnings
            .push("a tile is placed by its name, such as N44W072.hgt, and this one has lost it".to_owned()),
    }
    Ok(survey)
}

/// The longitude and latitude in a name such as `N44W072`.
fn south_west_corner(name: &str) -> Option<DVec2> {
    let angle = |text: &str, signs: [char; 2]| {
        let degrees = f64::from(text.strip_prefix(signs)?.parse::<u8>().ok()?);
        Some(if text.starts_with(signs[0]) { degrees } else { -degrees })
    };
    let corner = |at: usize| {
        Some(DVec2::new(angle(name.get(at + 3..at + 7)?, ['E', 'W'])?, angle(name.get(at..at + 3)?, ['N', 'S'])?))
    };
    (0..name.len()).filter_map(corner).find(|corner| (-90.0..90.0).contains(&corner.y))
}
