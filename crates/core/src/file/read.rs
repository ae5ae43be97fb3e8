//! From a syntax tree to a world, with every fault located.

use std::collections::HashSet;

use super::VERSION;
use super::syntax::{Entry, Fault, Form, Node};
use crate::schema::{ComponentKind, with_colour};
use crate::{Scene, Slot, Value, components, limits, suggestion};

const ENTITY_KEYS: [&str; 4] = ["name", "enabled", "shader", "parameters"];

pub fn scene(text: &str, root: &Node) -> Result<Scene, Fault> {
    let entries = entries_of(root, Form::Struct, "a scene: `(version: 1, entities: [...])`")?;
    // The version comes first: a newer file may be full of things that look like mistakes.
    check_version(text, root)?;
    if let Some(unknown) = entries.iter().find(|entry| entry.key != "version" && entry.key != "entities") {
        let hint = suggestion(&unknown.key, ["version", "entities"]);
        return Err(Fault::new(&unknown.key_bytes, format!("a scene has no field `{}`{hint}", unknown.key)));
    }
    let list = &required(root, "entities")?.value;
    let entities = entries_of(list, Form::List, "a list of entities in square brackets")?;
    if let Some(excess) = entities.get(limits::ENTITIES) {
        return Err(Fault::new(&excess.value.bytes, format!("a scene is limited to {} entities", limits::ENTITIES)));
    }

    let mut scene = Scene::default();
    entities.iter().try_for_each(|entity| add_entity(&mut scene, text, &entity.value))?;
    if let Some((duplicate_singleton, message)) = scene.duplicate_singleton() {
        return Err(Fault::new(
            &entity_node(text, root, &scene.name(duplicate_singleton)).unwrap_or(root).bytes,
            message,
        ));
    }
    scene.add_implied();
    Ok(scene)
}

fn check_version(text: &str, root: &Node) -> Result<(), Fault> {
    let node = &required(root, "version")?.value;
    match node.value(text)? {
        Value::Number(version) if version == f64::from(VERSION) => Ok(()),
        Value::Number(version) if version > f64::from(VERSION) => Err(Fault::new(
            &node.bytes,
            format!(
                "this scene is from a newer Talweg: it has format version {version}, and this one reads up to {VERSION}"
            ),
        )),
        other => Err(Fault::new(&node.bytes, format!("expected version {VERSION}, found {other}"))),
    }
}

fn add_entity(scene: &mut Scene, text: &str, node: &Node) -> Result<(), Fault> {
    let entries = entries_of(node, Form::Struct, "an entity such as `(name: \"sun\", sun: ())`")?;
    let (kind, component) = component_of(node)?;
    let name_node = &required(node, "name")?.value;
    let spawned = name_node.value(text)?.text().and_then(|name| scene.spawn(name, kind));
    let entity = spawned.map_err(|cause| Fault::new(&name_node.bytes, cause))?;

    let mut set = |slot: Slot, entry: &Entry| {
        let value = entry.value.value(text)?;
        scene.set(entity, &slot, Some(&value)).map_err(|cause| Fault::new(&entry.value.bytes, cause))
    };
    for entry in entries_of(component, Form::Struct, "fields in parentheses")? {
        let field = kind.field(&entry.key).map_err(|cause| Fault::new(&entry.key_bytes, cause))?;
        set(Slot::field(field.name), entry)?;
    }
    for entry in entries {
        match entry.key.as_str() {
            "enabled" => set(Slot::Enabled, entry)?,
            "shader" => set(Slot::Shader, entry)?,
            "parameters" => {
                for parameter in entries_of(&entry.value, Form::Map, "parameters such as `{\"strength\": 2}`")? {
                    set(Slot::Parameter(parameter.key.clone()), parameter)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The one component that says what an entity is.
fn component_of(entity: &Node) -> Result<(&'static ComponentKind, &Node), Fault> {
    let kinds = || components::ALL.iter().map(|kind| kind.name);
    let mut found: Option<(&ComponentKind, &Node)> = None;
    for entry in entity.entries.iter().filter(|entry| !ENTITY_KEYS.contains(&entry.key.as_str())) {
        let key = &entry.key;
        let message = match (ComponentKind::named(key), found) {
            (Some(kind), None) => {
                found = Some((kind, &entry.value));
                continue;
            }
            (Some(_), Some((first, _))) => format!("this entity is a `{}`; give the `{key}` its own", first.name),
            (None, _) => format!("an entity has no `{key}`{}", suggestion(key, kinds().chain(ENTITY_KEYS))),
        };
        return Err(Fault::new(&entry.key_bytes, message));
    }
    found.ok_or_else(|| {
        Fault::new(&entity.bytes, format!("an entity needs one of: {}", kinds().collect::<Vec<_>>().join(", ")))
    })
}

fn entries_of<'a>(node: &'a Node, form: Form, wanted: &str) -> Result<&'a [Entry], Fault> {
    if node.form != form {
        return Err(Fault::new(&node.bytes, format!("expected {wanted}")));
    }
    let mut seen = HashSet::new();
    let canonical = |key: &str| if form == Form::Struct { with_colour(key) } else { key.to_owned() };
    match node.entries.iter().find(|entry| form != Form::List && !seen.insert(canonical(&entry.key))) {
        Some(repeat) => Err(Fault::new(&repeat.key_bytes, format!("`{}` is given twice", repeat.key))),
        None => Ok(&node.entries),
    }
}

fn required<'a>(node: &'a Node, key: &str) -> Result<&'a Entry, Fault> {
    node.entry(key).ok_or_else(|| match node.entries.iter().find(|entry| strsim::osa_distance(&entry.key, key) <= 2) {
        Some(near) => Fault::new(&near.key_bytes, format!("unknown field `{}`; did you mean `{key}`?", near.key)),
        None => Fault::new(&node.bytes, format!("`{key}` is missing")),
    })
}

pub fn entity_node<'a>(text: &str, root: &'a Node, name: &str) -> Option<&'a Node> {
    let is_named = |node: &&Node| {
        node.entry("name").is_some_and(|entry| matches!(entry.value.value(text), Ok(Value::Text(own)) if own == name))
    };
    root.entry("entities")?.value.entries.iter().map(|entry| &entry.value).find(is_named)
}

/// The struct or map in which a slot is written, if the entity has it.
pub fn slot_parent<'a>(entity: &'a Node, slot: &Slot) -> Option<&'a Node> {
    match slot {
        Slot::Enabled | Slot::Shader => Some(entity),
        Slot::Parameter(_) => Some(&entity.entry("parameters")?.value),
        Slot::Field(_) => Some(component_of(entity).ok()?.1),
    }
}

pub fn slot_entry<'a>(entity: &'a Node, slot: &Slot) -> Option<&'a Entry> {
    slot_parent(entity, slot)?.entry(&slot.to_string())
}
