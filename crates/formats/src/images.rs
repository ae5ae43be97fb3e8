//! Textures and environments in, and rendered pictures out.

use std::io::{self, Cursor, Write};
use std::path::Path;

use glam::Vec3;
use image::{DynamicImage, ImageDecoder, ImageReader};
use talweg_core::{Panorama, Picture, Srgb, disk, limits};
use talweg_fields::{Dims, Window};

const MAX_DECODED_BYTES: u64 = 2 << 30;

fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    if reader.format().is_none_or(|format| !format.reading_enabled()) {
        return Err("it is not a PNG, JPEG, HDR or EXR image".to_owned());
    }
    reader.no_limits();
    let damaged = |error: image::ImageError| format!("it is damaged or cut short: {}", error.to_string().trim());
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > limits::SAMPLES_A_SIDE || width.min(height) == 0 {
        return Err(format!("it is {width}x{height}, and the limit is {} pixels a side", limits::SAMPLES_A_SIDE));
    }
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(format!("it would decode to more than the limit of {} GiB", MAX_DECODED_BYTES >> 30));
    }
    DynamicImage::from_decoder(decoder).map_err(damaged)
}

pub fn decode_picture(bytes: &[u8]) -> Result<Picture, String> {
    let image = decode(bytes)?.into_rgba8();
    let (width, height) = (image.width() as usize, image.height() as usize);
    Ok(Picture { width, height, pixels: image.as_chunks().0.to_vec() })
}

pub fn decode_panorama(bytes: &[u8]) -> Result<Panorama, String> {
    let image = decode(bytes)?;
    let is_linear = matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_));
    let (width, height) = (image.width() as usize, image.height() as usize);
    // One pixel that is not a number would spread through every blurred copy.
    let light = |part: f32| if is_linear { f32::max(part, 0.0).min(60_000.0) } else { Srgb::decode(part) };
    let pixels = image.into_rgb32f().as_chunks().0.iter().map(|pixel| Vec3::from_array(pixel.map(light))).collect();
    Ok(Panorama { width, height, pixels })
}

/// Which of a picture's channels a PNG is to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// This one, as grey.
    One(usize),
    Rgb,
    Rgba,
}

/// Writes part of a picture as an 8-bit PNG.
pub fn encode_picture(file: &mut impl Write, picture: &Picture, window: Window, channels: Channels) -> io::Result<()> {
    let rows: Vec<_> = window.rows_of(&picture.pixels, picture.width).collect();
    let colour = match channels {
        Channels::One(_) => png::ColorType::Grayscale,
        Channels::Rgb => png::ColorType::Rgb,
        Channels::Rgba => png::ColorType::Rgba,
    };
    write_png(file, window.dims, (colour, png::BitDepth::Eight), |pixels| match channels {
        Channels::One(channel) => write_rows(pixels, &rows, |pixel| [pixel[channel]]),
        Channels::Rgb => write_rows(pixels, &rows, |[red, green, blue, _]| [red, green, blue]),
        Channels::Rgba => write_rows(pixels, &rows, |pixel| pixel),
    })
}

/// Writes an opaque PNG.
pub fn write_picture(path: &Path, picture: &Picture) -> io::Result<()> {
    let whole = Window::whole(Dims::new(picture.width, picture.height));
    disk::write_whole(path, |file| encode_picture(file, picture, whole, Channels::Rgb))
}

/// Streams the pixels, so that the largest grid needs no second copy.
pub(crate) fn write_png(
    file: &mut impl Write,
    dims: Dims,
    (colour, depth): (png::ColorType, png::BitDepth),
    write_pixels: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, dims.columns as u32, dims.rows as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut pixels = writer.stream_writer_with_size(1 << 16)?;
    write_pixels(&mut pixels)?;
    pixels.finish()?;
    Ok(writer.finish()?)
}

pub(crate) fn write_rows<T: Copy, const N: usize>(
    file: &mut (impl Write + ?Sized),
    rows: &[&[T]],
    bytes_of: impl Fn(T) -> [u8; N],
) -> io::Result<()> {
    rows.iter()
        .try_for_each(|row| file.write_all(row.iter().copied().map(&bytes_of).collect::<Vec<_>>().as_flattened()))
}
