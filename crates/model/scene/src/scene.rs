//! The document: a hecs world whose entities have unique names and an order.

use std::collections::{BTreeMap, HashMap};

use hecs::{Entity, EntityBuilder, World};
use talweg_core::suggestion;

use crate::components::Spline;
use crate::schema::{ComponentKind, Described, FieldType, Kinds};
use crate::{Waypoints, components, property};

/// How files, the command line and other entities refer to an entity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub String);

/// Marks an entity that systems skip.
#[derive(Clone, Copy, Debug)]
pub struct Disabled;

/// The entity's WGSL file, relative to the scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShaderFile(pub String);

/// The name of an entity's parent, which the entity's position is relative to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parent(pub String);

/// Tuned shader parameters. They are kept whether or not the shader declares them at the moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameters(pub BTreeMap<String, crate::Value>);

/// Redirects the `@map` hints of an entity's shader: from the name in a hint, to the field that is read instead.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapBindings(pub BTreeMap<String, String>);

/// The default has no entities, not even the implied ones.
#[derive(Default)]
pub struct Scene {
    pub(crate) world: World,
    /// File order, which is also the order of the stack.
    pub(crate) order: Vec<Entity>,
    pub(crate) by_name: HashMap<String, Entity>,
}

impl Scene {
    /// A scene with nothing but the entities that every scene has.
    pub fn empty() -> Self {
        let mut scene = Self::default();
        scene.add_implied();
        scene
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.order.iter().copied()
    }

    pub fn enabled_entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.entities().filter(|&entity| self.is_enabled(entity))
    }

    pub fn find(&self, name: &str) -> Result<Entity, String> {
        self.named(name).ok_or_else(|| {
            format!("no entity is named `{name}`{}", suggestion(name, self.entities().map(|entity| self.name(entity))))
        })
    }

    pub fn named(&self, name: &str) -> Option<Entity> {
        self.by_name.get(name).copied()
    }

    /// An unused entity name: `wish`, with a number at the end if `wish` is taken.
    pub fn free_name(&self, wish: &str) -> String {
        let stem = wish.rsplit_once('_').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(wish, |(stem, _)| stem);
        let mut names = [wish.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        names.find(|name| !self.has_entity(name)).unwrap_or_default()
    }

    pub fn index_of(&self, entity: Entity) -> usize {
        self.order.iter().position(|&other| other == entity).unwrap_or(self.order.len())
    }

    /// Where a new entity belongs in the order: new land before erosion, erosion and roads before snow, sand and
    /// plants, and anything else after the last entity of its kind.
    pub fn place_for(&self, kind: &ComponentKind) -> usize {
        let after_last = |test: &dyn Fn(&ComponentKind) -> bool| {
            self.order.iter().rposition(|&entity| self.kinds(entity).iter().any(test)).map(|index| index + 1)
        };
        if !kind.is_in_stack() {
            return after_last(&|other| other == kind).unwrap_or(self.order.len());
        }
        if kind.is_built_last() {
            return after_last(&ComponentKind::is_in_stack).unwrap_or(1);
        }
        let first_erosion = self.entities().position(|entity| self.kinds(entity).iter().any(ComponentKind::simulates));
        if !kind.simulates()
            && kind != Spline::KIND
            && let Some(index) = first_erosion
        {
            return index;
        }
        let first_of_nature = self.entities().position(|entity| self.shaders().natural_process(entity).is_some());
        if ((kind.erodes() && !kind.is_natural_process()) || kind == Spline::KIND)
            && let Some(index) = first_of_nature
        {
            return index;
        }
        after_last(&ComponentKind::is_in_stack).unwrap_or(1)
    }

    pub fn has_entity(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn name(&self, entity: Entity) -> String {
        self.get::<Name>(entity).map(|name| name.0).unwrap_or_default()
    }

    pub fn kinds(&self, entity: Entity) -> Kinds {
        self.get(entity).unwrap_or_default()
    }

    /// Whether an enabled entity has a component that passes `test`.
    pub fn any_enabled(&self, test: impl Fn(&ComponentKind) -> bool) -> bool {
        self.world.query::<&Kinds>().without::<&Disabled>().iter().any(|kinds| kinds.iter().any(&test))
    }

    /// Whether water runs over the land. A scene's `simulation` decides that; without one, any spring or the like does.
    pub fn has_running_water(&self) -> bool {
        let has_control =
            self.world.query::<&Kinds>().iter().any(|kinds| kinds.iter().any(ComponentKind::controls_water));
        self.any_enabled(if has_control { ComponentKind::controls_water } else { ComponentKind::runs_water })
    }

    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.get::<Disabled>(entity).is_none()
    }

    pub fn get<T: hecs::Component + Clone>(&self, entity: Entity) -> Option<T> {
        self.world.get::<&T>(entity).ok().map(|component| T::clone(&component))
    }

    /// The enabled entities that have a `T`, in order.
    pub fn each<T: Described>(&self) -> impl Iterator<Item = (Entity, T)> + '_ {
        self.enabled_entities().filter_map(|entity| Some((entity, self.get(entity)?)))
    }

    /// The enabled `T`s, in no stated order. Entities of other kinds are never visited.
    pub fn all<T: Described>(&self) -> Vec<T> {
        self.world.query::<&T>().without::<&Disabled>().iter().cloned().collect()
    }

    /// A field's value, for an entity of any kind that has a field of this name and type.
    pub fn field<T: FieldType>(&self, entity: Entity, name: &str) -> Option<T> {
        let (_, field) = self.kinds(entity).field(name).ok().filter(|(_, field)| (field.shape)() == T::shape())?;
        T::from_value(&(field.get)(&self.world, entity)?).ok()
    }

    /// An entity's `points`, be they `Points` or `Waypoints`.
    pub fn points(&self, entity: Entity) -> Option<Waypoints> {
        let (_, field) = self.kinds(entity).field("points").ok()?;
        Waypoints::from_value(&(field.get)(&self.world, entity)?).ok()
    }

    /// The enabled `T`, for a kind of which a scene has at most one.
    pub fn single<T: Described>(&self) -> Option<T> {
        self.world.query::<&T>().without::<&Disabled>().iter().next().cloned()
    }

    pub(crate) fn check_new_name(&self, name: &str) -> Result<(), String> {
        match name {
            "" => Err("an entity's name cannot be empty".to_owned()),
            _ if self.has_entity(name) => Err(format!("another entity is already named `{name}`")),
            _ => Ok(()),
        }
    }

    /// Adds an entity with its kind's defaults.
    pub fn spawn(&mut self, name: &str, kind: &ComponentKind) -> Result<Entity, String> {
        self.check_new_name(name)?;
        let entity = self.world.spawn((Name(name.to_owned()), Parameters::default(), Kinds::of(kind)));
        (kind.insert_default)(&mut self.world, entity);
        self.order.push(entity);
        self.by_name.insert(name.to_owned(), entity);
        Ok(entity)
    }

    /// Gives an entity one more component, with its defaults but for the position that the entity has already.
    pub fn attach(&mut self, entity: Entity, kind: &'static ComponentKind) -> Result<(), String> {
        let kinds = self.kinds(entity);
        Self::check_combination(kinds, kind)?;
        (kind.insert_default)(&mut self.world, entity);
        _ = self.world.insert_one(entity, kinds.with(kind));
        if let Some(placed) = kinds.iter().find(|other| other.is_placed() && kind.is_placed())
            && let Some(position) = (placed.field("position")?.get)(&self.world, entity)
        {
            (kind.field("position")?.set)(&mut self.world, entity, &position)?;
        }
        Ok(())
    }

    /// Whether an entity that has `kinds` can take `kind` as well.
    pub fn check_combination(kinds: Kinds, kind: &ComponentKind) -> Result<(), String> {
        for existing in kinds.iter() {
            let limit = if existing == kind {
                "one of each component"
            } else if existing.is_in_stack() && kind.is_in_stack() {
                "one place in the stack"
            } else if existing.gives_field() && kind.gives_field() {
                "one field"
            } else if property!(existing, Shader).is_some() && property!(kind, Shader).is_some() {
                "one shader"
            } else {
                continue;
            };
            return Err(format!(
                "this entity is a `{}`, and has {limit}; give the `{}` its own",
                existing.name, kind.name
            ));
        }
        Ok(())
    }

    pub(crate) fn has_any(&self, kind: &ComponentKind) -> bool {
        let wanted = Kinds::of(kind);
        self.world.query::<&Kinds>().iter().any(|kinds| kinds.overlaps(wanted))
    }

    pub fn add_implied(&mut self) {
        for kind in components::IMPLIED {
            if !self.has_any(kind) {
                let mut names = (1..).map(|n| if n == 1 { kind.name.to_owned() } else { format!("{} {n}", kind.name) });
                names.find(|name| self.spawn(name, kind).is_ok());
            }
        }
    }

    /// The second enabled entity of a kind that a scene has only one of, and what to say about it.
    pub(crate) fn duplicate_singleton(&self) -> Option<(Entity, String)> {
        let mut firsts = HashMap::new();
        for entity in self.enabled_entities() {
            for kind in self.kinds(entity).iter().filter(|kind| kind.is_single()) {
                if let Some(first) = firsts.insert(kind.name, entity) {
                    let message =
                        format!("`{}` is already this scene's `{}`; disable one", self.name(first), kind.name);
                    return Some((entity, message));
                }
            }
        }
        None
    }

    /// Adds copies of an entity's described components, for another world.
    pub fn copy_components(&self, entity: Entity, builder: &mut EntityBuilder) {
        for kind in self.kinds(entity).iter() {
            (kind.add_copy)(&self.world, entity, builder);
        }
        if self.shaders().has_own(entity, crate::Role::MODEL) {
            builder.add(crate::ModelShader(self.name(entity)));
        }
    }
}

impl Clone for Scene {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        let mut builder = EntityBuilder::new();
        for entity in self.entities() {
            let name = self.name(entity);
            builder.add(Name(name.clone())).add(self.get::<Parameters>(entity).unwrap_or_default());
            if let Some(mark) = self.get::<Disabled>(entity) {
                builder.add(mark);
            }
            if let Some(file) = self.get::<ShaderFile>(entity) {
                builder.add(file);
            }
            if let Some(parent) = self.get::<Parent>(entity) {
                builder.add(parent);
            }
            if let Some(bindings) = self.get::<MapBindings>(entity) {
                builder.add(bindings);
            }
            if let Some(components) = self.get::<crate::UserComponents>(entity) {
                builder.add(components);
            }
            self.copy_components(entity, builder.add(self.kinds(entity)));
            let copied_entity = copy.world.spawn(builder.build());
            copy.order.push(copied_entity);
            copy.by_name.insert(name, copied_entity);
        }
        copy
    }
}
