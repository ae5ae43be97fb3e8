//! Giving each entity a shader that works: its own, or else the last that did, or else the default.

use std::collections::HashMap;
use std::sync::Arc;

use hecs::Entity;
use talweg_core::components::{Mask, Terrain};
use talweg_core::{Diagnostic, Key, Role};
use talweg_shader::{Sources, TextureParameter, TextureSource, UserShader};

use super::Planner;
use super::programs::Pipeline;
use crate::stack::{BoundShader, Kernel, TextureInput};

#[derive(Default)]
pub struct History {
    /// Each entity's latest shaders that gave a pipeline, newest first.
    good: HashMap<String, Vec<Arc<UserShader>>>,
    /// Tunings that failed only once they were drawn.
    rejected: HashMap<Key, Diagnostic>,
}

impl History {
    const KEPT: usize = 4;

    /// Whether a loop runs out can depend on the land, so on other land they get another try. Returns whether there were any.
    pub fn forget_rejections(&mut self) -> bool {
        !std::mem::take(&mut self.rejected).is_empty()
    }

    pub fn reject(&mut self, tuning: Key, why: Diagnostic) {
        self.rejected.insert(tuning, why);
    }
}

impl Planner<'_> {
    fn own_shader(&mut self, entity: Entity, role: Role) -> Result<Arc<UserShader>, Diagnostic> {
        let sources = self.inputs.sources(entity, role)?;
        self.stores.programs.shader(sources, role)
    }

    /// Reports on an entity's shader without building a pipeline for it.
    pub(super) fn note_shader(&mut self, entity: Entity, role: Role) {
        match self.own_shader(entity, role) {
            Ok(shader) => {
                let warnings = self.inputs.values(entity, &shader).1;
                shader.warnings.iter().cloned().chain(warnings).for_each(|warning| self.notes.add(warning));
                self.notes.shaders.entry(self.inputs.scene.name(entity)).or_insert(shader);
            }
            Err(fault) => self.notes.fail(fault),
        }
    }

    /// With no entity, the role's default.
    pub(super) fn tuned<P: Pipeline>(
        &mut self,
        entity: Option<Entity>,
        role: Role,
    ) -> Result<BoundShader<P>, Diagnostic> {
        if let Some(entity) = entity {
            let name = self.inputs.scene.name(entity);
            let own = self.own_shader(entity, role).map_err(|fault| self.notes.fail(fault)).ok();
            let mut earlier = self.stores.shaders.good.get(&name).cloned().unwrap_or_default();
            earlier.retain(|shader| shader.role == role && own.as_ref().is_none_or(|own| own.key != shader.key));
            let candidates: Vec<_> = own.iter().chain(&earlier).cloned().collect();
            for (rank, shader) in candidates.iter().enumerate() {
                match self.tune(Some(entity), Arc::clone(shader)) {
                    Ok(tuned) => {
                        self.stores
                            .shaders
                            .good
                            .insert(name.clone(), candidates[rank..].iter().take(History::KEPT).cloned().collect());
                        self.notes.shaders.insert(name, Arc::clone(shader));
                        return Ok(tuned);
                    }
                    Err(fault) if rank < usize::from(own.is_some()) => self.notes.fail(fault),
                    Err(_) => {}
                }
            }
        }
        let sources = Sources::read_default(self.inputs.files, self.inputs.library, role)?;
        let default = self.stores.programs.shader(sources, role)?;
        self.tune(None, default)
    }

    fn tune<P: Pipeline>(
        &mut self,
        entity: Option<Entity>,
        shader: Arc<UserShader>,
    ) -> Result<BoundShader<P>, Diagnostic> {
        let (pipeline_key, pipeline) = self.stores.programs.pipeline(self.gpu, self.inputs.files, &shader)?;
        let (values, seed) =
            entity.map(|entity| (self.inputs.values(entity, &shader).0, self.inputs.seed(entity))).unwrap_or_default();
        let loop_budget = self.inputs.scene.single::<Terrain>().unwrap_or_default().loop_budget;
        let mut key = pipeline_key.and(&(&values, seed, shader.has_loops().then_some(loop_budget)));
        let paint = entity.and_then(|entity| self.inputs.scene.get::<Mask>(entity));
        key = key.and(&paint);
        let mut textures = Vec::new();
        for texture in &shader.textures {
            let (texture_key, input) = self.texture(texture, shader.role)?;
            key = key.and(&texture_key);
            textures.push(input);
        }
        match self.stores.shaders.rejected.get(&key) {
            Some(why) => Err(why.clone()),
            None => Ok(BoundShader { key, shader, pipeline, values, textures, seed, loop_budget, paint }),
        }
    }

    fn texture(&mut self, texture: &TextureParameter, role: Role) -> Result<(Key, TextureInput), Diagnostic> {
        let (key, view) = match &texture.source {
            TextureSource::Map(name) => {
                match self.inputs.find_mask(name, &self.mask_chain).map_err(|cause| texture.site.saying(cause))? {
                    Some(entity) => return self.mask(entity).map(|mask| (mask.key, TextureInput::Map(mask))),
                    None => self.plain_texture(0),
                }
            }
            TextureSource::Image { file, is_srgb } => match self.image_texture(file, *is_srgb, &texture.site) {
                Ok(loaded) => loaded,
                // Heights made without their image would be wrong without looking it.
                Err(fault) if matches!(role, Role::Elevation | Role::Mask) => return Err(fault),
                Err(fault) => {
                    self.notes.add(fault);
                    self.plain_texture(128)
                }
            },
        };
        Ok((key, TextureInput::Image(view)))
    }

    pub(super) fn mask(&mut self, entity: Entity) -> Result<Arc<Kernel>, Diagnostic> {
        if let Some(mask) = self.masks.get(&entity) {
            return Ok(Arc::clone(mask));
        }
        self.mask_chain.push(self.inputs.scene.name(entity));
        let mask = self.tuned(Some(entity), Role::Mask);
        self.mask_chain.pop();
        Ok(Arc::clone(self.masks.entry(entity).or_insert(Arc::new(mask?))))
    }

    /// The mask that a field of an entity names, if it names an enabled one.
    pub(super) fn mask_in(&mut self, entity: Entity, field: &str) -> Result<Option<Arc<Kernel>>, Diagnostic> {
        let Some((_, name)) = self.inputs.scene.mask_fields(entity).into_iter().find(|(other, _)| *other == field)
        else {
            return Ok(None);
        };
        match self.inputs.find_mask(&name, &[]) {
            Ok(found) => found.map(|mask| self.mask(mask)).transpose(),
            Err(cause) => {
                self.notes.fail(self.inputs.error(entity, &talweg_core::Slot::field(field), cause));
                Ok(None)
            }
        }
    }
}
