//! PNG, in 16-bit grey.

use std::io;

use super::{GridFormat, Output, Raster};
use crate::images::{write_png, write_rows};

inventory::submit!(GridFormat { extensions: &["png"], has_levels: true, write });

fn write(mut file: &mut dyn Output, raster: &Raster) -> io::Result<()> {
    let level = raster.to_level();
    write_png(&mut file, raster.window.dims, png::ColorType::Grayscale, png::BitDepth::Sixteen, |pixels| {
        write_rows(pixels, &raster.rows(), |value| level(value).to_be_bytes())
    })
}
