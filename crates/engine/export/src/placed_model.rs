//! The models that a scene places one by one.

use glam::{DVec2, Vec2, Vec3};
use talweg_core::{Bits, Diagnostic};
use talweg_fields::Land;
use talweg_graph::Planner;
use talweg_runtime::RuntimeWorld;
use talweg_scatter::{Placement, Style};
use talweg_scene::components::Model;
use talweg_scene::schema::Described;

/// A `model` component, with its position and heading at the export's time.
#[derive(Hash)]
pub struct PlacedModel {
    pub name: String,
    pub settings: Model,
    /// The position in the coordinates that shaders see, which include the land's offset.
    xz_meters: Bits<Vec2>,
    heading_radians: Bits<f32>,
}

impl PlacedModel {
    pub fn all(planner: &mut Planner, time_secs: f32) -> Result<Vec<Self>, Diagnostic> {
        let mut runtime = RuntimeWorld::spawn(planner.scene());
        runtime.run_systems(time_secs.into(), DVec2::ZERO);
        let mut models = Vec::new();
        for (name, (settings, transform)) in runtime.placed_models() {
            if let Some(entity) = planner.scene().named(&name) {
                planner.loader.inputs.mesh_asset(entity, Model::KIND, &settings.mesh)?;
            }
            let xz_meters = Bits(transform.xz_meters);
            models.push(Self { name, settings, xz_meters, heading_radians: Bits(transform.heading_radians) });
        }
        Ok(models)
    }

    pub fn on(&self, land: &Land) -> Placement {
        Placement {
            foot_meters: land.ground_at(self.xz_meters.0 - land.offset_meters) + Vec3::Y * self.settings.lift_meters,
            height_meters: self.settings.size_meters,
            clockwise_degrees: self.heading_radians.0.to_degrees() + self.settings.rotation_degrees,
            style: Style::plain(1.0, 0.0),
        }
    }
}
