//! All that systems have changed in a world, at one moment. It outlives changes to the scene and to the code.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use hecs::{Entity, World};
use talweg_scene::{Name, Scene, Slot, Transform, Value};
use talweg_shader::{Component, ComponentOrigin};

use super::access::{Access, Identity};
use super::{FIRST_SPAWNED_ID, Sandbox, is_scenery, starting_words};

/// One component of every entity that has it.
struct Table {
    component: Component,
    ids: Vec<u32>,
    planes: Vec<u32>,
}

impl Table {
    fn words(&self, row: usize) -> Vec<u32> {
        self.planes[row..].iter().step_by(self.ids.len()).copied().collect()
    }
}

pub struct WorldState {
    scene: Arc<Scene>,
    /// The id of each entity, and the index of its source in the scene.
    entities: Vec<[u32; 2]>,
    tables: Vec<Table>,
    next_id: u32,
    /// Made on first use, since only the panels ask, and they ask at every frame.
    census: OnceLock<Census>,
}

struct Census {
    copies: Vec<(String, Vec<u32>)>,
    /// The ids of the scene's own entities that have not despawned.
    remaining: HashSet<u32>,
}

impl Sandbox {
    pub(crate) fn state(&self, world: &World) -> WorldState {
        let table = |component: &Component| {
            let matches = self.matches(world, &[component]);
            let mut ids = vec![0; matches.count];
            let mut planes = vec![0; matches.count * component.word_count()];
            matches.read_ids(world, &mut ids);
            self.read(world, &matches, component, &mut planes);
            Table { component: component.clone(), ids, planes }
        };
        // Places come last, since setting a built-in component's `position` moves its entity.
        let place = Component::place();
        let components = self.schema.declared.iter().chain(&self.schema.written).chain([&place]);
        WorldState {
            scene: Arc::clone(&self.scene),
            entities: world.query::<&Identity>().iter().map(|identity| [identity.id, identity.source]).collect(),
            tables: components.map(table).collect(),
            next_id: self.next_id,
            census: OnceLock::new(),
        }
    }

    /// Brings a world that has just been spawned to `saved`. Entities are matched by name and members by name and type.
    /// What has been edited in the scene since takes its new value.
    pub(crate) fn restore(&mut self, world: &mut World, saved: &WorldState) {
        let old_entities: Vec<_> = saved.scene.entities().collect();
        let origins = self.scene.origins_in(&saved.scene);
        let successors: HashMap<_, _> = self
            .of_scene
            .iter()
            .enumerate()
            .filter_map(|(index, [original, _])| Some((*origins.get(original)?, index)))
            .collect();
        let mut found = HashMap::new();
        for &[id, old_source] in &saved.entities {
            let Some(&source) = successors.get(&old_entities[old_source as usize]) else { continue };
            let entity = if id >= FIRST_SPAWNED_ID {
                self.spawn_as(world, id, source, Transform::default())
            } else {
                self.of_scene[source][1]
            };
            found.insert(id, (entity, [old_entities[old_source as usize], self.of_scene[source][0]]));
        }
        self.next_id = saved.next_id;
        for table in &saved.tables {
            self.restore_table(world, table, &saved.scene, &found);
        }
        for (_, old) in
            (0..).zip(&old_entities).filter(|(id, old)| saved.scene.is_enabled(**old) && !found.contains_key(id))
        {
            let identity = successors
                .get(old)
                .and_then(|&source| world.get::<&Identity>(self.of_scene[source][1]).ok().as_deref().copied());
            if let Some(identity) = identity {
                self.despawn(world, identity);
            }
        }
    }

    /// `found` has, for each id, the entity in the world, and its source in the old scene and in the new.
    fn restore_table(
        &self,
        world: &mut World,
        table: &Table,
        old_scene: &Scene,
        found: &HashMap<u32, (Entity, [Entity; 2])>,
    ) {
        let old = &table.component;
        let is_namesake = |new: &&Component| (&new.name, new.origin) == (&old.name, old.origin);
        let Some(new) =
            self.schema.declared.iter().find(is_namesake).or((old.origin != ComponentOrigin::Declared).then_some(old))
        else {
            return;
        };
        let Some(access) = self.access(new) else { return };
        let shared: Vec<_> = new
            .spans()
            .filter_map(|(member, span)| {
                let (_, old_span) =
                    old.spans().find(|(other, _)| other.name == member.name && other.has_type_of(member))?;
                Some((Slot::Member(new.name.clone(), member.name.clone()), span, old_span))
            })
            .collect();
        let mut starts = HashMap::new();
        for (row, id) in table.ids.iter().enumerate() {
            let Some(&(entity, [old_source, source])) = found.get(id) else { continue };
            let running = table.words(row);
            if new.origin == ComponentOrigin::Place && *id >= FIRST_SPAWNED_ID {
                access.set(world, entity, &running);
                continue;
            }
            let start =
                || Some([starting_words(old_scene, old_source, old)?, starting_words(&self.scene, source, new)?]);
            let Some([old_start, new_start]) = starts.entry(source).or_insert_with(start) else { continue };
            let mut words = new_start.clone();
            for (slot, span, old_span) in &shared {
                let is_untouched = running[old_span.clone()] == old_start[old_span.clone()];
                // A new `@default` is no edit of the scene, and leaves alone what systems have changed.
                let is_edited = new_start[span.clone()] != old_start[old_span.clone()]
                    && (new.origin != ComponentOrigin::Declared
                        || old_scene.value(old_source, slot) != self.scene.value(source, slot));
                if !is_untouched && !is_edited {
                    words[span.clone()].copy_from_slice(&running[old_span.clone()]);
                }
            }
            access.set(world, entity, &words);
        }
    }
}

impl WorldState {
    pub fn size_bytes(&self) -> usize {
        size_of_val(&*self.entities)
            + self.tables.iter().map(|table| size_of_val(&*table.ids) + size_of_val(&*table.planes)).sum::<usize>()
    }

    /// The id of each spawned entity, and the index of its original.
    pub fn spawned(&self) -> impl Iterator<Item = [u32; 2]> {
        self.entities.iter().copied().filter(|&[id, _]| id >= FIRST_SPAWNED_ID)
    }

    fn census(&self) -> &Census {
        self.census.get_or_init(|| {
            let mut spawned: Vec<_> = self.spawned().collect();
            spawned.sort_by_key(|&[id, source]| [source, id]);
            let mut copies = Vec::new();
            for of_source in spawned.chunk_by(|a, b| a[1] == b[1]) {
                let numbers = of_source.iter().map(|[id, _]| id - FIRST_SPAWNED_ID).collect();
                copies.push((self.name_of_source(of_source[0][1]), numbers));
            }
            let remaining = self.entities.iter().map(|&[id, _]| id).filter(|&id| id < FIRST_SPAWNED_ID).collect();
            Census { copies, remaining }
        })
    }

    /// The name of each entity that has been spawned, with the numbers of its copies in order.
    pub fn copies(&self) -> &[(String, Vec<u32>)] {
        &self.census().copies
    }

    pub fn name_of_source(&self, source: u32) -> String {
        self.scene.entities().nth(source as usize).map(|entity| self.scene.name(entity)).unwrap_or_default()
    }

    pub fn id_of(&self, name: &str) -> Option<u32> {
        Some(self.scene.index_of(self.scene.named(name)?) as u32)
    }

    pub fn has_despawned(&self, name: &str) -> bool {
        let enabled = self.scene.named(name).filter(|&entity| self.scene.is_enabled(entity));
        enabled.is_some_and(|entity| !self.census().remaining.contains(&(self.scene.index_of(entity) as u32)))
    }

    /// An entity's members as they are now, each as `Component.member`.
    pub fn values(&self, id: u32) -> Vec<(String, Value)> {
        let mut values = Vec::new();
        for table in &self.tables {
            let Some(row) = table.ids.iter().position(|&other| other == id) else { continue };
            let words = table.words(row);
            let Component { name, .. } = &table.component;
            values.extend(
                table
                    .component
                    .spans()
                    .map(|(member, span)| (format!("{name}.{}", member.name), member.decode(&words[span]))),
            );
        }
        values
    }

    /// For each declared component, how many entities have it, and the sum of each of its numbers.
    pub fn totals(&self) -> Vec<(String, f64)> {
        let mut totals = Vec::new();
        for Table { component, ids, planes } in
            self.tables.iter().filter(|table| table.component.origin == ComponentOrigin::Declared)
        {
            totals.push((format!("{}.count", component.name), ids.len() as f64));
            // The order of the rows depends on the world's history, and a sum of floats on its order.
            let mut rows: Vec<_> = (0..ids.len()).collect();
            rows.sort_by_key(|&row| ids[row]);
            for (word, (member, path)) in component.words().enumerate() {
                let sum = rows.iter().fold(0.0, |sum, row| sum + member.number_of(planes[word * ids.len() + row]));
                totals.push((format!("{}.{path}", component.name), sum));
            }
        }
        totals
    }

    /// Gives the sun, the fog and the like of another world their values in this one.
    pub fn copy_scenery_to(&self, world: &mut World) {
        for table in &self.tables {
            let ComponentOrigin::BuiltIn(kind) = table.component.origin else { continue };
            for (row, &id) in table.ids.iter().enumerate().filter(|&(_, &id)| is_scenery(kind) && id < FIRST_SPAWNED_ID)
            {
                let name = self.name_of_source(id);
                let named = world
                    .query_mut::<(Entity, &Name)>()
                    .into_iter()
                    .find(|(_, other)| other.0 == name)
                    .map(|(entity, _)| entity);
                if let Some(entity) = named {
                    Access::BuiltIn(kind, &table.component).set(world, entity, &table.words(row));
                }
            }
        }
    }
}
