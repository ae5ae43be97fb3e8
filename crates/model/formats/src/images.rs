//! Textures and environments in, and rendered pictures out.

use std::io::{self, Cursor, Write};

use glam::{Vec3, Vec4};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba32FImage};
use talweg_core::{Image, LinearPicture, MemoryCap, Panorama, Picture, limits};
use talweg_fields::{Dims, Window};
use talweg_scene::Srgb;

use crate::exr_layer::ExrLayer;
use crate::reading::damaged;

const MAX_DECODED_BYTES: u64 = 2 << 30;
/// An image of more than 8 bits may have as many pixels as a square of this side. Each takes 16 bytes.
const MAX_DEEP_SIDE: usize = 8193;

/// An image at the depth that its file has: red, green, blue and alpha.
pub enum Pixels {
    EightBit(Picture),
    /// Channels from 0 to 1.
    SixteenBit(Image<Vec4>),
    /// Linear channels, with no limit on their range.
    Float(Image<Vec4>),
}

/// The pixels as they are stored, and how a viewer turns them.
fn decode_stored(bytes: &[u8]) -> Result<(DynamicImage, Orientation), String> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    let format = reader.format().filter(ImageFormat::reading_enabled);
    let format = format.ok_or("it is not a PNG, JPEG, WebP, HDR or EXR image")?;
    reader.no_limits();
    let mut decoder = match reader.into_decoder() {
        // The `image` crate takes only an EXR whose channels are named R, G and B.
        Err(_) if format == ImageFormat::OpenExr => return Ok((decode_other_exr(bytes)?, Orientation::NoTransforms)),
        decoder => decoder.map_err(damaged)?,
    };
    let (width, height) = decoder.dimensions();
    if width.max(height) > limits::SAMPLES_A_SIDE || width.min(height) == 0 {
        return Err(format!("it is {width}x{height}, and the limit is {} pixels a side", limits::SAMPLES_A_SIDE));
    }
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(format!("it would decode to more than the limit of {} GiB", MAX_DECODED_BYTES >> 30));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((DynamicImage::from_decoder(decoder).map_err(damaged)?, orientation))
}

/// Decodes an EXR that is grey, or whose channels are named for a render pass.
fn decode_other_exr(bytes: &[u8]) -> Result<DynamicImage, String> {
    let layer = ExrLayer::read(bytes, MemoryCap::NONE)?;
    let dims = layer.dims();
    check_deep_size(dims.columns, dims.rows)?;
    let (name, red) = layer.main_channel()?;
    let [green, blue, alpha] = ["G", "B", "A"].map(|wanted| layer.beside(name, wanted));
    let image = Rgba32FImage::from_fn(dims.columns as u32, dims.rows as u32, |x, y| {
        let at = y as usize * dims.columns + x as usize;
        let [green, blue] = [&green, &blue].map(|channel| channel.as_ref().unwrap_or(&red)[at]);
        [red[at], green, blue, alpha.as_ref().map_or(1.0, |alpha| alpha[at])].into()
    });
    Ok(image.into())
}

fn check_deep_size(width: usize, height: usize) -> Result<(), String> {
    if width * height > MAX_DEEP_SIDE.pow(2) {
        return Err(format!(
            "it is {width}x{height}, and the limit for more than 8 bits is {MAX_DEEP_SIDE}x{MAX_DEEP_SIDE} pixels"
        ));
    }
    Ok(())
}

pub(crate) fn decode(bytes: &[u8]) -> Result<DynamicImage, String> {
    let (mut image, orientation) = decode_stored(bytes)?;
    image.apply_orientation(orientation);
    Ok(image)
}

pub(crate) fn is_float(image: &DynamicImage) -> bool {
    matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
}

pub fn decode_image(bytes: &[u8]) -> Result<Pixels, String> {
    let image = decode(bytes)?;
    if image.color().bytes_per_pixel() == image.color().channel_count() {
        return Ok(Pixels::EightBit(picture_of(image)));
    }
    let width = image.width() as usize;
    let height = image.height() as usize;
    check_deep_size(width, height)?;
    let at_depth = if is_float(&image) { Pixels::Float } else { Pixels::SixteenBit };
    let pixels = image.into_rgba32f().as_chunks().0.iter().copied().map(Vec4::from_array).collect();
    Ok(at_depth(Image { width, height, pixels }))
}

/// Decodes to 8 bits of sRGB, for an image that is only ever a surface's colour.
pub fn decode_picture(bytes: &[u8]) -> Result<Picture, String> {
    decode(bytes).map(picture_of)
}

/// Decodes as `decode_picture` does, but ignores the orientation tag, since a model's texture coordinates refer to the
/// stored pixels.
pub(crate) fn decode_stored_picture(bytes: &[u8]) -> Result<Picture, String> {
    decode_stored(bytes).map(|(image, _)| picture_of(image))
}

fn picture_of(mut image: DynamicImage) -> Picture {
    if is_float(&image) {
        let mut floats = image.into_rgba32f();
        for colour in floats.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]) {
            *colour = Srgb::encode(*colour);
        }
        image = floats.into();
    }
    let image = image.into_rgba8();
    Picture { width: image.width() as usize, height: image.height() as usize, pixels: image.as_chunks().0.to_vec() }
}

pub fn decode_panorama(bytes: &[u8]) -> Result<Panorama, String> {
    let image = decode(bytes)?;
    let is_linear = is_float(&image);
    let width = image.width() as usize;
    let height = image.height() as usize;
    // One pixel that is not a number would spread through every blurred copy.
    let light = |part: f32| if is_linear { f32::max(part, 0.0).min(60_000.0) } else { Srgb::decode(part) };
    let pixels = image.into_rgb32f().as_chunks().0.iter().map(|pixel| Vec3::from_array(pixel.map(light))).collect();
    Ok(Panorama { width, height, pixels })
}

/// Which of a picture's channels a PNG is to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// The channel with this index, as grey.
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
    write_png(file, window.dims, colour, png::BitDepth::Eight, |pixels| match channels {
        Channels::One(channel) => write_rows(pixels, &rows, |pixel| [pixel[channel]]),
        Channels::Rgb => write_rows(pixels, &rows, |[red, green, blue, _]| [red, green, blue]),
        Channels::Rgba => write_rows(pixels, &rows, |pixel| pixel),
    })
}

/// Writes a render as OpenEXR, with the channels `R`, `G` and `B`, `Z`, and `N.X`, `N.Y` and `N.Z`.
pub fn encode_linear_picture(file: impl Write + io::Seek, picture: &LinearPicture) -> io::Result<()> {
    use exr::prelude::{Encoding, SpecificChannels, WritableImage, f16};
    let channels = SpecificChannels::build()
        .with_channel::<f16>("R")
        .with_channel::<f16>("G")
        .with_channel::<f16>("B")
        .with_channel::<f32>("Z")
        .with_channel::<f16>("N.X")
        .with_channel::<f16>("N.Y")
        .with_channel::<f16>("N.Z")
        .with_pixel_fn(|at| {
            let pixel = picture.at(at.x(), at.y());
            let [red, green, blue] = pixel.light_bits.map(f16::from_bits);
            let [x, y, z] = pixel.normal_bits.map(f16::from_bits);
            (red, green, blue, pixel.depth_meters, x, y, z)
        });
    let size = (picture.width, picture.height);
    let image = exr::image::Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
    image.write().to_buffered(file).map_err(io::Error::other)
}

/// Writes a PNG. The pixels are streamed, so that the largest grid needs no second copy.
pub(crate) fn write_png(
    file: &mut impl Write,
    dims: Dims,
    colour: png::ColorType,
    depth: png::BitDepth,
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
    for row in rows {
        let bytes: Vec<[u8; N]> = row.iter().copied().map(&bytes_of).collect();
        file.write_all(bytes.as_flattened())?;
    }
    Ok(())
}
