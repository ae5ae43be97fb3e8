//! What an engine's folder has besides its maps: models, the layers' textures, markers, the light and the camera.

pub mod layers;
pub mod models;

use talweg_core::Diagnostic;
use talweg_fields::FieldId;
use talweg_graph::Planner;
use talweg_level::Site;
use talweg_scatter::plants::SPECIES;
use talweg_scatter::{Scatter, Vegetation, kinds_in};
use talweg_scene::Scene;
use talweg_scene::components::Model;
use talweg_scene::schema::Described;

use self::models::Models;
use crate::placed_model::PlacedModel;

pub struct LevelPlan {
    pub scene: Scene,
    pub time_secs: f32,
    pub models: Models,
    /// The `FieldId::State` of each site.
    pub sites: Vec<(FieldId, Site)>,
}

impl LevelPlan {
    pub(crate) fn new(planner: &mut Planner, placed: &[PlacedModel], time_secs: f32) -> Result<Self, Diagnostic> {
        let scene = planner.scene();
        let mut models = Models::default();
        for (entity, scatter) in scene.each::<Scatter>() {
            for mesh in kinds_in(&scatter.mesh) {
                models.add(planner, (entity, Scatter::KIND), mesh, scatter.colour)?;
            }
        }
        for (entity, vegetation) in scene.each::<Vegetation>() {
            for species in &SPECIES {
                models.add(planner, (entity, Vegetation::KIND), species.mesh(&vegetation), species.colour)?;
            }
        }
        for PlacedModel { name, settings, .. } in placed {
            if let Some(entity) = scene.named(name) {
                models.add(planner, (entity, Model::KIND), &settings.mesh, settings.colour)?;
            }
        }
        let sites = scene.each::<Site>().map(|(entity, site)| (FieldId::State(scene.name(entity).into()), site));
        Ok(Self { scene: scene.clone(), time_secs, models, sites: sites.collect() })
    }
}
