//! A scatter's settings, mask and shader, for a picture or an export.

use std::sync::Arc;

use talweg_core::{Diagnostic, Key};
use talweg_fields::{FieldId, Grid, HEIGHT, LAKE, RIVER, ROAD, SITE, WATER};
use talweg_graph::{Access, BuildError, Evaluator, FieldSet, Planner, Result};
use talweg_scatter::{Floors, Placed, Scatter, Scattering, Styling};
use talweg_scene::{Entity, Role};

use crate::bake::{Bake, shader_access};
use crate::strips::Kernel;
use crate::styler::Styler;

#[derive(Hash)]
pub struct ScatterPlan {
    pub settings: Scatter,
    pub mask: Option<FieldId>,
    pub shader: Option<Kernel>,
    /// The fields of roads and water that the scatter's copies avoid.
    obstacles: Vec<FieldId>,
}

impl ScatterPlan {
    pub fn new(planner: &mut Planner, entity: Entity, settings: Scatter) -> Result<Self, Diagnostic> {
        let has_shader = planner.scene().shaders().has_own(entity, Role::SCATTER);
        let mut plan = Self {
            settings,
            obstacles: Vec::new(),
            mask: planner.field_in::<Scatter>(entity, "mask")?,
            shader: has_shader.then(|| planner.shader::<Bake>(Some(entity), Role::SCATTER)).transpose()?,
        };
        if !plan.settings.stands_anywhere {
            plan.obstacles = plan.default_obstacles(planner);
        }
        plan.mask = planner.confined(entity, plan.mask)?;
        Ok(plan)
    }

    /// The obstacles that copies avoid by default. Roads or water are left out if the mask or shader reads them, since
    /// it may place reeds or milestones there.
    fn default_obstacles(&self, planner: &Planner) -> Vec<FieldId> {
        let read = planner.dependencies(&self.access().reads);
        let reads_rivers = read.contains(&RIVER);
        let reads_water = reads_rivers || read.contains(&LAKE);
        // Running water takes the rivers' place in `lake`, where a mask would look for them.
        let sees_rivers = reads_rivers || (reads_water && !planner.scene().has_running_water());
        let candidates =
            [(ROAD, read.contains(&ROAD)), (SITE, read.contains(&SITE)), (WATER, reads_water), (RIVER, sees_rivers)];
        candidates.into_iter().filter(|(_, is_read)| !is_read).map(|(id, _)| id).collect()
    }

    pub fn access(&self) -> Access {
        let mut access = self.shader.as_ref().map(shader_access).unwrap_or_default();
        access.reads.extend(self.mask.iter().chain(&self.obstacles).cloned());
        access
    }

    pub fn on(
        &self,
        fields: &mut FieldSet,
        floors: Option<Arc<dyn Floors>>,
        evaluator: &mut Evaluator,
    ) -> Result<Scattering> {
        let mut mask = None;
        if let Some(id) = &self.mask {
            evaluator.derive(fields, id)?;
            mask = Some(fields.shared(id));
        }
        let mut shader = None;
        if let Some(kernel) = &self.shader {
            shader = Some(evaluator.read("scatter", &shader_access(kernel), fields, |domain, fields, job| {
                Ok(Arc::new(Styler::new(kernel, domain, fields, job)?) as Arc<dyn Styling>)
            })?);
        }
        let mut obstacles = Vec::new();
        for id in &self.obstacles {
            evaluator.derive(fields, id)?;
            obstacles.extend(fields.get(id).map(|grid| (id.clone(), grid.clone())));
        }
        let land = fields.only(|id| *id == HEIGHT).land().value;
        Ok(Scattering { settings: self.settings.clone(), land, mask, obstacles, shader, floors })
    }

    /// Places the scatter's copies over the whole of `fields`.
    pub fn place(
        &self,
        fields: &mut FieldSet,
        floors: Option<Arc<dyn Floors>>,
        evaluator: &mut Evaluator,
    ) -> Result<Vec<Placed>> {
        self.on(fields, floors, evaluator)?.place().map_err(|fault| BuildError::Bake(self.shader_key(), fault))
    }

    /// The density of each of the scatter's kinds, over the whole of `fields`.
    pub fn densities(&self, fields: &mut FieldSet, evaluator: &mut Evaluator) -> Result<Vec<Grid>> {
        self.on(fields, None, evaluator)?.densities().map_err(|fault| BuildError::Bake(self.shader_key(), fault))
    }

    /// The key that identifies the scatter's shader in an error.
    pub fn shader_key(&self) -> Key {
        self.shader.as_ref().map_or(Key::of(&()), Key::of)
    }
}
