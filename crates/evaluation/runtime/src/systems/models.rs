//! Placed models, and the camera that may ride one.

use glam::Vec3;
use hecs::World;
use talweg_fields::Land;
use talweg_scene::components::Model;
use talweg_scene::{Appearance, Instances, ModelShader, Mount, Pose};

use super::batched;
use crate::components::{ModelIsTaken, MountedOn, Place, SizeMeters};
use crate::drawn;

/// How far a camera with no `distance` stands from its mount, in multiples of the mount's size.
const SIZES_TO_CAMERA: f32 = 6.0;

drawn!(models);

fn models(world: &World, land: &Land) -> Vec<Instances> {
    let mut query = world.query::<(&Model, Option<&ModelShader>, &Place)>().without::<&ModelIsTaken>();
    batched(query.iter().map(|(model, shader, place)| (Appearance::of_model(model, shader), place.pose_on(land))))
}

pub fn camera_mount(world: &World, land: &Land) -> Option<Mount> {
    let mount = world.query::<&MountedOn>().iter().next()?.0;
    let mut query = world.query_one::<(&Place, Option<&Model>, Option<&SizeMeters>)>(mount);
    let (place, model, size) = query.get().ok()?;
    let size_meters = model.map(|model| model.size_meters).or(size.map(|size| size.0));
    let Pose { xz_meters, height_meters, heading_radians } = place.pose_on(land);
    Some(Mount {
        position_meters: Vec3::new(
            xz_meters.x,
            height_meters + model.map_or(0.0, |model| model.lift_meters),
            xz_meters.y,
        ),
        heading_radians,
        distance_meters: SIZES_TO_CAMERA * size_meters.unwrap_or(Model::default().size_meters),
    })
}
