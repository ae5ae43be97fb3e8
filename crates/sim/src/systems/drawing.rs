//! What the renderer is told of the entities that have a place.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use glam::Vec3;
use hecs::World;
use talweg_core::components::{Agents, Floater, Model, RainCloud};
use talweg_core::{Appearance, Bits, Instances, Key, ModelId, Mount, Pose, Poses, Srgb};
use talweg_fields::Land;

use crate::components::{Afloat, MountedOn, Place};

/// How far a camera with no `distance` stands from its mount, in multiples of the mount's size.
const SIZES_TO_CAMERA: f32 = 6.0;

pub fn appearance_afloat(floater: &Floater, model: Option<&Model>) -> Appearance {
    match model {
        Some(model) => Appearance::of_model(model),
        None => Appearance::plain(ModelId::Hull(floater.hull), floater.size_meters, floater.colour),
    }
}

pub fn floaters(world: &World, _: &Land) -> Vec<Instances> {
    let mut query = world.query::<(&Floater, Option<&Model>, &Afloat)>();
    let mut all: Vec<_> =
        query.iter().map(|(floater, model, afloat)| (appearance_afloat(floater, model), afloat.0.clone())).collect();
    all.sort_by_key(|(_, copies)| copies.start);
    let merged = all.chunk_by(|a, b| a.0 == b.0).map(|alike| Instances {
        appearance: alike[0].0.clone(),
        poses: Poses::Afloat(alike[0].1.start..alike[alike.len() - 1].1.end),
    });
    merged.collect()
}

pub fn rain_clouds(world: &World, land: &Land) -> Vec<Instances> {
    let highest_meters = LazyCell::new(|| land.heights.range().1);
    let posed = |(cloud, place): (&RainCloud, &Place)| {
        let height_meters = *highest_meters + cloud.clearance_meters;
        // Any heading will do, so long as clouds differ.
        let heading_radians = cloud.radius_meters;
        let pose = Pose { height_meters, heading_radians, ..place.pose_on(land) };
        (Appearance::plain(ModelId::RainCloud, cloud.radius_meters, Srgb::WHITE), pose)
    };
    batched(world.query::<(&RainCloud, &Place)>().iter().map(posed))
}

pub fn models(world: &World, land: &Land) -> Vec<Instances> {
    let mut query = world.query::<(&Model, &Place)>().without::<hecs::Or<&Floater, &Agents>>();
    batched(query.iter().map(|(model, place)| (Appearance::of_model(model), place.pose_on(land))))
}

fn batched(copies: impl Iterator<Item = (Appearance, Pose)>) -> Vec<Instances> {
    let mut batches = BTreeMap::new();
    for (appearance, pose) in copies {
        batches.entry(Key::of(&appearance)).or_insert((appearance, Vec::new())).1.push(Bits(pose));
    }
    batches.into_values().map(|(appearance, poses)| Instances { appearance, poses: Poses::Listed(poses) }).collect()
}

pub fn camera_mount(world: &World, land: &Land) -> Option<Mount> {
    let mount = world.query::<&MountedOn>().iter().next()?.0;
    let mut query = world.query_one::<(&Place, Option<&Model>, Option<&Floater>)>(mount);
    let (place, model, floater) = query.get().ok()?;
    let size_meters = model.map(|model| model.size_meters).or(floater.map(|floater| floater.size_meters));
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
