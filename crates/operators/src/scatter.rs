//! A scatter's settings, mask and shader, for a picture or an export.

use std::sync::Arc;

use talweg_core::components::Scatter;
use talweg_core::scatter::{Placed, Scattering, Styling};
use talweg_core::{Diagnostic, Entity, Key, Role, ShaderFile};
use talweg_fields::{FieldId, HEIGHT};
use talweg_graph::{Access, BuildError, Evaluator, FieldSet, Planner, Result};

use crate::bake::{Bake, Kernel, shader_access};
use crate::styler::Styler;

#[derive(Hash)]
pub struct ScatterPlan {
    pub settings: Scatter,
    pub mask: Option<FieldId>,
    pub shader: Option<Kernel>,
}

impl ScatterPlan {
    pub fn new(planner: &mut Planner, entity: Entity, settings: Scatter) -> Result<Self, Diagnostic> {
        let scene = planner.scene();
        let has_shader = scene.role(entity) == Some(Role::Scatter) && scene.get::<ShaderFile>(entity).is_some();
        Ok(Self {
            settings,
            mask: planner.field_in::<Scatter>(entity, "mask")?,
            shader: has_shader.then(|| planner.shader::<Bake>(Some(entity), Role::Scatter)).transpose()?,
        })
    }

    pub fn access(&self) -> Access {
        let mut access = self.shader.as_ref().map(shader_access).unwrap_or_default();
        access.reads.extend(self.mask.clone());
        access
    }

    pub fn on(&self, fields: &mut FieldSet, evaluator: &mut Evaluator) -> Result<Scattering> {
        let mask = self.mask.as_ref().map(|id| evaluator.derive(fields, id).map(|_| fields.shared(id))).transpose()?;
        let shader = self.shader.as_ref().map(|kernel| {
            evaluator.read(("scatter", &shader_access(kernel)), fields, |domain, fields, job| {
                Ok(Arc::new(Styler::new(kernel, domain, fields, job)?) as Arc<dyn Styling>)
            })
        });
        let land = fields.only(|id| *id == HEIGHT).land().value;
        Ok(Scattering { settings: self.settings.clone(), land, mask, shader: shader.transpose()? })
    }

    /// Its copies over the whole of `fields`.
    pub fn place(&self, fields: &mut FieldSet, evaluator: &mut Evaluator) -> Result<Vec<Placed>> {
        self.on(fields, evaluator)?.place().map_err(|fault| BuildError::Bake(self.shader_key(), fault))
    }

    /// By which its shader is known when it fails.
    pub fn shader_key(&self) -> Key {
        self.shader.as_ref().map_or(Key::of(&()), Key::of)
    }
}
