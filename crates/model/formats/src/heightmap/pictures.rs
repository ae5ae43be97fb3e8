//! Heights that are kept as the pixels of a PNG or an EXR.

use std::io::Cursor;

use image::metadata::Orientation;
use talweg_core::MemoryCap;
use talweg_fields::{Dims, Grid};
use talweg_scene::components::Encoding;

use super::dem::{Dem, Unit};
use crate::exr_layer::ExrLayer;
use crate::reading::{damaged, dims_of};

pub fn read_png(bytes: &[u8], encoding: Encoding, memory: MemoryCap) -> Result<Dem, String> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(damaged)?;
    let dims = dims_of(header.width.into(), header.height.into(), memory)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut buffer = vec![0; reader.output_buffer_size().ok_or("it is too large to decode")?];
    let frame = reader.next_frame(&mut buffer).map_err(damaged)?;
    if frame.buffer_size() != buffer.len() {
        return Err("it is an animation".to_owned());
    }
    let dem = if frame.bit_depth == png::BitDepth::Sixteen {
        let samples: Vec<_> = buffer.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect();
        Dem { format: "16-bit PNG", ..of_pixels(dims, &samples, Unit::Levels(65_535.0), 65_535.0, encoding)? }
    } else {
        Dem { format: "8-bit PNG", ..of_pixels(dims, &buffer, Unit::Levels(255.0), 255.0, encoding)? }
    };
    let orientation = reader.info().exif_metadata.as_deref().and_then(Orientation::from_exif_chunk);
    Ok(Dem { orientation: orientation.unwrap_or(Orientation::NoTransforms), ..dem })
}

/// Makes heights of pixels. `samples` are grey or red, green and blue, and then perhaps alpha. A transparent pixel is a
/// void.
pub fn of_pixels<Sample: Copy + Into<f32> + Sync>(
    dims: Dims,
    samples: &[Sample],
    grey_unit: Unit,
    white: f32,
    encoding: Encoding,
) -> Result<Dem, String> {
    let channels = samples.len() / dims.samples();
    let colour_of = |pixel: &[Sample]| [0, 1, 2].map(|channel| pixel[if channels < 3 { 0 } else { channel }].into());
    let is_opaque = |pixel: &&[Sample]| channels % 2 == 1 || pixel[channels - 1].into() > 0.0;
    let heights = |encoding: Encoding| {
        Grid::from_fn(dims, |column, row| {
            let pixel = &samples[(row * dims.columns + column) * channels..][..channels];
            let [red, green, blue] = colour_of(pixel).map(f64::from);
            let packed = 65_536.0 * red + 256.0 * green + blue;
            match encoding {
                _ if !is_opaque(&pixel) => f32::NAN,
                Encoding::Auto | Encoding::Grey => red as f32,
                Encoding::Terrarium => (packed / 256.0 - 32_768.0) as f32,
                Encoding::TerrainRgb => (packed / 10.0 - 10_000.0) as f32,
            }
        })
    };
    // A colour profile's rounding can leave the channels of a grey picture a level apart.
    let is_coloured =
        |pixel: &[Sample]| colour_of(pixel).iter().any(|part| (part - pixel[0].into()).abs() > white / 254.0);
    match encoding {
        Encoding::Auto if samples.chunks(channels).filter(is_opaque).any(is_coloured) => {
            let [terrarium, terrain_rgb] = [Encoding::Terrarium, Encoding::TerrainRgb].map(|choice| {
                let (lowest, highest) = heights(choice).range();
                format!("`{}` ({lowest:.0} to {highest:.0} m)", choice.name())
            });
            Err(format!(
                "its pixels are coloured, so it needs an encoding: {terrarium}, {terrain_rgb}, or `grey` for its red \
                 channel; pass --encoding, or set `encoding` in the scene"
            ))
        }
        Encoding::Auto | Encoding::Grey => Ok(Dem::new("", heights(encoding), grey_unit)),
        _ if channels < 3 || white != 255.0 => {
            Err(format!("`{}` is an encoding of 8-bit colour, which this is not", encoding.name()))
        }
        _ => Ok(Dem::new("", heights(encoding), Unit::Length)),
    }
}

pub fn read_exr(bytes: &[u8], memory: MemoryCap) -> Result<Dem, String> {
    let layer = ExrLayer::read(bytes, memory)?;
    let (name, heights) = layer.main_channel()?;
    let mut dem = Dem::new("EXR", Grid::new(layer.dims(), heights), Unit::Unknown);
    // Some programs leave alpha at 0 throughout.
    if let Some(alpha) = layer.beside(name, "A").filter(|alpha| alpha.iter().any(|&value| value > 0.0)) {
        dem.values.merge(&Grid::new(layer.dims(), alpha), |height, alpha| if alpha > 0.0 { height } else { f32::NAN });
    }
    if layer.names.len() > 1 && name.contains('.') {
        dem.assumptions.push(format!("of its {} channels, `{name}` is taken for the heights", layer.names.len()));
    }
    Ok(dem)
}
