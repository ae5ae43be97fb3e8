//! Small shaded pictures of the land after each step of the stack.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Context, TextureHandle};
use talweg_core::Image;
use talweg_fields::Grid;
use talweg_scene::components::Terrain;

use crate::{AppView, map, theme};

#[derive(Default)]
pub struct Thumbnails(HashMap<String, (Arc<Grid>, TextureHandle)>);

impl Thumbnails {
    pub fn of(&mut self, context: &Context, app: &AppView, step: &str) -> Option<TextureHandle> {
        self.0.retain(|name, (drawn, _)| {
            app.thumbnails.iter().any(|(step_name, heights)| step_name == name && Arc::ptr_eq(drawn, heights))
        });
        let (_, heights) = app.thumbnails.iter().find(|(name, _)| name == step)?;
        let (_, texture) = self.0.entry(step.to_owned()).or_insert_with(|| {
            let dims = heights.dims();
            let legend = map::height_legend(heights.range());
            let cell_meters = app.scene.single::<Terrain>().unwrap_or_default().size_meters / dims.cells();
            let pixel = |x, y| {
                map::shaded(&legend, heights.at(x, y), 1.5 * heights.gradient_and_curvature(x, y, cell_meters).0)
            };
            (Arc::clone(heights), theme::texture_of(context, &Image::from_fn(dims.columns, dims.rows, pixel)))
        });
        Some(texture.clone())
    }
}
