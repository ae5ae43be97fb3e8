//! Giving each entity a shader that works: its own, or else the last that did, or else the default.

use std::collections::HashMap;
use std::sync::Arc;

use talweg_assets::{Asset, ImageSetFiles};
use talweg_core::{Diagnostic, Key, Keyed};
use talweg_fields::FieldInfo;
use talweg_loader::{BoundShader, ShaderPass, TextureInput, UserImage};
use talweg_scene::components::Terrain;
use talweg_scene::{Entity, Role};
use talweg_shader::{TextureParameter, TextureSource, UserShader};

use super::Planner;

#[derive(Default)]
pub struct ShaderHistory {
    /// Each entity's latest shaders that gave a pipeline, newest first.
    good: HashMap<String, Vec<Arc<UserShader>>>,
    /// The errors of shaders that failed only once they were baked or drawn, by the key of the `BoundShader`.
    rejected: HashMap<Key, Diagnostic>,
}

impl ShaderHistory {
    const KEPT: usize = 4;

    /// Gives rejected shaders another try, since whether a loop exceeds its budget can depend on the land. Returns
    /// whether any had been rejected.
    pub fn forget_rejections(&mut self) -> bool {
        !std::mem::take(&mut self.rejected).is_empty()
    }

    /// Records that a shader failed when it ran. Returns `false` if it had been rejected already.
    pub fn reject(&mut self, bound_shader: Key, why: Diagnostic) -> bool {
        self.rejected.insert(bound_shader, why).is_none()
    }
}

impl Planner<'_> {
    /// Binds an entity's shader, or else its last one that worked. Without either, binds the role's default.
    pub fn shader<P: ShaderPass>(
        &mut self,
        entity: Option<Entity>,
        role: Role,
    ) -> Result<BoundShader<P::Pipeline>, Diagnostic> {
        if let Some(entity) = entity {
            let name = self.scene().name(entity);
            let current = match self.loader.shader(Some(entity), role) {
                Ok(shader) => Some(shader),
                Err(fault) => {
                    self.loader.findings.fail(fault);
                    None
                }
            };
            let mut earlier = self.history.good.get(&name).cloned().unwrap_or_default();
            earlier.retain(|shader| {
                shader.role == role && current.as_ref().is_none_or(|current| current.key != shader.key)
            });
            let candidates: Vec<_> = current.iter().chain(&earlier).cloned().collect();
            for (rank, shader) in candidates.iter().enumerate() {
                match self.bind::<P>(Some(entity), Arc::clone(shader)) {
                    Ok(bound) => {
                        let good = candidates[rank..].iter().take(ShaderHistory::KEPT).cloned().collect();
                        self.history.good.insert(name.clone(), good);
                        self.loader.findings.shaders.insert(name, Arc::clone(shader));
                        return Ok(bound);
                    }
                    Err(fault) if rank == 0 && current.is_some() => self.loader.findings.fail(fault),
                    Err(_) => {}
                }
            }
        }
        let default = self.loader.shader(None, role)?;
        self.bind::<P>(None, default)
    }

    fn bind<P: ShaderPass>(
        &mut self,
        entity: Option<Entity>,
        shader: Arc<UserShader>,
    ) -> Result<BoundShader<P::Pipeline>, Diagnostic> {
        let pipeline = self.loader.pipeline::<P>(&shader)?;
        let inputs = &self.loader.inputs;
        let values = entity.map(|entity| inputs.values(entity, &shader).0).unwrap_or_default();
        let seed = entity.map_or(0, |entity| inputs.seed(entity));
        let loop_budget =
            if shader.has_loops() { self.scene().single::<Terrain>().unwrap_or_default().loop_budget } else { 0 };
        let textures = shader
            .textures
            .iter()
            .map(|texture| self.texture(entity, texture, shader.role))
            .collect::<Result<_, _>>()?;
        let bound = BoundShader { shader, pipeline, values, textures, seed, loop_budget };
        match self.history.rejected.get(&Key::of(&bound)) {
            Some(why) => Err(why.clone()),
            None => Ok(bound),
        }
    }

    fn texture(
        &mut self,
        entity: Option<Entity>,
        texture: &TextureParameter,
        role: Role,
    ) -> Result<TextureInput, Diagnostic> {
        Ok(match &texture.source {
            TextureSource::Map(name) => {
                let scene = self.scene();
                let built_in = self.loader.inputs.built_in_map(entity, texture).map(FieldInfo::id);
                if let Some(entity) = entity
                    && scene.shaders().supplied_setting(entity, name).is_some()
                    && let Some(kind) = scene.shaders().natural_process(entity)
                {
                    return Ok(match self.field_in_kind(entity, kind, name)?.or(built_in) {
                        Some(id) => TextureInput::Field(id),
                        None => TextureInput::Image(self.loader.plain_image(u8::MAX)),
                    });
                }
                if let Some(id) = built_in {
                    return Ok(TextureInput::Field(id));
                }
                let (name, site) = self.loader.inputs.mapped(entity, texture, name);
                let named =
                    self.loader.find_field(&name, &self.mask_chain).map_err(|cause| site.with_message(cause))?;
                match self.field(named)? {
                    Some(id) => TextureInput::Field(id),
                    None => TextureInput::Image(self.loader.plain_image(0)),
                }
            }
            TextureSource::Image { file, is_srgb } => {
                let asset = Asset::read(self.loader.inputs.files, file, &texture.site);
                let image = asset.and_then(|asset| self.loader.image(&asset, *is_srgb));
                self.or_grey(image, role)?
            }
            TextureSource::ImageSet(folder) => {
                let files = ImageSetFiles::read(self.loader.inputs.files, folder, &texture.site);
                let image = files.and_then(|files| self.loader.image_set(&files));
                self.or_grey(image, role)?
            }
        })
    }

    /// Reports an image that is missing. A shader that only colours the picture goes on without it.
    fn or_grey(
        &mut self,
        image: Result<Keyed<Arc<UserImage>>, Diagnostic>,
        role: Role,
    ) -> Result<TextureInput, Diagnostic> {
        Ok(TextureInput::Image(match image {
            Ok(image) => image,
            // Heights made without their image would be wrong, yet look plausible.
            Err(fault) if !matches!(role, Role::COLOUR | Role::WATER) => return Err(fault),
            Err(fault) => {
                self.loader.findings.add(fault);
                self.loader.plain_image(128)
            }
        }))
    }
}
