//! The edits for moving, renaming, copying and taking apart entities.

use glam::Vec2;
use hecs::Entity;

use crate::components::{Camera, Export};
use crate::schema::{ComponentKind, Described, FieldType};
use crate::{Change, Edit, Scene, Slot, Value};

/// Makes the edits for a larger change to a scene. It applies none of them.
#[derive(Clone, Copy)]
pub struct EditBuilder<'a> {
    scene: &'a Scene,
}

impl Scene {
    pub fn edits(&self) -> EditBuilder<'_> {
        EditBuilder { scene: self }
    }
}

impl EditBuilder<'_> {
    /// The edit that puts an entity's position at this place on the map, whatever its parent.
    pub fn move_to(self, entity: Entity, xz_meters: Vec2) -> Option<Edit> {
        let offset_meters = self.scene.hierarchy().parent_transform(entity).offset_to(xz_meters);
        let position_meters = if self.scene.hierarchy().parent(entity).is_some() {
            (offset_meters * 1e3).round() / 1e3
        } else {
            xz_meters
        };
        Some(Edit::field(&self.scene.name(entity), &self.scene.hierarchy().position_field(entity)?, &position_meters))
    }

    /// The edits that change or clear an entity's parent without moving the entity. A camera looks at its new parent.
    pub fn reparent(self, entity: Entity, parent: Option<Entity>) -> Vec<Edit> {
        let name = self.scene.name(entity);
        let place = self
            .scene
            .hierarchy()
            .parent_transform(entity)
            .moved_by(self.scene.hierarchy().offset_meters(entity).unwrap_or_default())
            .xz_meters;
        let offset_meters =
            parent.map(|parent| self.scene.hierarchy().start_transform(parent)).unwrap_or_default().offset_to(place);
        let moved = match self.scene.hierarchy().position_field(entity) {
            Some(field) => vec![Edit::field(&name, &field, &((offset_meters * 1e3).round() / 1e3))],
            None if !self.scene.kinds(entity).has(Camera::KIND) => Vec::new(),
            None => ["target", "distance"]
                .map(|field| Edit::set(&name, self.scene.slot_of(entity, Camera::KIND, field), None))
                .into(),
        };
        let named = parent.map(|parent| Value::Text(self.scene.name(parent)));
        [Edit::set(&name, Slot::Parent, named)].into_iter().chain(moved).collect()
    }

    /// The edits that rename an entity and every reference to it in the scene. The document adds the edits for
    /// shaders' hints.
    pub fn rename(self, name: &str, new_name: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        if let Some(entity) = self.scene.named(name) {
            let renamed = |field: &str| self.scene.field_names().after_renaming(field, entity, new_name);
            for reader in self.scene.entities() {
                for reference in self.scene.field_names().references_of(reader) {
                    // A binding may also stand for the entity of a `@near` or an `@entity`.
                    let of_entity = (matches!(reference.slot, Slot::Map(_))
                        && reference.name == name
                        && self.scene.shaders().names_entities(reader))
                    .then(|| new_name.to_owned());
                    edits.extend(
                        renamed(&reference.name).or(of_entity).map(|field| reference.redirected(self.scene, &field)),
                    );
                }
                let export = self.scene.get::<Export>(reader).unwrap_or_default();
                if export.map_names().any(|map| renamed(map).is_some()) {
                    let maps: Vec<_> = export.map_names().map(|map| renamed(map).unwrap_or(map.to_owned())).collect();
                    edits.push(self.set_field(reader, Export::KIND, "maps", &maps.join(", ")));
                }
            }
            for child in self.scene.hierarchy().children(entity) {
                edits.push(Edit::set(&self.scene.name(child), Slot::Parent, Some(Value::from(new_name))));
            }
        }
        edits.push(Edit::new(name, Change::Rename(new_name.to_owned())));
        edits
    }

    /// The edits that add a copy of an entity.
    pub fn copy(self, entity: Entity, name: &str, index: usize) -> Vec<Edit> {
        let set = |slot: Slot| self.scene.value(entity, &slot).map(|value| Edit::set(name, slot, Some(value)));
        let values = self.scene.slots(entity).into_iter().filter_map(set);
        let add =
            |(count, kind)| Edit::new(name, if count == 0 { Change::Add(kind, index) } else { Change::Attach(kind) });
        self.scene.kinds(entity).iter().enumerate().map(add).chain(values).collect()
    }

    /// The edits that take a component off an entity, along with the shader if it is that component's.
    pub fn detach(self, entity: Entity, kind: &'static ComponentKind) -> Vec<Edit> {
        let owns_shader = self.scene.shaders().owner(entity) == Some(kind);
        let belongs_to_shader =
            |slot: &Slot| owns_shader && matches!(slot, Slot::Shader | Slot::Parameter(_) | Slot::Map(_));
        let slots = self
            .scene
            .slots(entity)
            .into_iter()
            .filter(|slot| belongs_to_shader(slot) && self.scene.value(entity, slot).is_some());
        let name = self.scene.name(entity);
        slots.map(|slot| Edit::set(&name, slot, None)).chain([Edit::new(&name, Change::Detach(kind))]).collect()
    }

    /// The edit that sets a field of one of an entity's components.
    pub fn set_field(self, entity: Entity, kind: &ComponentKind, field: &str, value: &impl FieldType) -> Edit {
        Edit::set(&self.scene.name(entity), self.scene.slot_of(entity, kind, field), Some(value.to_value()))
    }
}
