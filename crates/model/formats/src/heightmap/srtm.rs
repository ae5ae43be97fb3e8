//! SRTM's tiles: one degree each way, and placed by their names.

use std::path::Path;

use glam::DVec2;
use talweg_core::MemoryCap;
use talweg_fields::Grid;

use super::dem::{Dem, Unit};
use crate::geo::{GeoKeys, GeoReference};
use crate::reading::dims_of;

pub fn read(path: &Path, bytes: &[u8], memory: MemoryCap) -> Result<Dem, String> {
    let side = (bytes.len() / 2).isqrt();
    // Beyond 50 degrees of latitude, tiles of one arc second may have half the columns.
    let sides = [[side, side], [1801, 3601]].into_iter().find(|[columns, rows]| 2 * columns * rows == bytes.len());
    let [columns, rows] = sides.ok_or_else(|| {
        format!(
            "it is cut short: it has {} bytes, and a tile of 1201 or 3601 samples a side has 2884802 or 25934402",
            bytes.len()
        )
    })?;
    let dims = dims_of(columns as u64, rows as u64, memory)?;
    let heights = bytes.as_chunks().0.iter().map(|&pair| i16::from_be_bytes(pair).into()).collect();
    let mut dem = Dem::new("SRTM tile", Grid::new(dims, heights), Unit::Length);
    dem.mark_voids(i16::MIN.into());
    // An archive's name may be the only one that says where the tile is.
    let names = path.iter().rev().take(2).map(|name| name.to_string_lossy().to_uppercase());
    match names.into_iter().find_map(|name| south_west_corner(&name)) {
        Some(corner) => dem.place = Some(GeoReference::upright(corner + DVec2::Y, DVec2::ONE, GeoKeys::degrees())),
        None => {
            dem.warnings.push("a tile is placed by its name, such as N44W072.hgt, and this one has lost it".to_owned())
        }
    }
    Ok(dem)
}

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
