//! The images that brush strokes are shaped by.

use std::sync::Arc;

use glam::Vec4;
use talweg_core::Image;
use talweg_fields::{Dims, Grid};
use talweg_formats::{Pixels, decode_image};

/// Decodes an image to a brush's strengths, from 0 to 1. Opaque white is full strength.
pub fn decode_brush_image(bytes: &[u8]) -> Result<Arc<Grid>, String> {
    let strengths = match decode_image(bytes)? {
        Pixels::EightBit(picture) => strengths_of(&picture, |levels| Vec4::from(levels.map(f32::from)) / 255.0),
        // Unlike `clamp`, `max` and then `min` take NaN to 0.
        Pixels::SixteenBit(image) | Pixels::Float(image) => {
            strengths_of(&image, |pixel| pixel.map(|part| f32::min(part.max(0.0), 1.0)))
        }
    };
    Ok(Arc::new(strengths))
}

fn strengths_of<Pixel: Copy + Send + Sync>(image: &Image<Pixel>, shares_of: impl Fn(Pixel) -> Vec4 + Sync) -> Grid {
    Grid::from_fn(Dims::new(image.width.max(2), image.height.max(2)), |x, y| {
        let [red, green, blue, alpha] = shares_of(image.at(x, y)).to_array();
        (red + green + blue) / 3.0 * alpha
    })
}
