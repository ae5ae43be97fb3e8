//! Planning everything in a picture that does not depend on the land.

use std::path::Path;
use std::sync::Arc;

use hecs::Entity;
use talweg_core::components::{Clouds, Frame, Scatter, Sea, Sky, Sun, Terrain};
use talweg_core::{Diagnostic, Key, Picture, Role, limits};
use talweg_formats::{decode_panorama, decode_picture};
use talweg_render::{Environment, FrameModel, Model, Passes, cloud_noise, picture_texture};
use talweg_shader::FileContent;

use super::Planner;
use crate::cache::Cache;
use crate::inputs::Asset;
use crate::stack::{BoundShader, Kernel};

pub struct ScatterPlan {
    pub key: Key,
    pub settings: Scatter,
    pub model: Arc<Model>,
    pub mask: Option<Arc<Kernel>>,
}

/// A shader whose `probe` is shown in place of any layer's. A mask that comes with its name is shown itself otherwise.
pub type Probed = (Arc<Kernel>, Option<String>);

pub struct Look {
    /// Of all but the shaders and scatters, which have their own.
    pub key: Key,
    pub passes: (Key, Arc<Passes>),
    pub colour: BoundShader<wgpu::RenderPipeline>,
    pub water: BoundShader<wgpu::RenderPipeline>,
    pub environment: Arc<Environment>,
    pub cloud_noise: Option<wgpu::TextureView>,
    pub frame: Option<Arc<FrameModel>>,
    pub scatters: Vec<ScatterPlan>,
    pub probed: Option<Probed>,
}

impl Look {
    pub fn mentions(&self, words: &[&str]) -> bool {
        let mut masks = self.scatters.iter().flat_map(|scatter| &scatter.mask);
        self.colour.mentions(words) || self.water.mentions(words) || masks.any(|mask| mask.mentions(words))
    }

    /// Whether rain must be routed. Lakes are routed for their own sake, so reading `water_depth` is no reason.
    pub fn reads_water(&self) -> bool {
        self.mentions(&[".flow"])
    }
}

#[derive(Default)]
pub struct Assets {
    textures: Cache<wgpu::TextureView>,
    environments: Cache<Arc<Environment>>,
    frames: Cache<Arc<FrameModel>>,
    /// Each with the other files that it was made from.
    models: Cache<(Arc<Model>, Vec<FileContent>)>,
}

impl Assets {
    pub fn sweep(&mut self) {
        self.textures.sweep();
        self.environments.sweep();
        self.frames.sweep();
        self.models.sweep();
    }
}

impl Planner<'_> {
    pub(super) fn look(&mut self, shown_mask: Option<&str>) -> Result<Look, Diagnostic> {
        let (scene, gpu) = (self.inputs.scene, self.gpu);
        let passes = self.stores.programs.passes(gpu, self.inputs.files, self.inputs.library)?;
        let colour = self.tuned(scene.each::<Terrain>().next().map(|(entity, _)| entity), Role::Colour)?;
        let water = self.tuned(scene.each::<Sea>().next().map(|(entity, _)| entity), Role::Water)?;
        let (environment_key, environment) = self.environment();
        let (frame_key, frame) = scene.each::<Frame>().next().map(|(entity, frame)| self.frame(entity, &frame)).unzip();
        let cloud_noise = scene
            .single::<Clouds>()
            .map(|_| self.stores.assets.textures.get_or(Key::of(&"clouds"), || cloud_noise(gpu)));
        let mut scatters = Vec::new();
        for (entity, settings) in scene.each::<Scatter>() {
            let mask = self.mask_in(entity, "mask")?;
            match self.model(entity, &settings) {
                Ok((key, model)) => scatters.push(ScatterPlan { key: key.and(&settings), settings, model, mask }),
                Err(fault) => self.notes.add(fault),
            }
        }
        let key = super::scenery_key(scene).and(&(passes.0, environment_key, frame_key));
        Ok(Look {
            key,
            passes,
            colour,
            water,
            environment,
            cloud_noise,
            frame,
            scatters,
            probed: self.probed(shown_mask)?,
        })
    }

    fn probed(&mut self, shown_mask: Option<&str>) -> Result<Option<Probed>, Diagnostic> {
        let scene = self.inputs.scene;
        if let Some(entity) = shown_mask.and_then(|name| self.inputs.find_mask(name, &[]).ok().flatten()) {
            return Ok(Some((self.mask(entity)?, Some(scene.name(entity)))));
        }
        let calls_probe = |entity: &Entity| {
            self.notes.shaders.get(&scene.name(*entity)).is_some_and(|shader| shader.mentions("probe"))
        };
        let with_role = |entity| Some((entity, self.inputs.role(entity).filter(|&role| role != Role::Elevation)?));
        let last = scene.enabled_entities().filter(calls_probe).filter_map(with_role).last();
        last.map(|(entity, role)| Ok((Arc::new(self.tuned(Some(entity), role)?), None))).transpose()
    }

    pub(super) fn image_texture(
        &mut self,
        path: &Path,
        is_srgb: bool,
        site: &Diagnostic,
    ) -> Result<(Key, wgpu::TextureView), Diagnostic> {
        let asset = Asset::read(self.inputs.files, path, site)?;
        let key = asset.key().and(&is_srgb);
        let upload = || asset.decode(decode_picture).map(|picture| picture_texture(self.gpu, &picture, is_srgb));
        Ok((key, self.stores.assets.textures.get_or_try(key, upload)?))
    }

    /// A stand-in of one grey level.
    pub(super) fn plain_texture(&mut self, level: u8) -> (Key, wgpu::TextureView) {
        let picture = Picture { width: 1, height: 1, pixels: vec![[level, level, level, u8::MAX]] };
        (
            Key::of(&level),
            self.stores.assets.textures.get_or(Key::of(&level), || picture_texture(self.gpu, &picture, false)),
        )
    }

    fn environment(&mut self) -> (Key, Arc<Environment>) {
        let (scene, gpu) = (self.inputs.scene, self.gpu);
        if let Some((entity, sky)) = scene.each::<Sky>().find(|(_, sky)| !sky.environment.is_empty()) {
            let loaded = self.inputs.asset(entity, "environment", &sky.environment).and_then(|asset| {
                let upload =
                    || asset.decode(decode_panorama).map(|panorama| Arc::new(Environment::new(gpu, &panorama)));
                Ok((asset.key(), self.stores.assets.environments.get_or_try(asset.key(), upload)?))
            });
            match loaded {
                Ok(loaded) => return loaded,
                Err(fault) => self.notes.add(fault),
            }
        }
        let elevation_degrees = scene.single::<Sun>().unwrap_or_default().elevation_degrees;
        let key = Key::of(&elevation_degrees);
        (key, self.stores.assets.environments.get_or(key, || Arc::new(Environment::procedural(gpu, elevation_degrees))))
    }

    fn frame(&mut self, entity: Entity, frame: &Frame) -> (Key, Arc<FrameModel>) {
        let size_meters = self.inputs.scene.single::<Terrain>().unwrap_or_default().size_meters;
        let plain_key = Key::of(&(frame, size_meters));
        let model = |texture| Arc::new(FrameModel::new(self.gpu, frame, size_meters, texture));
        if !frame.texture.is_empty() {
            let textured = self.inputs.asset(entity, "texture", &frame.texture).and_then(|asset| {
                let key = plain_key.and(&asset.key());
                Ok((
                    key,
                    self.stores.assets.frames.get_or_try(key, || asset.decode(decode_picture).map(Some).map(model))?,
                ))
            });
            match textured {
                Ok(textured) => return textured,
                Err(fault) => self.notes.add(fault),
            }
        }
        (plain_key, self.stores.assets.frames.get_or(plain_key, || model(None)))
    }

    fn model(&mut self, entity: Entity, scatter: &Scatter) -> Result<(Key, Arc<Model>), Diagnostic> {
        let asset = self.inputs.mesh_asset(entity, scatter)?;
        let (files, models) = (&mut *self.inputs.files, &mut self.stores.assets.models);
        // Two models of the same text may name different files beside them.
        let key = Key::of(&(&scatter.mesh, asset.as_ref().map(|asset| (asset.key(), &asset.content.path))));
        let is_current =
            |part: &FileContent| files.read(&part.path, limits::ASSET_BYTES).is_ok_and(|now| now.key == part.key);
        let (model, parts) = match (models.get(key).filter(|(_, parts)| parts.iter().all(is_current)), asset) {
            (Some(known), _) => known,
            (None, Some(asset)) => {
                let (meshes, parts) = asset.decode_model(files)?;
                models.insert(key, (Arc::new(Model::new(self.gpu, &meshes)), parts))
            }
            (None, None) => {
                let model = Model::built_in(self.gpu, &scatter.mesh).expect("`mesh_asset` has checked the name");
                models.insert(key, (Arc::new(model), Vec::new()))
            }
        };
        Ok((parts.iter().fold(key, |key, part| key.and(&part.key)), model))
    }
}
