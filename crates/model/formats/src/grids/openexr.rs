//! OpenEXR, with the same `f32` in red, green and blue, since some readers take no lone channel.

use std::io;

use exr::image::{Encoding, Image, SpecificChannels};
use exr::prelude::WritableImage;

use super::{GridFormat, Output, Raster};

pub const EXR: GridFormat = GridFormat { extensions: &["exr"], has_levels: false, write };
inventory::submit!(EXR);

fn write(file: &mut dyn Output, raster: &Raster) -> io::Result<()> {
    let rows = raster.rows();
    let dims = raster.window.dims;
    let grey = |at: exr::math::Vec2<usize>| <(f32, f32, f32)>::from([rows[at.y()][at.x()]; 3]);
    let image =
        Image::from_encoded_channels((dims.columns, dims.rows), Encoding::SMALL_LOSSLESS, SpecificChannels::rgb(grey));
    image.write().to_buffered(file).map_err(io::Error::other)
}
