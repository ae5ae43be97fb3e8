//! Loading the images that brush strokes are shaped by.

use talweg_assets::decode_brush_image;
use talweg_core::{Diagnostic, Keyed};
use talweg_scene::components::Terrain;
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Entity, Stroke, Strokes};

use crate::Loader;

impl Loader<'_> {
    /// A component's strokes, ready to apply.
    pub fn strokes(
        &mut self,
        entity: Entity,
        kind: &ComponentKind,
        strokes: &Strokes,
    ) -> Result<Vec<Stroke>, Diagnostic> {
        let terrain = self.inputs.scene.single::<Terrain>().unwrap_or_default();
        let mut loaded = Vec::new();
        for mut stroke in strokes.iter() {
            if !stroke.tip.image.is_empty() {
                let asset = self.inputs.asset((entity, kind, "strokes"), &stroke.tip.image)?;
                let values: Keyed<_> = self.memo.compute(&asset.content, |content| decode_brush_image(&content.bytes));
                stroke.tip.image_values = Some(values.transpose().map_err(|cause| asset.unusable(&cause))?);
            }
            for lap in terrain.laps_of(&stroke.outline()) {
                let path_meters = stroke.path_meters.iter().map(|&point| point + lap).collect();
                loaded.push(Stroke { path_meters, tip: stroke.tip.clone(), ..stroke });
            }
        }
        Ok(loaded)
    }
}
