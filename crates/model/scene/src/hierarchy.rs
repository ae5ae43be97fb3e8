//! Where entities are, and how a `parent` carries its children along.

use glam::{Vec2, Vec3Swizzles};
use hecs::Entity;
use talweg_core::limits;

use crate::components::{Camera, Model, Spline, Terrain};
use crate::schema::{ComponentKind, Described, FieldType};
use crate::{Parent, Scene, Transform, hook_of};

/// Where entities are, and what carries them.
#[derive(Clone, Copy)]
pub struct Hierarchy<'a> {
    scene: &'a Scene,
}

impl Scene {
    pub fn hierarchy(&self) -> Hierarchy<'_> {
        Hierarchy { scene: self }
    }
}

impl Hierarchy<'_> {
    /// Whether an entity can be the child of a region.
    pub fn can_be_confined(self, entity: Entity) -> bool {
        self.scene.kinds(entity).iter().any(|kind| kind.is_in_stack() || kind.can_be_confined())
    }

    pub fn is_region(self, entity: Entity) -> bool {
        self.scene.kinds(entity).iter().any(ComponentKind::confines)
    }

    /// The entity's parent, if that is a region.
    pub fn region(self, entity: Entity) -> Option<Entity> {
        self.parent(entity).filter(|&parent| self.is_region(parent) && self.can_be_confined(entity))
    }

    /// Whether an entity can be carried by a parent.
    pub fn has_place(self, entity: Entity) -> bool {
        self.scene.kinds(entity).iter().any(|kind| kind.is_placed() || kind == Camera::KIND)
    }

    /// Whether an entity can be the parent of another. A spline can carry a model or a camera along, and a region
    /// can hold what it confines.
    pub fn can_carry(self, parent: Entity, child: Entity) -> bool {
        let travels = [Model::KIND, Camera::KIND].into_iter().any(|kind| self.scene.kinds(child).has(kind));
        let carries = self.has_place(parent) || (self.scene.kinds(parent).has(Spline::KIND) && travels);
        (carries && self.has_place(child)) || (self.is_region(parent) && self.can_be_confined(child))
    }

    pub fn parent(self, entity: Entity) -> Option<Entity> {
        self.scene.named(&self.scene.world.get::<&Parent>(entity).ok()?.0)
    }

    /// An entity's ancestors, nearest first.
    pub fn ancestors(self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(self.parent(entity), move |&child| self.parent(child)).take(limits::ANCESTORS + 1)
    }

    pub fn children(self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.scene.entities().filter(move |&child| self.parent(child) == Some(entity))
    }

    /// The name of the field that holds an entity's own position, if it has one.
    pub fn position_field(self, entity: Entity) -> Option<String> {
        self.scene.kinds(entity).fields().find(|(_, kind, field)| kind.is_shared_position(field)).map(|(name, ..)| name)
    }

    /// An entity's position relative to its parent. For a camera with no position, the target is used.
    pub fn offset_meters(self, entity: Entity) -> Option<Vec2> {
        match self.scene.kinds(entity).iter().find(|kind| kind.is_placed()) {
            Some(kind) => Vec2::from_value(&(kind.field("position").ok()?.get)(&self.scene.world, entity)?).ok(),
            None => {
                let terrain = self.scene.single::<Terrain>().filter(|_| self.parent(entity).is_none());
                Some(self.scene.get::<Camera>(entity)?.target_meters.xz() + terrain.unwrap_or_default().pan_meters)
            }
        }
    }

    /// Where an entity's parent is when the clock is at 0.
    pub fn parent_transform(self, entity: Entity) -> Transform {
        self.parent(entity).map(|parent| self.start_transform(parent)).unwrap_or_default()
    }

    /// Where an entity is when the clock is at 0.
    pub fn start_transform(self, entity: Entity) -> Transform {
        let origin = self.parent_transform(entity).moved_by(self.offset_meters(entity).unwrap_or_default());
        match self.scene.kinds(entity).iter().find_map(|kind| hook_of!(kind, StartsAt)) {
            Some(start) => start(self.scene, entity, origin),
            None => origin,
        }
    }

    /// The spline that the entity's `model` would travel along: the entity's own, or else its parent's.
    pub fn route(self, entity: Entity) -> Option<Spline> {
        self.scene.get(entity).or_else(|| self.scene.get(self.parent(entity)?))
    }

    /// The first entity whose `parent` is invalid, and why.
    pub(crate) fn bad_parent(self) -> Option<(Entity, String)> {
        let fault = |entity| {
            let Parent(name) = self.scene.get(entity)?;
            let placeless = |entity| {
                format!("`{}` is a `{}`, which has no place", self.scene.name(entity), self.scene.kinds(entity))
            };
            Some(match self.scene.find(&name) {
                Err(unknown) => unknown,
                Ok(parent) if self.is_region(parent) && !self.can_carry(parent, entity) => {
                    format!(
                        "a region holds steps, materials, scatters and regions, and `{}` is none",
                        self.scene.name(entity)
                    )
                }
                Ok(parent) if !self.has_place(entity) && !self.is_region(parent) => placeless(entity),
                Ok(parent) if !self.can_carry(parent, entity) => placeless(parent),
                Ok(_) if self.ancestors(entity).any(|ancestor| ancestor == entity) => {
                    format!("`{}` would be its own ancestor", self.scene.name(entity))
                }
                Ok(_) => self
                    .ancestors(entity)
                    .nth(limits::ANCESTORS)
                    .map(|_| format!("an entity is limited to {} ancestors", limits::ANCESTORS))?,
            })
        };
        self.scene.entities().find_map(|entity| Some((entity, format!("`parent`: {}", fault(entity)?))))
    }
}
