//! The document: a hecs world whose entities have unique names and an order.

use std::collections::{BTreeMap, HashMap};

use hecs::{Entity, EntityBuilder, World};

use crate::components::{self, Layer, Mask, Sea, Spline, Terrain};
use crate::schema::{ComponentKind, Described, FieldType, Shape};
use crate::{Slot, Value, suggestion};

/// How files, the command line and other entities refer to an entity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub String);

/// Marks an entity that systems pass over.
#[derive(Clone, Copy, Debug)]
pub struct Disabled;

/// The entity's WGSL file, relative to the scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShaderFile(pub String);

/// Tuned shader parameters. They are kept whether or not the shader declares them at the moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameters(pub BTreeMap<String, Value>);

/// Which function of the shader contract a file provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Elevation,
    Colour,
    Water,
    Mask,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Elevation, Self::Colour, Self::Water, Self::Mask];

    pub fn of(kind: &ComponentKind) -> Option<Self> {
        let kinds = [Layer::KIND, Terrain::KIND, Sea::KIND, Mask::KIND];
        kinds.iter().position(|other| other.name == kind.name).map(|index| Self::ALL[index])
    }
}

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

    /// `wish`, or if that is taken, the same with a number.
    pub fn free_name(&self, wish: &str) -> String {
        let stem = wish.rsplit_once('_').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(wish, |(stem, _)| stem);
        let mut names = [wish.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        names.find(|name| !self.has_entity(name)).unwrap_or_default()
    }

    pub fn index_of(&self, entity: Entity) -> usize {
        self.order.iter().position(|&other| other == entity).unwrap_or(self.order.len())
    }

    /// Where a new entity belongs in the order: new land before erosion, erosion and roads last in the stack, and
    /// anything else after its like.
    pub fn place_for(&self, kind: &ComponentKind) -> usize {
        let after_last = |test: &dyn Fn(&ComponentKind) -> bool| {
            self.order.iter().rposition(|&entity| test(self.kind(entity))).map(|index| index + 1)
        };
        let first_erosion = self.entities().position(|entity| self.kind(entity).erodes());
        match kind.is_in_stack() {
            true => first_erosion
                .filter(|_| !kind.erodes() && kind != Spline::KIND)
                .or(after_last(&ComponentKind::is_in_stack))
                .unwrap_or(1),
            false => after_last(&|other| other == kind).unwrap_or(self.order.len()),
        }
    }

    pub fn has_entity(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn name(&self, entity: Entity) -> String {
        self.get::<Name>(entity).map(|name| name.0).unwrap_or_default()
    }

    pub fn kind(&self, entity: Entity) -> &'static ComponentKind {
        let kind = components::ALL.iter().find(|kind| (kind.is_on)(&self.world, entity));
        kind.expect("`spawn` gives every entity a described component")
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

    /// The enabled `T`s, in no stated order. It costs nothing for entities of other kinds.
    pub fn all<T: Described>(&self) -> Vec<T> {
        self.world.query::<&T>().without::<&Disabled>().iter().cloned().collect()
    }

    /// A field's value, for an entity of any kind that has a field of this name and type.
    pub fn field<T: FieldType>(&self, entity: Entity, name: &str) -> Option<T> {
        let field =
            self.kind(entity).fields.iter().find(|field| field.name == name && (field.shape)() == T::shape())?;
        T::from_value(&(field.get)(&self.world, entity)?).ok()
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
    pub(crate) fn spawn(&mut self, name: &str, kind: &ComponentKind) -> Result<Entity, String> {
        self.check_new_name(name)?;
        let mut builder = EntityBuilder::new();
        (kind.add_default)(builder.add(Name(name.to_owned())).add(Parameters::default()));
        let entity = self.world.spawn(builder.build());
        self.order.push(entity);
        self.by_name.insert(name.to_owned(), entity);
        Ok(entity)
    }

    pub(crate) fn add_implied(&mut self) {
        for kind in components::IMPLIED {
            if !self.entities().any(|entity| (kind.is_on)(&self.world, entity)) {
                let mut names = (1..).map(|n| if n == 1 { kind.name.to_owned() } else { format!("{} {n}", kind.name) });
                names.find(|name| self.spawn(name, kind).is_ok());
            }
        }
    }

    /// The second enabled entity of a kind that a scene has only one of, and what to say about it.
    pub fn duplicate_singleton(&self) -> Option<(Entity, String)> {
        components::ALL.iter().filter(|kind| kind.is_single).find_map(|kind| {
            let mut enabled = self.enabled_entities().filter(|&entity| (kind.is_on)(&self.world, entity));
            let (first, second) = (enabled.next()?, enabled.next()?);
            Some((second, format!("`{}` is already this scene's `{}`; disable one", self.name(first), kind.name)))
        })
    }

    /// The masks that an entity's own fields name, by field.
    pub fn mask_fields(&self, entity: Entity) -> Vec<(&'static str, String)> {
        let fields = self.kind(entity).fields.iter().filter(|field| (field.shape)() == Shape::Mask);
        fields
            .filter_map(|field| {
                Some((field.name, self.value(entity, &Slot::field(field.name))?.text().ok()?.to_owned()))
            })
            .collect()
    }

    /// Every slot of an entity that can hold a value at the moment.
    pub fn slots(&self, entity: Entity) -> Vec<Slot> {
        let fields = self.kind(entity).fields.iter().map(|field| Slot::Field(field.name.to_owned()));
        let parameters = self.get::<Parameters>(entity).unwrap_or_default().0.into_keys().map(Slot::Parameter);
        [Slot::Enabled].into_iter().chain(fields).chain([Slot::Shader]).chain(parameters).collect()
    }
}

impl Clone for Scene {
    fn clone(&self) -> Self {
        let (mut copy, mut builder) = (Self::default(), EntityBuilder::new());
        for entity in self.entities() {
            let name = self.name(entity);
            builder.add(Name(name.clone())).add(self.get::<Parameters>(entity).unwrap_or_default());
            self.get::<Disabled>(entity).into_iter().for_each(|mark| _ = builder.add(mark));
            self.get::<ShaderFile>(entity).into_iter().for_each(|file| _ = builder.add(file));
            (self.kind(entity).add_copy)(&self.world, entity, &mut builder);
            let twin = copy.world.spawn(builder.build());
            copy.order.push(twin);
            copy.by_name.insert(name, twin);
        }
        copy
    }
}
