//! Heights that are kept as the pixels of a PNG or an EXR.

use std::io::Cursor;

use exr::prelude::{MetaData, ReadChannels, ReadLayers};
use talweg_core::components::Encoding;
use talweg_fields::{Dims, Grid};

use super::dem::{Dem, Unit, damaged, dims_of};

pub fn read_png(bytes: &[u8], encoding: Encoding) -> Result<Dem, String> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(damaged)?;
    let dims = dims_of(header.width.into(), header.height.into())?;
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
    Ok(dem)
}

/// `samples` are grey or red, green and blue, and then perhaps alpha. A transparent pixel is a void.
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

pub fn read_exr(bytes: &[u8]) -> Result<Dem, String> {
    let explain = |error| match error {
        exr::error::Error::NotSupported(feature) => format!("it uses a part of EXR that cannot be read: {feature}"),
        other => damaged(other),
    };
    for header in MetaData::read_from_buffered(bytes, false).map_err(explain)?.headers {
        let dims = dims_of(header.layer_size.width() as u64, header.layer_size.height() as u64)?;
        talweg_core::limits::check_memory(dims, header.channels.bytes_per_pixel + 8)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().pedantic().from_buffered(Cursor::new(bytes)).map_err(explain)?.layer_data;
    let (channels, dims) = (&layer.channel_data.list, Dims::new(layer.size.width(), layer.size.height()));
    let names: Vec<_> = channels.iter().map(|channel| channel.name.to_string()).collect();
    let grid_of = |name: &str| {
        let values: Vec<_> = channels[names.iter().position(|own| own == name)?].sample_data.values_as_f32().collect();
        (values.len() == dims.samples()).then(|| Grid::new(dims, values))
    };
    let name = height_channel(&names).ok_or("it has no channels")?;
    let heights = grid_of(name).ok_or("its channel does not have a value for each pixel")?;
    let mut dem = Dem::new("EXR", heights, Unit::Unknown);
    let alpha = name.rsplit_once('.').map_or("A".to_owned(), |(layer, _)| format!("{layer}.A"));
    // Some programs leave alpha at 0 throughout.
    if let Some(alpha) = grid_of(&alpha).filter(|grid| alpha != name && grid.range().1 > 0.0) {
        dem.values.merge(&alpha, |height, alpha| if alpha > 0.0 { height } else { f32::NAN });
    }
    if names.len() > 1 && name.contains('.') {
        dem.assumptions.push(format!("of its {} channels, `{name}` is taken for the heights", names.len()));
    }
    Ok(dem)
}

/// A renderer puts its layer's name before each channel's, as in `ViewLayer.Combined.R`.
fn height_channel(names: &[String]) -> Option<&str> {
    let is_in_layer =
        |name: &str, wanted: &str| name.rsplit('.').next().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
    let usual = |is_meant: &dyn Fn(&str, &str) -> bool| {
        ["Y", "R", "Z", "height"].iter().find_map(|wanted| names.iter().find(|name| is_meant(name, wanted)))
    };
    let opaque = || names.iter().find(|name| !is_in_layer(name, "A") && !is_in_layer(name, "alpha"));
    usual(&str::eq_ignore_ascii_case)
        .or_else(|| usual(&is_in_layer))
        .or_else(opaque)
        .or(names.first())
        .map(String::as_str)
}
