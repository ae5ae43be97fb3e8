//! The runtime world as users' systems see and change it.

mod access;
mod state;
mod storage;

use std::sync::Arc;

use access::{Access, Id, Identity, transform_of};
use hecs::{Archetype, Entity, EntityBuilder, World};
pub use state::WorldState;
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Scene, Slot, Transform};
use talweg_shader::{Component, ComponentOrigin};

use crate::components::{Followed, Origin, Place};

/// Spawned entities have ids from here on. Those of the scene have their index in it.
pub const FIRST_SPAWNED_ID: u32 = 1 << 20;
pub const MAX_SPAWNED: usize = 1_000_000;

/// What a scene's systems work on.
#[derive(Default, PartialEq)]
pub struct Schema {
    pub declared: Vec<Component>,
    /// The built-in components that some system may change.
    pub written: Vec<Component>,
}

/// Who is who in a world that has systems. Its methods take the world that it was made for.
pub struct Sandbox {
    scene: Arc<Scene>,
    schema: Arc<Schema>,
    /// Each entity of the scene, in order, and the same in the world.
    of_scene: Vec<[Entity; 2]>,
    next_id: u32,
    spawned_count: usize,
}

/// The entities that have some components: the indices of their archetypes, in the world as it is.
pub struct Matches {
    archetypes: Vec<usize>,
    pub count: usize,
}

impl Sandbox {
    /// Gives the entities of `world`, which has been spawned from `scene`, their identities and users' components.
    pub(crate) fn new(scene: &Arc<Scene>, schema: &Arc<Schema>, of_scene: Vec<[Entity; 2]>, world: &mut World) -> Self {
        let sandbox = Self {
            scene: Arc::clone(scene),
            schema: Arc::clone(schema),
            of_scene,
            next_id: FIRST_SPAWNED_ID,
            spawned_count: 0,
        };
        let mut builder = EntityBuilder::new();
        for (id, &[original, entity]) in
            (0..).zip(&sandbox.of_scene).filter(|(_, [original, _])| scene.is_enabled(*original))
        {
            sandbox.add_declared(original, &mut builder);
            builder.add(Identity { entity, id, source: id, kinds: scene.kinds(original) }).add(Id(id)).add(Followed);
            _ = world.insert(entity, builder.build());
        }
        sandbox
    }

    fn access<'a>(&self, component: &'a Component) -> Option<Access<'a>> {
        Access::new(component, &self.schema.declared)
    }

    fn add_declared(&self, original: Entity, builder: &mut EntityBuilder) {
        for component in &self.schema.declared {
            if let Some(words) = starting_words(&self.scene, original, component)
                && let Some(Access::Declared(storage, _)) = self.access(component)
            {
                (storage.add)(builder, &words);
            }
        }
    }

    pub fn spawned_count(&self) -> usize {
        self.spawned_count
    }

    /// The name of an entity of the scene, or else what it is called in a message.
    pub fn title_of(&self, id: u32) -> String {
        match self.of_scene.get(id as usize) {
            Some(&[original, _]) => format!("`{}`", self.scene.name(original)),
            None => format!("the spawned entity {id}"),
        }
    }

    /// Adds a copy of the scene's entity of this index. `place` has the words of a `Place`.
    pub fn spawn(&mut self, world: &mut World, source: usize, place: &[u32]) {
        self.spawn_as(world, self.next_id, source, transform_of(place));
        // Ids run out only after billions, and must then stay clear of the scene's.
        self.next_id = self.next_id.wrapping_add(1).max(FIRST_SPAWNED_ID);
    }

    fn spawn_as(&mut self, world: &mut World, id: u32, source: usize, transform: Transform) -> Entity {
        let [original, _] = self.of_scene[source];
        let entity = world.reserve_entity();
        let mut builder = EntityBuilder::new();
        self.scene.copy_components(original, &mut builder);
        self.add_declared(original, &mut builder);
        builder.add(Identity { entity, id, source: source as u32, kinds: self.scene.kinds(original) }).add(Id(id));
        builder.add(Place { transform, float_height_meters: None }).add(Origin(transform.xz_meters));
        _ = world.insert(entity, builder.build());
        self.spawned_count += 1;
        entity
    }

    /// An entity of the scene keeps its place, for its children's sake.
    fn despawn(&mut self, world: &mut World, Identity { entity, id, kinds, .. }: Identity) {
        if id >= FIRST_SPAWNED_ID {
            self.spawned_count -= usize::from(world.despawn(entity).is_ok());
            return;
        }
        _ = world.remove_one::<Identity>(entity);
        for kind in kinds.iter().filter(|kind| kind.is_placed() || kind.is_open_to_systems()) {
            (kind.remove)(world, entity);
        }
        for component in &self.schema.declared {
            if let Some(Access::Declared(storage, _)) = self.access(component) {
                (storage.remove)(world, entity);
            }
        }
    }

    /// Whether the scene's entity of this index is enabled, and has not despawned.
    pub fn exists(&self, world: &World, source: usize) -> bool {
        world.satisfies::<&Identity>(self.of_scene[source][1])
    }

    /// A component of the scene's entity of this index, as it is now or else as the scene has it.
    pub fn look_up(&self, world: &World, source: usize, component: &Component) -> Vec<u32> {
        let [original, entity] = self.of_scene[source];
        let running = self.access(component).and_then(|access| access.get(world, entity));
        running
            .or_else(|| starting_words(&self.scene, original, component))
            .unwrap_or_else(|| component.encode(|_| None))
    }

    pub fn matches(&self, world: &World, components: &[&Component]) -> Matches {
        let has_all = |archetype: &Archetype| {
            let Some(kinds) = archetype.get::<&Identity>().and_then(|column| Some(column.first()?.kinds)) else {
                return false;
            };
            components
                .iter()
                .all(|component| self.access(component).is_some_and(|access| access.is_in(archetype, kinds)))
        };
        let found: Vec<_> = world.archetypes().enumerate().filter(|(_, archetype)| has_all(archetype)).collect();
        Matches {
            count: found.iter().map(|(_, archetype)| archetype.len() as usize).sum(),
            archetypes: found.iter().map(|(index, _)| *index).collect(),
        }
    }

    /// Fills `planes` with a plane for each of a component's words, each with a word for each match.
    pub fn read(&self, world: &World, matches: &Matches, component: &Component, planes: &mut [u32]) {
        let Some(access) = self.access(component) else { return };
        for (archetype, rows) in matches.in_world(world) {
            let Some(identities) = archetype.get::<&Identity>() else { continue };
            let mut parts: Vec<_> = planes.chunks_mut(matches.count).map(|plane| &mut plane[rows.clone()]).collect();
            access.read_planes(world, archetype, &identities, &mut parts);
        }
    }

    /// Undoes `read`.
    pub fn write(&self, world: &mut World, matches: &Matches, component: &Component, planes: &[u32]) {
        let Some(access) = self.access(component) else { return };
        if let Access::BuiltIn(..) = access {
            for (row, identity) in matches.identities(world).into_iter().enumerate() {
                let words: Vec<_> = planes[row..].iter().step_by(matches.count).copied().collect();
                access.set(world, identity.entity, &words);
            }
            return;
        }
        for (archetype, rows) in matches.in_world(world) {
            let parts: Vec<_> = planes.chunks(matches.count).map(|plane| &plane[rows.clone()]).collect();
            access.write_planes(archetype, &parts);
        }
    }

    /// Despawns each match whose word in `flags` is not 0.
    pub fn despawn_flagged(&mut self, world: &mut World, matches: &Matches, flags: &[u32]) {
        for (identity, _) in matches.identities(world).into_iter().zip(flags).filter(|(_, flag)| **flag != 0) {
            self.despawn(world, identity);
        }
    }
}

impl Matches {
    /// Each archetype, with its rows among all the matches.
    fn in_world<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (&'a Archetype, std::ops::Range<usize>)> {
        let archetypes = world.archetypes().enumerate().filter(|(index, _)| self.archetypes.contains(index));
        archetypes.scan(0, |end, (_, archetype)| {
            *end += archetype.len() as usize;
            Some((archetype, *end - archetype.len() as usize..*end))
        })
    }

    fn identities(&self, world: &World) -> Vec<Identity> {
        self.in_world(world)
            .filter_map(|(archetype, _)| Some(archetype.get::<&Identity>()?.to_vec()))
            .flatten()
            .collect()
    }

    pub fn read_ids(&self, world: &World, ids: &mut [u32]) {
        for (archetype, rows) in self.in_world(world) {
            let Some(column) = archetype.get::<&Id>() else { continue };
            for (to, from) in ids[rows].iter_mut().zip(column.iter()) {
                *to = from.0;
            }
        }
    }
}

/// A component of an entity as the scene has it, if the entity has one.
fn starting_words(scene: &Scene, entity: Entity, component: &Component) -> Option<Vec<u32>> {
    match component.origin {
        ComponentOrigin::Place => {
            let hierarchy = scene.hierarchy();
            hierarchy.has_place(entity).then(|| access::place_words(hierarchy.start_transform(entity)).into())
        }
        ComponentOrigin::BuiltIn(kind) => Access::BuiltIn(kind, component).get(scene.world(), entity),
        ComponentOrigin::Declared => {
            scene.value(entity, &Slot::Component(component.name.clone()))?;
            Some(
                component
                    .encode(|member| scene.value(entity, &Slot::Member(component.name.clone(), member.to_owned()))),
            )
        }
    }
}

/// Whether the renderer takes a kind of component from the world as a whole, and not as something at a place.
fn is_scenery(kind: &ComponentKind) -> bool {
    !kind.is_placed()
}
