//! The runtime world.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::DVec2;
use hecs::{Entity, EntityBuilder, World};
use talweg_core::components::{Agents, Camera, Clouds, Floater, Model, Terrain, Wind};
use talweg_core::schema::{ComponentKind, Described};
use talweg_core::{Instances, Key, Mount, Name, Pose, Scene, Scenery, Tick, Transform};
use talweg_erosion::water::Launch;
use talweg_fields::Land;

use crate::components::{Afloat, Carried, MountedOn, Origin, Place, Route, Tracked};
use crate::systems;

/// How deep a floater lies, as a share of its length.
const DRAUGHT: f32 = 0.1;

pub struct Runtime {
    world: World,
    terrain: Terrain,
    /// The starting state of each copy of each floater.
    pub(crate) launches: Vec<Launch>,
}

impl Runtime {
    /// Builds the runtime world of a scene. A disabled entity keeps only its position, which its children need.
    pub fn spawn(scene: &Scene) -> Self {
        let mut world = World::new();
        let mut builder = EntityBuilder::new();
        let parents: HashSet<_> = scene.entities().filter_map(|entity| scene.parent(entity)).collect();
        let spawned: HashMap<_, _> = scene.entities().map(|entity| (entity, world.reserve_entity())).collect();
        let mut floaters = Vec::new();
        for entity in scene.entities() {
            if scene.is_enabled(entity) {
                scene.copy_components(entity, &mut builder);
            }
            if scene.has_place(entity) {
                add_place(scene, entity, &spawned, &mut builder);
            }
            if builder.has::<Model>() {
                builder.add(Name(scene.name(entity)));
            }
            if builder.has::<Floater>() {
                let needs_place = |kind: &ComponentKind| {
                    ![Floater::KIND, Model::KIND].contains(&kind) && (kind.is_placed() || kind == Camera::KIND)
                };
                if parents.contains(&entity) || scene.kinds(entity).iter().any(needs_place) {
                    builder.add(Tracked(None));
                }
                floaters.push(spawned[&entity]);
            }
            _ = world.insert(spawned[&entity], builder.build());
        }
        let mut runtime = Self { world, terrain: scene.single().unwrap_or_default(), launches: Vec::new() };
        runtime.launch(floaters);
        runtime
    }

    /// Fills `launches`. Floaters that look alike get neighbouring poses, so that they are drawn in one batch.
    fn launch(&mut self, mut floaters: Vec<Entity>) {
        let world = &mut self.world;
        let pan_meters = self.terrain.pan_meters;
        floaters.sort_by_cached_key(|&entity| {
            let components = world.query_one_mut::<(&Floater, Option<&Model>)>(entity).ok();
            components.map(|(floater, model)| Key::of(&systems::appearance_afloat(floater, model)))
        });
        for entity in floaters {
            let Ok((floater, origin)) = world.query_one_mut::<(&Floater, &Origin)>(entity) else { continue };
            let first = self.launches.len();
            let draught_meters = DRAUGHT * floater.size_meters;
            let launch =
                |(start, heading_radians)| Launch { xz_meters: start - pan_meters, heading_radians, draught_meters };
            self.launches.extend(floater.starts(origin.0).map(launch));
            _ = world.insert_one(entity, Afloat(first as u32..self.launches.len() as u32));
        }
    }

    /// Brings the world to a moment, and returns the wind and the sources of water at that moment.
    pub fn run_systems(&mut self, time_secs: f64, wind_travel_meters: DVec2) -> Tick {
        let Terrain { size_meters, pan_meters, .. } = self.terrain;
        let mut tick = Tick { time_secs, size_meters, pan_meters, wind_travel_meters, ..Tick::default() };
        for system in systems::EACH_TICK {
            system(&mut self.world, &mut tick);
        }
        tick
    }

    /// Updates the `Tracked` floaters. `read` is given their indices, and returns their poses.
    pub(crate) fn track<E>(&mut self, read: impl FnOnce(&[u32]) -> Result<Vec<Pose>, E>) -> Result<(), E> {
        let (indices, tracked): (Vec<_>, Vec<_>) = self
            .world
            .query_mut::<(&Afloat, &mut Tracked)>()
            .into_iter()
            .map(|(afloat, tracked)| (afloat.0.start, tracked))
            .unzip();
        for (tracked, pose) in tracked.into_iter().zip(read(&indices)?) {
            tracked.0 = Some(pose);
        }
        Ok(())
    }

    pub fn has_routes(&self) -> bool {
        self.world.query::<&Route>().iter().next().is_some()
    }

    pub fn scenery(&self) -> Scenery {
        // Gusts are left out, since a cloud layer's travel is its speed times the time.
        let wind: glam::Vec2 = self.world.query::<&Wind>().iter().map(|wind| wind.velocity_meters_per_sec).sum();
        let clouds = self
            .single()
            .map(|clouds: Clouds| Clouds { wind_meters_per_sec: clouds.wind_meters_per_sec + wind, ..clouds });
        Scenery {
            terrain: self.terrain.clone(),
            sun: self.single(),
            sky: self.single(),
            sea: self.single(),
            clouds,
            fog: self.single(),
            night: self.single(),
            horizon: self.single(),
            wind_meters_per_sec: talweg_core::Bits(wind),
        }
    }

    fn single<T: Described>(&self) -> Option<T> {
        self.world.query::<&T>().iter().next().cloned()
    }

    pub fn instances(&self, land: &Land) -> Vec<Instances> {
        systems::DRAWN.iter().flat_map(|system| system(&self.world, land)).collect()
    }

    /// The models that belong to neither a floater nor agents, by name, each with its current transform.
    pub fn placed_models(&self) -> BTreeMap<String, (Model, Transform)> {
        let mut query = self.world.query::<(&Name, &Model, &Place)>().without::<hecs::Or<&Floater, &Agents>>();
        query.iter().map(|(name, model, place)| (name.0.clone(), (model.clone(), place.transform))).collect()
    }

    pub fn camera_mount(&self, land: &Land) -> Option<Mount> {
        systems::camera_mount(&self.world, land)
    }
}

fn add_place(scene: &Scene, entity: Entity, spawned: &HashMap<Entity, Entity>, builder: &mut EntityBuilder) {
    let parent = scene.parent(entity).map(|parent| spawned[&parent]);
    let offset_meters = scene.offset_meters(entity).unwrap_or_default();
    builder.add(Place { transform: scene.start_transform(entity), float_height_meters: None });
    builder.add(Origin(scene.parent_transform(entity).moved_by(offset_meters).xz_meters));
    let route = systems::route_of(scene, entity);
    let has_route = route.is_some();
    if let Some(route) = route {
        builder.add(route);
    } else if let Some(parent) = parent
        && !scene.kinds(entity).has(Floater::KIND)
    {
        builder.add(Carried { parent, offset_meters, ancestor_count: scene.ancestors(entity).count() });
    }
    let mount = if has_route || scene.kinds(entity).is_placed() { Some(spawned[&entity]) } else { parent };
    if let Some(mount) = mount
        && builder.has::<Camera>()
    {
        builder.add(MountedOn(mount));
    }
}
