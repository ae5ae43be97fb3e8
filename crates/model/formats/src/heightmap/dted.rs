//! DTED, as MIL-PRF-89020B lays it out: three header records, then a record for each column, from the west.

use glam::DVec2;
use talweg_core::MemoryCap;
use talweg_fields::Grid;

use super::dem::{Dem, Unit};
use crate::geo::{GeoKeys, GeoReference};
use crate::reading::{damaged, dims_of};

/// The size of the user header, and of each tape label that may come before it.
const LABEL_BYTES: usize = 80;
const HEADERS_BYTES: usize = LABEL_BYTES + 648 + 2700;
/// A column's samples lie between a counter and a checksum.
const COLUMN_LEAD_BYTES: usize = 8;
const COLUMN_TRAIL_BYTES: usize = 4;
const COLUMN_MARK: u8 = 0xaa;

pub fn read(bytes: &[u8], memory: MemoryCap) -> Result<Dem, String> {
    let labels = bytes.chunks(LABEL_BYTES).take(3).position(|label| label.starts_with(b"UHL"));
    let bytes = &bytes[LABEL_BYTES * labels.ok_or("it is not DTED, which starts with `UHL`")?..];
    let number = |start: usize, digits: usize| {
        let field =
            bytes.get(start..start + digits).and_then(|field| str::from_utf8(field).ok()?.trim().parse::<u32>().ok());
        field.ok_or_else(|| damaged(format_args!("its header has no number at byte {start}")))
    };
    let angle = |start: usize| {
        let seconds = 3600 * number(start, 3)? + 60 * number(start + 3, 2)? + number(start + 5, 2)?;
        let seconds_per_degree = if matches!(bytes.get(start + 7), Some(b'W' | b'S')) { -3600.0 } else { 3600.0 };
        Ok::<_, String>(f64::from(seconds) / seconds_per_degree)
    };
    let south_west = DVec2::new(angle(4)?, angle(12)?);
    let cell_degrees = DVec2::new(number(20, 4)?.into(), number(24, 4)?.into()) / 36_000.0;
    let dims = dims_of(number(47, 4)?.into(), number(51, 4)?.into(), memory)?;

    let column_bytes = COLUMN_LEAD_BYTES + 2 * dims.rows + COLUMN_TRAIL_BYTES;
    let columns: Vec<_> = bytes.get(HEADERS_BYTES..).unwrap_or_default().chunks_exact(column_bytes).collect();
    let intact_count = columns.iter().take_while(|column| column[0] == COLUMN_MARK).count();
    if intact_count < dims.columns {
        return Err(damaged(format_args!("it has {intact_count} of its {} columns", dims.columns)));
    }
    let values = Grid::from_fn(dims, |column, row| {
        let at = COLUMN_LEAD_BYTES + 2 * (dims.rows - 1 - row);
        height_meters(u16::from_be_bytes([columns[column][at], columns[column][at + 1]]))
    });
    let extent = cell_degrees * dims.cells().as_dvec2();
    let place = GeoReference::upright(south_west + DVec2::Y * extent.y, extent, GeoKeys::degrees());
    Ok(Dem { place: Some(place), ..Dem::new("DTED", values, Unit::Length) })
}

/// Decodes a height that is stored as a sign and a magnitude. Some producers write two's complement instead, which
/// shows as a depth that no sea has.
fn height_meters(word: u16) -> f32 {
    match word {
        0xffff => f32::NAN,
        0..0x8000 => word.into(),
        0x8000..0xc000 => -f32::from(word & 0x7fff),
        _ => word.cast_signed().into(),
    }
}
