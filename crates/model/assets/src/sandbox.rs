//! Checking what agents and systems name in a scene, and what the scene says of users' components.

use talweg_core::{Diagnostic, suggestion};
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Entity, Role, Slot, UserComponents};
use talweg_shader::{Component, ComponentOrigin, Lookup, MAX_COMPONENTS, Near, UserShader};

use crate::AssetReader;

impl AssetReader<'_> {
    /// The entity that a hint of `reader`'s shader names, or that its `maps` put in that one's place.
    fn hinted_entity(&self, reader: Entity, written: &str) -> Result<Entity, String> {
        match self.scene.shaders().bound_map(reader, written) {
            Some(name) => self.scene.find(&name),
            None if written == "self" => Ok(self.scene.named(written).unwrap_or(reader)),
            None => self.scene.find(written),
        }
    }

    /// The agents that a `@near` looks for.
    pub fn near_target(&self, reader: Entity, near: &Near) -> Result<Entity, Diagnostic> {
        let scene = self.scene;
        let target = self.hinted_entity(reader, &near.agents).map_err(|cause| near.site.with_message(cause))?;
        let name = scene.name(target);
        let are_live = scene.shaders().is_live(reader) && scene.shaders().is_live(target);
        let cause = if scene.shaders().role(target) != Some(Role::AGENTS) {
            format!("`{name}` has no `agents`")
        } else if scene.index_of(target) > scene.index_of(reader) && scene.is_enabled(target) && !are_live {
            format!("`{name}` is a later step; move it above `{}`, or make both `live`", scene.name(reader))
        } else {
            return Ok(target);
        };
        Err(near.site.with_message(cause))
    }

    /// The entity that an `@entity` names.
    pub fn lookup_target(&self, reader: Entity, lookup: &Lookup) -> Result<Entity, Diagnostic> {
        let scene = self.scene;
        let target = self.hinted_entity(reader, &lookup.entity).map_err(|cause| lookup.site.with_message(cause))?;
        let Some(component) = &lookup.component else { return Ok(target) };
        let has_it = match component.origin {
            ComponentOrigin::Place => scene.hierarchy().has_place(target),
            ComponentOrigin::BuiltIn(kind) => scene.kinds(target).has(kind),
            ComponentOrigin::Declared => scene.value(target, &Slot::Component(component.name.clone())).is_some(),
        };
        if has_it {
            Ok(target)
        } else {
            Err(lookup.site.with_message(format!("`{}` has no `{}`", scene.name(target), component.name)))
        }
    }

    /// The faults in all that the shaders of agents and systems name, and in the users' components of the scene.
    /// `shader_of` gives an enabled entity's shader, unless that is broken.
    pub fn sandbox_faults<'a>(&self, shader_of: impl Fn(Entity) -> Option<&'a UserShader>) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        for (reader, shader) in self.scene.enabled_entities().filter_map(|entity| Some((entity, shader_of(entity)?))) {
            for near in shader.process.iter().flat_map(|process| &process.near) {
                let check = |target| match shader_of(target).and_then(|shader| shader.process.as_ref()) {
                    Some(other) => near.check_members(&self.scene.name(target), &other.record),
                    None => Ok(()),
                };
                faults.extend(self.near_target(reader, near).and_then(check).err());
            }
            for lookup in shader.systems.iter().flat_map(|systems| &systems.lookups) {
                faults.extend(self.lookup_target(reader, lookup).err());
            }
        }
        let shaders: Vec<_> = self.scene.shaders().of_systems().map(shader_of).collect();
        match declared_components(shaders.iter().flatten().copied()) {
            Ok(declared) => faults.extend(self.component_faults(&declared, shaders.iter().all(Option::is_some))),
            Err(fault) => faults.push(fault),
        }
        faults
    }

    /// The first few faults in the scene's values. Unless `is_complete`, there may be more components than `declared`.
    fn component_faults(&self, declared: &[Component], is_complete: bool) -> Vec<Diagnostic> {
        // Finding a fault's place reads the whole scene, and a large one may have the same fault a thousand times.
        const MOST_FAULTS: usize = 10;
        let cause_of = |entity: Entity, slot: &Slot| {
            let (Slot::Component(name) | Slot::Member(name, _)) = slot else { return None };
            match (declared.iter().find(|component| component.name == *name), slot) {
                (None, Slot::Component(_)) if is_complete => {
                    let built_in = ComponentKind::all().iter().map(|kind| kind.name);
                    let hint =
                        suggestion(name, declared.iter().map(|component| component.name.as_str()).chain(built_in));
                    let hint = if hint.ends_with('?') { hint } else { String::new() };
                    Some(format!("no shader of `systems` declares a `@component` called `{name}`{hint}"))
                }
                (Some(component), Slot::Member(_, member)) => {
                    match component.members.iter().find(|other| other.name == *member) {
                        Some(found) => found
                            .encode(&self.scene.value(entity, slot)?, &mut Vec::new())
                            .err()
                            .map(|cause| format!("`{slot}`: {cause}")),
                        None => {
                            let hint = suggestion(member, component.members.iter().map(|member| &member.name));
                            Some(format!("`{name}` has no member `{member}`{hint}"))
                        }
                    }
                }
                _ => None,
            }
        };
        let slots_of = |entity| {
            self.scene
                .get::<UserComponents>(entity)
                .unwrap_or_default()
                .slots()
                .into_iter()
                .map(move |slot| (entity, slot))
        };
        let slots = self.scene.entities().flat_map(slots_of);
        slots
            .filter_map(|(entity, slot)| Some(self.error(entity, &slot, cause_of(entity, &slot)?)))
            .take(MOST_FAULTS)
            .collect()
    }
}

/// The components that some shaders declare. Two may declare the same one, as by importing it.
pub fn declared_components<'a>(
    shaders: impl IntoIterator<Item = &'a UserShader>,
) -> Result<Vec<Component>, Diagnostic> {
    let mut declared = Vec::<Component>::new();
    for shader in shaders {
        for component in shader.systems.iter().flat_map(|systems| &systems.components) {
            let refuse = |cause: String| Err(shader.error_in(&component.name, &[], cause));
            match declared.iter().find(|other| other.name == component.name) {
                Some(other) if other == component => {}
                Some(_) => {
                    return refuse(format!(
                        "another shader declares `{}` otherwise; import it from one file",
                        component.name
                    ));
                }
                None if declared.len() == MAX_COMPONENTS => {
                    return refuse(format!("a scene is limited to {MAX_COMPONENTS} components of your own"));
                }
                None => declared.push(component.clone()),
            }
        }
    }
    Ok(declared)
}
