//! Things afloat. Their system is a compute pass, `water/floaters.wgsl`, since the current never leaves the GPU.

use std::ops::Range;

use glam::Vec2;
use hecs::World;
use talweg_core::{Key, hash_u32, unit_float};
use talweg_fields::Land;
use talweg_gpu::GpuError;
use talweg_runtime::{Followed, Origin, Place, SizeMeters, Tick, drawn, system};
use talweg_scatter::crowding_advice;
use talweg_scene::components::Model;
use talweg_scene::{
    Advice, Appearance, Entity, Instances, ModelId, ModelShader, Pose, Poses, Scene, Srgb, Transform, choice,
    component, hook,
};

use crate::solver::{Launch, Water};

choice!(Hull { Log as "log", Barrel as "barrel", Boat as "boat" });

component! {
    /// Rides the current and the wind, and runs aground where the water is under a tenth of its size deep.
    Floater as "floater" in Water, OpenToSystems,
        Placed, RunsWater, Needs("simulation"), MovesItself, DrawsModel, SizedFor(1000.0), Icon("sailboat")
    {
        /// The x and z that it starts from. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// What it looks like.
        hull as "shape": Hull = Hull::Log;
        /// Its length.
        size_meters as "size": f32 = 4.0, 0.001..=100_000, "m";
        /// Multiplies the shape's own colours.
        colour as "colour": Srgb = Srgb::WHITE;
        /// How many there are.
        count as "count": u32 = 1, 1..=10_000;
        /// They start within this distance.
        radius_meters as "radius": f32 = 0.0, 0..=1_000_000, "m";
    }
}

hook!(Floater: StartsAt(first_start));
hook!(Floater: Advises(advise));

impl Floater {
    /// Where each copy starts around `centre_meters`, and each copy's heading in radians.
    pub fn starts(&self, centre_meters: Vec2) -> impl Iterator<Item = (Vec2, f32)> + use<> {
        let Self { position_meters, count, radius_meters, .. } = *self;
        let seed = hash_u32(position_meters.x.to_bits() ^ hash_u32(position_meters.y.to_bits()));
        (0..count).map(move |index| {
            let random = |salt: u32| unit_float(hash_u32(hash_u32(seed ^ index) ^ salt));
            let offset = talweg_exact::direction(std::f32::consts::TAU * random(1)) * random(2).sqrt() * radius_meters;
            (centre_meters + offset, std::f32::consts::TAU * random(3))
        })
    }
}

/// A floater's entity is where its first copy is.
fn first_start(scene: &Scene, entity: Entity, origin: Transform) -> Transform {
    match scene.get::<Floater>(entity).and_then(|floater| floater.starts(origin.xz_meters).next()) {
        Some((xz_meters, heading_radians)) => Transform { xz_meters, heading_radians },
        None => origin,
    }
}

fn advise(scene: &Scene, entity: Entity) -> Option<Advice> {
    let floater = scene.get::<Floater>(entity)?;
    crowding_advice(scene, floater.size_meters, floater.count as usize)
}

/// How deep a floater lies, as a share of its length.
const DRAUGHT: f32 = 0.1;

/// A floater's copies.
pub(crate) struct Afloat {
    /// Where they are in the water's buffer of poses.
    indices: Range<u32>,
    launches: Vec<Launch>,
    /// The pose of the first copy. It is read back from the GPU only if the entity is `Followed`.
    first_pose: Option<Pose>,
}

system!(Spawn: launch_floaters);

/// Floaters that look alike get neighbouring poses, so that they are drawn at once.
fn launch_floaters(world: &mut World, tick: &mut Tick) {
    let mut floaters = Vec::new();
    for (entity, floater, model, shader, origin) in
        world.query_mut::<(Entity, &Floater, Option<&Model>, Option<&ModelShader>, &Origin)>()
    {
        let draught_meters = DRAUGHT * floater.size_meters;
        let launch =
            |(start, heading_radians)| Launch { xz_meters: start - tick.pan_meters, heading_radians, draught_meters };
        let launches: Vec<_> = floater.starts(origin.0).map(launch).collect();
        floaters.push((Key::of(&appearance_afloat(floater, model, shader)), entity, floater.size_meters, launches));
    }
    floaters.sort_by_key(|(appearance, entity, ..)| (*appearance, entity.id()));
    let mut first = 0;
    for (_, entity, size_meters, launches) in floaters {
        let indices = first..first + launches.len() as u32;
        first = indices.end;
        _ = world.insert(entity, (Afloat { indices, launches, first_pose: None }, SizeMeters(size_meters)));
    }
}

/// Where every copy of every floater starts, in the order of the water's buffer of poses.
pub(crate) fn launches(world: &World) -> Vec<Launch> {
    let mut query = world.query::<&Afloat>();
    let mut all: Vec<_> = query.iter().collect();
    all.sort_by_key(|afloat| afloat.indices.start);
    all.iter().flat_map(|afloat| afloat.launches.clone()).collect()
}

/// Reads back the poses that other entities follow.
pub(crate) fn track(world: &mut World, water: &Water) -> Result<(), GpuError> {
    let followed: Vec<_> = world.query_mut::<&mut Afloat>().with::<&Followed>().into_iter().collect();
    let indices: Vec<_> = followed.iter().map(|afloat| afloat.indices.start).collect();
    for (afloat, pose) in followed.into_iter().zip(water.poses_of(&indices)?) {
        afloat.first_pose = Some(pose);
    }
    Ok(())
}

system!(Motion: follow_floaters);

fn follow_floaters(world: &mut World, tick: &mut Tick) {
    for (afloat, place) in world.query_mut::<(&Afloat, &mut Place)>() {
        let Some(pose) = afloat.first_pose else { continue };
        let transform =
            Transform { xz_meters: pose.xz_meters + tick.pan_meters, heading_radians: pose.heading_radians };
        *place = Place { transform, float_height_meters: Some(pose.height_meters) };
    }
}

fn appearance_afloat(floater: &Floater, model: Option<&Model>, shader: Option<&ModelShader>) -> Appearance {
    match model {
        Some(model) => Appearance::of_model(model, shader),
        None => Appearance::plain(ModelId::Shape(floater.hull.built_in_shape()), floater.size_meters, floater.colour),
    }
}

drawn!(floaters);

fn floaters(world: &World, _: &Land) -> Vec<Instances> {
    let mut query = world.query::<(&Floater, Option<&Model>, Option<&ModelShader>, &Afloat)>();
    let mut all: Vec<_> = query
        .iter()
        .map(|(floater, model, shader, afloat)| (appearance_afloat(floater, model, shader), afloat.indices.clone()))
        .collect();
    all.sort_by_key(|(_, copies)| copies.start);
    let merged = all.chunk_by(|a, b| a.0 == b.0).map(|alike| Instances {
        appearance: alike[0].0.clone(),
        poses: Poses::Afloat(alike[0].1.start..alike[alike.len() - 1].1.end),
    });
    merged.collect()
}
