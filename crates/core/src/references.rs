//! The names by which entities read each other's fields, and keeping what they mean when an entity is renamed.

use hecs::Entity;

use crate::components::{Export, Terrain};
use crate::schema::Described;
use crate::{Change, Edit, MapBindings, Scene, Slot, Value};

/// A place where an entity names a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub reader: Entity,
    pub slot: Slot,
    pub name: String,
}

impl Reference {
    /// The edit that makes this reference name another field.
    pub fn redirected(&self, scene: &Scene, name: &str) -> Edit {
        let needs_no_binding = matches!(&self.slot, Slot::Map(written) if written == name);
        Edit::set(&scene.name(self.reader), self.slot.clone(), (!needs_no_binding).then(|| name.into()))
    }
}

impl Scene {
    /// The entity that gives the field of this name: a mask or the like, or for `ENTITY.MEMBER`, a solver or agents.
    pub fn field_source(&self, name: &str) -> Option<Entity> {
        let maker = self.named(name).filter(|&entity| self.kinds(entity).field_maker().is_some());
        let mut owners = name.rmatch_indices('.').filter_map(|(at, _)| self.named(&name[..at]));
        maker.or_else(|| owners.find(|&entity| self.has_process(entity)))
    }

    /// The field that the scene gives to a `@map` of an entity's shader, in place of the one that is `written` there.
    pub fn bound_map(&self, entity: Entity, written: &str) -> Option<String> {
        let binding = self.get::<MapBindings>(entity).and_then(|mut bindings| bindings.0.remove(written));
        binding.or_else(|| self.material_mask(written).filter(|_| self.kinds(entity).has(Terrain::KIND)))
    }

    /// The references to fields in an entity's settings and `MapBindings`.
    pub fn references_of(&self, reader: Entity) -> Vec<Reference> {
        let settings = self.mask_fields(reader).into_iter().map(|(field, name)| (Slot::Field(field), name));
        let bindings = self.get::<MapBindings>(reader).unwrap_or_default().0;
        let bindings = bindings.into_iter().map(|(written, name)| (Slot::Map(written), name));
        settings.chain(bindings).map(|(slot, name)| Reference { reader, slot, name }).collect()
    }

    /// What the field `name` is called once `entity` has `new_name`, or `None` if it is another entity's field.
    pub fn field_after_renaming(&self, name: &str, entity: Entity, new_name: &str) -> Option<String> {
        let member = name.strip_prefix(&self.name(entity)).filter(|_| self.field_source(name) == Some(entity))?;
        Some(format!("{new_name}{member}"))
    }

    /// The edits that rename an entity and every reference to it in the scene. The document adds the edits for
    /// shaders' hints.
    pub fn renaming(&self, name: &str, new_name: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        if let Some(entity) = self.named(name) {
            let renamed = |field: &str| self.field_after_renaming(field, entity, new_name);
            for reader in self.entities() {
                for reference in self.references_of(reader) {
                    edits.extend(renamed(&reference.name).map(|field| reference.redirected(self, &field)));
                }
                let export = self.get::<Export>(reader).unwrap_or_default();
                if export.map_names().any(|map| renamed(map).is_some()) {
                    let maps: Vec<_> = export.map_names().map(|map| renamed(map).unwrap_or(map.to_owned())).collect();
                    edits.push(self.setting(reader, Export::KIND, "maps", &maps.join(", ")));
                }
            }
            for child in self.children(entity) {
                edits.push(Edit::set(&self.name(child), Slot::Parent, Some(Value::from(new_name))));
            }
        }
        edits.push(Edit::new(name, Change::Rename(new_name.to_owned())));
        edits
    }
}
