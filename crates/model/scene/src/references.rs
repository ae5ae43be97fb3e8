//! The names by which entities read each other's fields, and keeping what they mean when an entity is renamed.

use hecs::Entity;
use talweg_core::suggestion;

use crate::schema::Shape;
use crate::{Edit, MapBindings, Scene, Slot};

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

/// The names by which entities give and read fields.
#[derive(Clone, Copy)]
pub struct FieldNames<'a> {
    scene: &'a Scene,
}

impl Scene {
    pub fn field_names(&self) -> FieldNames<'_> {
        FieldNames { scene: self }
    }
}

impl<'a> FieldNames<'a> {
    /// The references to fields in an entity's settings and `MapBindings`.
    pub fn references_of(self, reader: Entity) -> Vec<Reference> {
        let settings = self.mask_fields(reader).into_iter().map(|(field, name)| (Slot::Field(field), name));
        let bindings = self.scene.get::<MapBindings>(reader).unwrap_or_default().0;
        let bindings = bindings.into_iter().map(|(written, name)| (Slot::Map(written), name));
        settings.chain(bindings).map(|(slot, name)| Reference { reader, slot, name }).collect()
    }

    /// The masks that an entity's fields name, as pairs of field name and mask name.
    pub fn mask_fields(self, entity: Entity) -> Vec<(String, String)> {
        let fields = self.scene.kinds(entity).fields().filter(|(.., field)| (field.shape)() == Shape::Mask);
        let named = fields.filter_map(|(name, _, field)| {
            Some((name, (field.get)(&self.scene.world, entity)?.text().ok()?.to_owned()))
        });
        named.filter(|(_, mask)| !mask.is_empty()).collect()
    }

    /// The entity that gives the field of this name: a mask or the like, or for `ENTITY.MEMBER`, a solver or agents.
    pub fn source(self, name: &str) -> Option<Entity> {
        let maker = self.scene.named(name).filter(|&entity| self.scene.kinds(entity).field_maker().is_some());
        let mut owners = name.rmatch_indices('.').filter_map(|(at, _)| self.scene.named(&name[..at]));
        maker.or_else(|| owners.find(|&entity| self.scene.shaders().has_process(entity)))
    }

    /// What the field `name` is called once `entity` has `new_name`, or `None` if it is another entity's field.
    pub fn after_renaming(self, name: &str, entity: Entity, new_name: &str) -> Option<String> {
        let member = name.strip_prefix(&self.scene.name(entity)).filter(|_| self.source(name) == Some(entity))?;
        Some(format!("{new_name}{member}"))
    }

    /// A `suggestion` for a field's name, which also says how a member of a user's solver or agents is named.
    pub fn suggestion(self, typed: &str, valid: impl IntoIterator<Item = String>) -> String {
        let processes = self.scene.enabled_entities().filter(|&entity| self.scene.shaders().has_user_process(entity));
        let processes: Vec<_> = processes.map(|entity| self.scene.name(entity)).collect();
        if processes.iter().any(|name| name == typed) {
            return format!("; its members are the fields, each named `{typed}.MEMBER`");
        }
        let member_hint = match processes.first() {
            Some(name) if !typed.contains('.') => format!("; a member of `{name}` would be `{name}.{typed}`"),
            _ => String::new(),
        };
        member_hint + &suggestion(typed, valid)
    }

    /// The enabled entities that give a field of their own name.
    pub fn sources(self) -> impl Iterator<Item = Entity> + 'a {
        self.scene.enabled_entities().filter(move |&entity| self.scene.kinds(entity).field_maker().is_some())
    }
}
