//! Textures and environments in, and rendered pictures out.

use std::io::{self, Cursor};
use std::path::Path;

use glam::Vec3;
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageReader};
use talweg_core::{Panorama, Picture, Srgb, disk, limits};

const MOST_DECODED_BYTES: u64 = 2 << 30;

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
    if decoder.total_bytes() > MOST_DECODED_BYTES {
        return Err(format!("it would decode to more than the limit of {} GiB", MOST_DECODED_BYTES >> 30));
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

/// Writes an opaque PNG.
pub fn write_picture(path: &Path, picture: &Picture) -> io::Result<()> {
    let rgb: Vec<[u8; 3]> = picture.pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    let (width, height) = (picture.width as u32, picture.height as u32);
    disk::write_whole(path, |file| {
        image::codecs::png::PngEncoder::new(file)
            .write_image(rgb.as_flattened(), width, height, image::ExtendedColorType::Rgb8)
            .map_err(io::Error::other)
    })
}
