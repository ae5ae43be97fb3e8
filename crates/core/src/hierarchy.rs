//! Where entities are, and how a `parent` carries its children along.

use glam::{Vec2, Vec3, Vec3Swizzles};
use hecs::Entity;

use crate::components::{Camera, Floater, Model, Spline, Terrain};
use crate::schema::{Described, FieldType};
use crate::{Edit, Parent, Scene, Slot, Value, limits};

/// A position on the map, with a heading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform {
    /// The position as shaders see it, pan included.
    pub xz_meters: Vec2,
    /// The heading, clockwise from east.
    pub heading_radians: f32,
}

impl Transform {
    /// The transform of a child at `offset_meters`. The offset's x points ahead and its z to the right.
    pub fn moved_by(self, offset_meters: Vec2) -> Self {
        Self { xz_meters: self.xz_meters + Vec2::from_angle(self.heading_radians).rotate(offset_meters), ..self }
    }

    /// The inverse of `moved_by`.
    pub fn offset_to(self, xz_meters: Vec2) -> Vec2 {
        Vec2::from_angle(-self.heading_radians).rotate(xz_meters - self.xz_meters)
    }
}

/// The pose of the entity that a camera is attached to.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Mount {
    /// The position, measured from the terrain's middle.
    pub position_meters: Vec3,
    pub heading_radians: f32,
    /// Replaces a camera's distance of 0, since a view of the whole terrain would lose sight of the mount.
    pub distance_meters: f32,
}

impl Mount {
    fn transform(self) -> Transform {
        Transform { xz_meters: self.position_meters.xz(), heading_radians: self.heading_radians }
    }

    /// Converts a camera that is relative to this mount into one that needs no mount.
    pub fn carry(self, camera: &Camera) -> Camera {
        let xz = self.transform().moved_by(camera.target_meters.xz()).xz_meters;
        Camera {
            target_meters: Vec3::new(xz.x, self.position_meters.y + camera.target_meters.y, xz.y),
            azimuth_degrees: camera.azimuth_degrees + self.heading_radians.to_degrees(),
            distance_meters: if camera.distance_meters > 0.0 { camera.distance_meters } else { self.distance_meters },
            ..*camera
        }
    }

    /// The inverse of `carry`.
    pub fn relative(self, camera: &Camera) -> Camera {
        let xz = self.transform().offset_to(camera.target_meters.xz());
        Camera {
            target_meters: Vec3::new(xz.x, camera.target_meters.y - self.position_meters.y, xz.y),
            azimuth_degrees: camera.azimuth_degrees - self.heading_radians.to_degrees(),
            ..*camera
        }
    }
}

impl Scene {
    /// Whether an entity can have a parent.
    pub fn has_place(&self, entity: Entity) -> bool {
        self.kinds(entity).iter().any(|kind| kind.is_placed() || kind == Camera::KIND)
    }

    /// Whether an entity can be the parent of another. A spline can carry a model or a camera along.
    pub fn can_carry(&self, parent: Entity, child: Entity) -> bool {
        let travels = [Model::KIND, Camera::KIND].into_iter().any(|kind| self.kinds(child).has(kind));
        self.has_place(parent) || (self.kinds(parent).has(Spline::KIND) && travels)
    }

    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.named(&self.world.get::<&Parent>(entity).ok()?.0)
    }

    /// An entity's ancestors, nearest first.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(self.parent(entity), |&child| self.parent(child)).take(limits::ANCESTORS + 1)
    }

    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.entities().filter(move |&child| self.parent(child) == Some(entity))
    }

    /// The name of the field that holds an entity's own position, if it has one.
    pub fn position_field(&self, entity: Entity) -> Option<String> {
        self.kinds(entity).fields().find(|(_, kind, field)| kind.shares(field)).map(|(name, ..)| name)
    }

    /// An entity's position relative to its parent. For a camera with no position, the target is used.
    pub fn offset_meters(&self, entity: Entity) -> Option<Vec2> {
        match self.kinds(entity).iter().find(|kind| kind.is_placed()) {
            Some(kind) => Vec2::from_value(&(kind.field("position").ok()?.get)(&self.world, entity)?).ok(),
            None => {
                let terrain = self.single::<Terrain>().filter(|_| self.parent(entity).is_none());
                Some(self.get::<Camera>(entity)?.target_meters.xz() + terrain.unwrap_or_default().pan_meters)
            }
        }
    }

    /// Where an entity's parent is when the clock is at 0.
    pub fn parent_transform(&self, entity: Entity) -> Transform {
        self.parent(entity).map(|parent| self.start_transform(parent)).unwrap_or_default()
    }

    /// Where an entity is when the clock is at 0. A floater is where its first copy is.
    pub fn start_transform(&self, entity: Entity) -> Transform {
        let origin = self.parent_transform(entity).moved_by(self.offset_meters(entity).unwrap_or_default());
        match self.get::<Floater>(entity).and_then(|floater| floater.starts(origin.xz_meters).next()) {
            Some((xz_meters, heading_radians)) => Transform { xz_meters, heading_radians },
            None => origin,
        }
    }

    /// The edit that puts an entity's position at this place on the map, whatever its parent.
    pub fn moving(&self, entity: Entity, xz_meters: Vec2) -> Option<Edit> {
        let offset_meters = self.parent_transform(entity).offset_to(xz_meters);
        let position_meters =
            if self.parent(entity).is_some() { (offset_meters * 1e3).round() / 1e3 } else { xz_meters };
        Some(Edit::field(&self.name(entity), &self.position_field(entity)?, &position_meters))
    }

    /// The edits that change or clear an entity's parent without moving the entity. A camera looks at its new parent.
    pub fn reparenting(&self, entity: Entity, parent: Option<Entity>) -> Vec<Edit> {
        let name = self.name(entity);
        let place = self.parent_transform(entity).moved_by(self.offset_meters(entity).unwrap_or_default()).xz_meters;
        let offset_meters = parent.map(|parent| self.start_transform(parent)).unwrap_or_default().offset_to(place);
        let moved = match self.position_field(entity) {
            Some(field) => vec![Edit::field(&name, &field, &((offset_meters * 1e3).round() / 1e3))],
            None => ["target", "distance"]
                .map(|field| Edit::set(&name, self.slot_of(entity, Camera::KIND, field), None))
                .into(),
        };
        let named = parent.map(|parent| Value::Text(self.name(parent)));
        [Edit::set(&name, Slot::Parent, named)].into_iter().chain(moved).collect()
    }

    /// The first entity whose `parent` is invalid, and why.
    pub(crate) fn bad_parent(&self) -> Option<(Entity, String)> {
        let fault = |entity| {
            let Parent(name) = self.get(entity)?;
            let placeless =
                |entity| format!("`{}` is a `{}`, which has no place", self.name(entity), self.kinds(entity));
            Some(match self.find(&name) {
                Err(unknown) => unknown,
                Ok(_) if !self.has_place(entity) => placeless(entity),
                Ok(parent) if !self.can_carry(parent, entity) => placeless(parent),
                Ok(_) if self.ancestors(entity).any(|ancestor| ancestor == entity) => {
                    format!("`{}` would be its own ancestor", self.name(entity))
                }
                Ok(_) => self
                    .ancestors(entity)
                    .nth(limits::ANCESTORS)
                    .map(|_| format!("an entity is limited to {} ancestors", limits::ANCESTORS))?,
            })
        };
        self.entities().find_map(|entity| Some((entity, format!("`parent`: {}", fault(entity)?))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_that_faces_south_carries_what_is_ahead_to_the_south() {
        let mount = Mount {
            position_meters: Vec3::new(1.0, 2.0, 3.0),
            heading_radians: 90_f32.to_radians(),
            distance_meters: 7.0,
        };
        let camera = Camera { target_meters: Vec3::new(10.0, 1.0, 0.0), azimuth_degrees: 270.0, ..Camera::default() };
        let carried = mount.carry(&camera);
        assert!(carried.target_meters.abs_diff_eq(Vec3::new(1.0, 3.0, 13.0), 1e-5), "{carried:?}");
        assert_eq!((carried.azimuth_degrees, carried.distance_meters), (360.0, 7.0));
        assert!(mount.relative(&carried).target_meters.abs_diff_eq(camera.target_meters, 1e-5));
    }
}
