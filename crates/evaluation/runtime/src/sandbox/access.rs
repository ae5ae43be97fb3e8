//! Reading and writing any component that a system can take, as words.

use glam::Vec2;
use hecs::{Archetype, Entity, World};
use talweg_scene::schema::{ComponentKind, Kinds};
use talweg_scene::{Transform, Value};
use talweg_shader::{Component, ComponentOrigin};

use super::storage::Storage;
use crate::components::Place;

/// An entity that systems can match.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    pub entity: Entity,
    pub id: u32,
    /// The index in the scene of the entity itself or, for a spawned one, of its original.
    pub source: u32,
    pub kinds: Kinds,
}

/// The id of an `Identity` again. Every system reads it, and a column of its own is quick to copy.
pub(super) struct Id(pub u32);

#[derive(Clone, Copy)]
pub(super) enum Access<'a> {
    Place,
    BuiltIn(&'static ComponentKind, &'a Component),
    Declared(Storage, usize),
}

pub(super) fn place_words(transform: Transform) -> [u32; 3] {
    [transform.xz_meters.x, transform.xz_meters.y, transform.heading_radians].map(f32::to_bits)
}

pub(super) fn transform_of(words: &[u32]) -> Transform {
    let [x, z, heading_radians] = [0, 1, 2].map(|at| f32::from_bits(words[at]));
    Transform { xz_meters: Vec2::new(x, z), heading_radians }
}

impl<'a> Access<'a> {
    /// `None` for a component that is not among the `declared`.
    pub fn new(component: &'a Component, declared: &[Component]) -> Option<Self> {
        Some(match component.origin {
            ComponentOrigin::Place => Self::Place,
            ComponentOrigin::BuiltIn(kind) => Self::BuiltIn(kind, component),
            ComponentOrigin::Declared => {
                let slot = declared.iter().position(|other| other == component)?;
                Self::Declared(Storage::of_slot(slot, component.word_count()), component.word_count())
            }
        })
    }

    /// Whether an archetype has the component. `kinds` are those of its entities.
    pub fn is_in(self, archetype: &Archetype, kinds: Kinds) -> bool {
        match self {
            Self::Place => archetype.has::<Place>(),
            Self::BuiltIn(kind, _) => kinds.has(kind),
            Self::Declared(storage, _) => (storage.is_in)(archetype),
        }
    }

    pub fn get(self, world: &World, entity: Entity) -> Option<Vec<u32>> {
        match self {
            Self::Place => Some(place_words(world.get::<&Place>(entity).ok()?.transform).into()),
            Self::BuiltIn(kind, component) => {
                (kind.fields[0].get)(world, entity)?;
                Some(component.encode(|name| (kind.field(name).ok()?.get)(world, entity)))
            }
            Self::Declared(storage, count) => Some((storage.get)(world, entity)?[..count].to_vec()),
        }
    }

    /// A built-in component's numbers are held within their ranges.
    pub fn set(self, world: &mut World, entity: Entity, words: &[u32]) {
        match self {
            Self::Place => {
                if let Ok(mut place) = world.get::<&mut Place>(entity) {
                    place.transform = transform_of(words);
                }
            }
            Self::Declared(storage, _) => (storage.set)(world, entity, words),
            Self::BuiltIn(kind, component) => {
                let Some(before) = self.get(world, entity) else { return };
                for (member, span) in component.spans().filter(|(_, span)| before[span.clone()] != words[span.clone()])
                {
                    let Ok(field) = kind.field(&member.name) else { continue };
                    let mut value = member.decode(&words[span]);
                    if let (Some((low, high)), Ok(numbers)) = (field.range, value.numbers(member.word_count())) {
                        value =
                            Value::from_numbers(numbers.into_iter().map(|number| number.clamp(low, high)).collect());
                    }
                    _ = (field.set)(world, entity, &value);
                    if let (true, Value::Vector(xz)) = (kind.is_shared_position(field), &value)
                        && let Ok(mut place) = world.get::<&mut Place>(entity)
                    {
                        place.transform.xz_meters = Vec2::new(xz[0] as f32, xz[1] as f32);
                    }
                }
            }
        }
    }

    /// Fills a plane for each word, from the entities of an archetype.
    pub fn read_planes(self, world: &World, archetype: &Archetype, identities: &[Identity], planes: &mut [&mut [u32]]) {
        match (self, planes) {
            (Self::Place, [xs, zs, headings]) => {
                let Some(places) = archetype.get::<&Place>() else { return };
                for (((x, z), heading), place) in xs.iter_mut().zip(&mut **zs).zip(&mut **headings).zip(places.iter()) {
                    [*x, *z, *heading] = place_words(place.transform);
                }
            }
            (Self::Declared(storage, _), planes) => {
                for (word, plane) in planes.iter_mut().enumerate() {
                    (storage.read_plane)(archetype, word, plane);
                }
            }
            (_, planes) => {
                for (row, identity) in identities.iter().enumerate() {
                    for (plane, word) in planes.iter_mut().zip(self.get(world, identity.entity).unwrap_or_default()) {
                        plane[row] = word;
                    }
                }
            }
        }
    }

    /// Undoes `read_planes`, for all but built-in components.
    pub fn write_planes(self, archetype: &Archetype, planes: &[&[u32]]) {
        match (self, planes) {
            (Self::Place, [xs, zs, headings]) => {
                let Some(mut places) = archetype.get::<&mut Place>() else { return };
                for (((x, z), heading), place) in xs.iter().zip(*zs).zip(*headings).zip(places.iter_mut()) {
                    place.transform = transform_of(&[*x, *z, *heading]);
                }
            }
            (Self::Declared(storage, _), planes) => {
                for (word, plane) in planes.iter().enumerate() {
                    (storage.write_plane)(archetype, word, plane);
                }
            }
            _ => {}
        }
    }
}
