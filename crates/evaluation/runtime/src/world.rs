//! The runtime world: a copy of the scene's entities that systems may move.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use glam::DVec2;
use hecs::{Entity, EntityBuilder, World};
use talweg_fields::Land;
use talweg_scene::components::{Camera, Model, Terrain};
use talweg_scene::schema::{ComponentKind, Described};
use talweg_scene::{Instances, Mount, Name, Scene, Transform};

use crate::components::{Carried, Followed, ModelIsTaken, MountedOn, MovesItself, Origin, Place, Route};
use crate::{Drawn, Sandbox, Schema, Stage, System, Tick, WorldState, systems};

pub struct RuntimeWorld {
    has_animated_kinds: bool,
    pub entities: World,
    /// Set in a world that has users' systems.
    pub sandbox: Option<Sandbox>,
    terrain: Terrain,
    /// The systems of each tick, in order.
    systems: Vec<&'static System>,
}

impl RuntimeWorld {
    /// Copies a scene. A disabled entity keeps its place, for its children's sake, and nothing else.
    pub fn spawn(scene: &Scene) -> Self {
        Self::spawn_mapped(scene).0
    }

    /// Copies a scene for its systems to work on, and brings it to `saved`, if there is such a state.
    pub(crate) fn resumed(scene: &Arc<Scene>, schema: Option<&Arc<Schema>>, saved: Option<&WorldState>) -> Self {
        let (mut world, spawned) = Self::spawn_mapped(scene);
        if let Some(schema) = schema {
            let of_scene = scene.entities().map(|entity| [entity, spawned[&entity]]).collect();
            let sandbox = world.sandbox.insert(Sandbox::new(scene, schema, of_scene, &mut world.entities));
            if let Some(saved) = saved {
                sandbox.restore(&mut world.entities, saved);
            }
        }
        world
    }

    /// What users' systems have made of the world, if it has any.
    pub fn state(&self) -> Option<WorldState> {
        Some(self.sandbox.as_ref()?.state(&self.entities))
    }

    /// Also returns the copy of each of the scene's entities.
    fn spawn_mapped(scene: &Scene) -> (Self, HashMap<Entity, Entity>) {
        let mut entities = World::new();
        let mut builder = EntityBuilder::new();
        let parents: HashSet<_> = scene.entities().filter_map(|entity| scene.hierarchy().parent(entity)).collect();
        let spawned: HashMap<_, _> = scene.entities().map(|entity| (entity, entities.reserve_entity())).collect();
        for entity in scene.entities() {
            let kinds = scene.kinds(entity);
            if scene.is_enabled(entity) {
                scene.copy_components(entity, &mut builder);
                builder.add(Name(scene.name(entity)));
            }
            if scene.hierarchy().has_place(entity) {
                add_place(scene, entity, &spawned, &mut builder);
            }
            if kinds.iter().any(ComponentKind::draws_model) {
                builder.add(ModelIsTaken);
            }
            let follows_place = |kind: &ComponentKind| {
                (kind.is_placed() && !kind.moves_itself() && kind != Model::KIND) || kind == Camera::KIND
            };
            if parents.contains(&entity) || kinds.iter().any(follows_place) {
                builder.add(Followed);
            }
            _ = entities.insert(spawned[&entity], builder.build());
        }

        let mut systems: Vec<_> = inventory::iter::<System>().collect();
        systems.sort_by_key(|system| (system.stage, system.name));
        let has_animated_kinds = scene.any_enabled(ComponentKind::animates);
        let mut world =
            Self { entities, has_animated_kinds, sandbox: None, terrain: scene.single().unwrap_or_default(), systems };
        let mut tick = world.tick_at(0.0, DVec2::ZERO);
        for system in world.systems.extract_if(.., |system| system.stage == Stage::Spawn) {
            (system.run)(&mut world.entities, &mut tick);
        }
        (world, spawned)
    }

    fn tick_at(&self, time_secs: f64, wind_travel_meters: DVec2) -> Tick {
        let Terrain { size_meters, pan_meters, .. } = self.terrain;
        Tick { time_secs, size_meters, pan_meters, wind_travel_meters, ..Tick::default() }
    }

    /// Brings the world to a moment, and returns what it asks of the water then.
    pub fn run_systems(&mut self, time_secs: f64, wind_travel_meters: DVec2) -> Tick {
        let mut tick = self.tick_at(time_secs, wind_travel_meters);
        for system in &self.systems {
            (system.run)(&mut self.entities, &mut tick);
        }
        tick
    }

    /// Whether the systems move anything as time passes.
    pub fn is_animated(&self) -> bool {
        self.has_animated_kinds || self.entities.query::<&Route>().iter().next().is_some()
    }

    /// What the renderer is to draw of the entities that have a place.
    pub fn instances(&self, land: &Land) -> Vec<Instances> {
        let mut all: Vec<_> = inventory::iter::<Drawn>().collect();
        all.sort_by_key(|drawn| drawn.name);
        all.iter().flat_map(|drawn| (drawn.list)(&self.entities, land)).collect()
    }

    /// Each `model` that stands by itself, by name, and where it is now.
    pub fn placed_models(&self) -> BTreeMap<String, (Model, Transform)> {
        let mut query = self.entities.query::<(&Name, &Model, &Place)>().without::<&ModelIsTaken>();
        query.iter().map(|(name, model, place)| (name.0.clone(), (model.clone(), place.transform))).collect()
    }

    pub fn camera_mount(&self, land: &Land) -> Option<Mount> {
        systems::camera_mount(&self.entities, land)
    }
}

fn add_place(scene: &Scene, entity: Entity, spawned: &HashMap<Entity, Entity>, builder: &mut EntityBuilder) {
    let carrier = scene.hierarchy().parent(entity).filter(|&parent| scene.hierarchy().region(entity) != Some(parent));
    let parent = carrier.map(|parent| spawned[&parent]);
    let offset_meters = scene.hierarchy().offset_meters(entity).unwrap_or_default();
    builder.add(Place { transform: scene.hierarchy().start_transform(entity), float_height_meters: None });
    builder.add(Origin(scene.hierarchy().parent_transform(entity).moved_by(offset_meters).xz_meters));
    if scene.kinds(entity).iter().any(ComponentKind::moves_itself) {
        builder.add(MovesItself);
    }
    let route = systems::route_of(scene, entity);
    let has_route = route.is_some();
    if let Some(route) = route {
        builder.add(route);
    } else if let Some(parent) = parent
        && !builder.has::<MovesItself>()
    {
        builder.add(Carried { parent, offset_meters, ancestor_count: scene.hierarchy().ancestors(entity).count() });
    }
    let mount = if has_route || scene.kinds(entity).is_placed() { Some(spawned[&entity]) } else { parent };
    if let Some(mount) = mount
        && builder.has::<Camera>()
    {
        builder.add(MountedOn(mount));
    }
}
