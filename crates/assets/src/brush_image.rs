//! The images that brush strokes are shaped by.

use std::sync::Arc;

use glam::Vec4;
use talweg_core::schema::ComponentKind;
use talweg_core::{Diagnostic, Entity, Image, Keyed, Stroke, Strokes};
use talweg_fields::{Dims, Grid};
use talweg_formats::{Pixels, decode_image};

use crate::Loader;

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

impl Loader<'_> {
    /// A component's strokes, ready to apply.
    pub fn strokes(
        &mut self,
        entity: Entity,
        kind: &ComponentKind,
        strokes: &Strokes,
    ) -> Result<Vec<Stroke>, Diagnostic> {
        let mut loaded = Vec::new();
        for mut stroke in strokes.iter() {
            if !stroke.tip.image.is_empty() {
                let asset = self.inputs.asset((entity, kind, "strokes"), &stroke.tip.image)?;
                let values: Keyed<_> = self.memo.get(&asset.content, |_, content| decode_brush_image(&content.bytes));
                stroke.tip.image_values = Some(values.transpose().map_err(|cause| asset.unusable(&cause))?);
            }
            loaded.push(stroke);
        }
        Ok(loaded)
    }
}
