//! Little-endian numbers with no header.

use super::GridFormat;
use crate::images::write_rows;

inventory::submit!(GridFormat {
    extensions: &["r32"],
    has_levels: false,
    write: |file, raster| write_rows(file, &raster.rows(), f32::to_le_bytes),
});

inventory::submit!(GridFormat {
    extensions: &["r16", "raw"],
    has_levels: true,
    write: |file, raster| {
        let level = raster.to_level();
        write_rows(file, &raster.rows(), |value| level(value).to_le_bytes())
    },
});
