//! The components that users declare in WGSL, as a scene holds them.

use std::collections::BTreeMap;

use hecs::Entity;

use crate::{Edit, Scene, Slot, Value};

/// The values that an entity gives to members, by component. They are kept whether or not a shader declares them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserComponents(pub BTreeMap<String, BTreeMap<String, Value>>);

impl UserComponents {
    /// Whether a key of an entity names a user's component.
    pub fn is_name(key: &str) -> bool {
        key.starts_with(|first: char| first.is_ascii_uppercase())
    }

    /// Each component's slot, followed by those of its members.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (component, members) in &self.0 {
            slots.push(Slot::Component(component.clone()));
            slots.extend(members.keys().map(|member| Slot::Member(component.clone(), member.clone())));
        }
        slots
    }
}

impl Scene {
    pub(crate) fn change_user_components(&mut self, entity: Entity, change: impl FnOnce(&mut UserComponents)) {
        let mut components = self.get(entity).unwrap_or_default();
        change(&mut components);
        if components.0.is_empty() {
            _ = self.world.remove_one::<UserComponents>(entity);
        } else {
            _ = self.world.insert_one(entity, components);
        }
    }

    /// The edits that give a component's members the values that they have now.
    pub(crate) fn members_as_edits(&self, entity: Entity, component: &str) -> Vec<Edit> {
        let members = self.get::<UserComponents>(entity).unwrap_or_default().0.remove(component).unwrap_or_default();
        let name = self.name(entity);
        let edit = |(member, value)| Edit::set(&name, Slot::Member(component.to_owned(), member), Some(value));
        members.into_iter().map(edit).collect()
    }
}
