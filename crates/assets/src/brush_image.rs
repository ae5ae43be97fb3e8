//! The images that brush strokes are shaped by.

use std::sync::Arc;

use talweg_core::schema::ComponentKind;
use talweg_core::{Diagnostic, Entity, Keyed, Stroke, Strokes};
use talweg_fields::{Dims, Grid};

use crate::Loader;

/// White and opaque is the whole effect.
pub fn decode_brush_image(bytes: &[u8]) -> Result<Arc<Grid>, String> {
    let picture = talweg_formats::decode_picture(bytes)?;
    let strength = |x, y| {
        let [red, green, blue, alpha] = picture.at(x, y).map(|level| f32::from(level) / 255.0);
        (red + green + blue) / 3.0 * alpha
    };
    Ok(Arc::new(Grid::from_fn(Dims::new(picture.width.max(2), picture.height.max(2)), strength)))
}

impl Loader<'_> {
    /// A component's strokes, ready to apply.
    pub fn strokes(
        &mut self,
        entity: Entity,
        kind: &ComponentKind,
        strokes: &Strokes,
    ) -> Result<Vec<Stroke>, Diagnostic> {
        let loaded = |mut stroke: Stroke| {
            if !stroke.tip.image.is_empty() {
                let asset = self.inputs.asset((entity, kind, "strokes"), &stroke.tip.image)?;
                let values: Keyed<_> = self.memo.get(&asset.content, |_, content| decode_brush_image(&content.bytes));
                stroke.tip.image_values = Some(values.transpose().map_err(|cause| asset.unusable(&cause))?);
            }
            Ok(stroke)
        };
        strokes.iter().map(loaded).collect()
    }
}
