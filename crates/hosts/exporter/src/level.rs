//! Writing what an engine's folder has besides its maps.

use std::io::Write;

use talweg_core::{Diagnostic, Mesh, Picture};
use talweg_export::items::Item;
use talweg_export::level::LevelPlan;
use talweg_export::level::layers::LayerTextures;
use talweg_export::manifest::{layer_file, manifest};
use talweg_export::{Content, roads, stage, targets, water};
use talweg_fields::{Dims, Window};
use talweg_formats::{Channels, encode_picture, write_objects};

use crate::write::Writer;

impl<'a> Writer<'a> {
    /// Writes any item of an export.
    pub fn item(&mut self, item: &Item) -> Result<(), Diagnostic> {
        let level = || self.export.plan.level.as_ref().expect("a plan with such an item has its level");
        match item.content {
            Content::Level => self.level(item, level())?,
            Content::Stage => self.stage(item, level())?,
            _ => self.write_map(item)?,
        }
        self.items_done += 1;
        Ok(())
    }

    fn level(&mut self, item: &Item, level: &LevelPlan) -> Result<(), Diagnostic> {
        let export = self.export;
        for model in &level.models.0 {
            let levels = model.levels().into_iter().enumerate();
            let objects: Vec<_> =
                levels.map(|(number, meshes)| (format!("{}_LOD{number}", model.name), meshes)).collect();
            self.objects(&model.file_name(), &objects)?;
        }
        self.objects("roads.glb", &roads::meshes(export))?;
        self.objects("rivers.glb", &water::river_meshes(export))?;
        for textures in &export.layers {
            self.layer(textures)?;
        }
        self.file(&item.path, |file| writeln!(file, "{:#}", manifest(export, level)))
    }

    fn stage(&mut self, item: &Item, level: &LevelPlan) -> Result<(), Diagnostic> {
        for model in &level.models.0 {
            for (part, mesh) in model.levels()[0].iter().enumerate() {
                if let Some(texture) = &mesh.texture {
                    self.whole_picture(&stage::texture_file(model, part), &texture.picture, Channels::Rgba)?;
                }
            }
        }
        let export = self.export;
        self.file(&item.path, |file| stage::write(file, export, level))
    }

    fn objects(&mut self, name: &str, objects: &[(String, Vec<Mesh>)]) -> Result<(), Diagnostic> {
        if objects.is_empty() {
            return Ok(());
        }
        self.file(&self.export.plan.output.join(name), |file| write_objects(file, objects))
    }

    fn layer(&mut self, LayerTextures { layer, albedo, normal, .. }: &LayerTextures) -> Result<(), Diagnostic> {
        let files = (targets::of(self.export.plan.engine).files)();
        let mut normal = normal.clone();
        if files.iter().any(|file| file.content == Content::Normal { green_is_north: false }) {
            for [_, green, ..] in &mut normal.pixels {
                *green = u8::MAX - *green;
            }
        }
        self.whole_picture(&layer_file(*layer, "albedo"), albedo, Channels::Rgb)?;
        self.whole_picture(&layer_file(*layer, "normal"), &normal, Channels::Rgb)?;
        self.whole_picture(&layer_file(*layer, "roughness"), albedo, Channels::One(3))
    }

    fn whole_picture(&mut self, name: &str, picture: &Picture, channels: Channels) -> Result<(), Diagnostic> {
        let whole = Window::whole(Dims::new(picture.width, picture.height));
        self.file(&self.export.plan.output.join(name), |file| encode_picture(file, picture, whole, channels))
    }
}
