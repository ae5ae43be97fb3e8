//! Builds a `Scene` from a syntax tree. Every fault has its place in the text.

use std::collections::HashSet;

use talweg_core::{limits, suggestion};
use talweg_scene::components::Marker;
use talweg_scene::schema::{ComponentKind, Described, Kinds, with_colour};
use talweg_scene::{Scene, Slot, UserComponents, Value};

use crate::VERSION;
use crate::syntax::{Entry, Fault, Form, Node};

const ENTITY_KEYS: [&str; 6] = ["name", "enabled", "parent", "shader", "parameters", "maps"];

/// Reads what the text spells out, with today's defaults for the rest, whatever its version.
pub fn scene(text: &str, root: &Node) -> Result<Scene, Fault> {
    let entries = entries_of(root, Form::Struct, "a scene: `(version: 3, entities: [...])`")?;
    // The version comes first: a newer file may be full of things that look like mistakes.
    version(text, root)?;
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
    for entity in entities {
        add_entity(&mut scene, text, &entity.value)?;
    }
    scene.add_implied();
    if let Some((entity, slot, message)) = scene.inconsistency() {
        let node = entity_node(text, root, &scene.name(entity)).unwrap_or(root);
        let culprit = match node.entry("parent") {
            Some(entry) if slot == Slot::Parent => &entry.value,
            _ => node,
        };
        return Err(Fault::new(&culprit.bytes, message));
    }
    Ok(scene)
}

pub fn version(text: &str, root: &Node) -> Result<u32, Fault> {
    let node = &required(root, "version")?.value;
    match node.value(text)? {
        Value::Number(version) if (1..=VERSION).any(|known| version == f64::from(known)) => Ok(version as u32),
        Value::Number(version) if version > f64::from(VERSION) => Err(Fault::new(
            &node.bytes,
            format!(
                "this scene is from a newer Talweg: it has format version {version}, and this one reads up to {VERSION}"
            ),
        )),
        other => Err(Fault::new(&node.bytes, format!("expected a version from 1 to {VERSION}, found {other}"))),
    }
}

fn add_entity(scene: &mut Scene, text: &str, node: &Node) -> Result<(), Fault> {
    let entries = entries_of(node, Form::Struct, "an entity such as `(name: \"sun\", sun: ())`")?;
    let components = components_of(node)?;
    let name_node = &required(node, "name")?.value;
    let first_kind = components.first().map_or(Marker::KIND, |(kind, _)| *kind);
    let spawned = name_node.value(text)?.text().and_then(|name| scene.spawn(name, first_kind));
    let entity = spawned.map_err(|cause| Fault::new(&name_node.bytes, cause))?;

    for &(kind, entry) in components.iter().skip(1) {
        scene.attach(entity, kind).map_err(|cause| Fault::new(&entry.key_bytes, cause))?;
    }
    check_one_position(text, &components)?;

    let mut set = |slot: Slot, entry: &Entry| {
        let value = if matches!(slot, Slot::Component(_)) { Value::Bool(true) } else { entry.value.value(text)? };
        scene.set(entity, &slot, Some(&value)).map_err(|cause| Fault::new(&entry.value.bytes, cause))
    };
    for &(kind, component) in &components {
        for entry in entries_of(&component.value, Form::Struct, "fields in parentheses")? {
            let field = kind.field(&entry.key).map_err(|cause| {
                let misplaced = format!("`{}` goes beside `{}`, not within its parentheses", entry.key, kind.name);
                Fault::new(&entry.key_bytes, if ENTITY_KEYS.contains(&entry.key.as_str()) { misplaced } else { cause })
            })?;
            let path =
                if components.len() > 1 { format!("{}.{}", kind.name, field.name) } else { field.name.to_owned() };
            set(Slot::Field(path), entry)?;
        }
    }
    for entry in entries {
        match entry.key.as_str() {
            "enabled" => set(Slot::Enabled, entry)?,
            "parent" => set(Slot::Parent, entry)?,
            "shader" => set(Slot::Shader, entry)?,
            "parameters" => {
                for parameter in entries_of(&entry.value, Form::Map, "parameters such as `{\"strength\": 2}`")? {
                    set(Slot::Parameter(parameter.key.clone()), parameter)?;
                }
            }
            "maps" => {
                for map in entries_of(&entry.value, Form::Map, "maps such as `{\"forest\": \"woods\"}`")? {
                    set(Slot::Map(map.key.clone()), map)?;
                }
            }
            component if UserComponents::is_name(component) => {
                set(Slot::Component(component.to_owned()), entry)?;
                for member in entries_of(&entry.value, Form::Struct, "members in parentheses")? {
                    set(Slot::Member(component.to_owned(), member.key.clone()), member)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_one_position(text: &str, components: &[(&ComponentKind, &Entry)]) -> Result<(), Fault> {
    let placed = components.iter().filter(|(kind, _)| kind.is_placed());
    let mut written =
        placed.filter_map(|(kind, component)| Some((kind.name, &component.value.entry("position")?.value)));
    let Some((first, position)) = written.next() else { return Ok(()) };
    let numbers = |node: &Node| node.value(text).ok()?.numbers(2).ok();
    match written.find(|(_, other)| numbers(other) != numbers(position)) {
        Some((_, other)) => {
            let cause = format!(
                "an entity has one position, and its `{first}` gives another; for an offset, use a second entity with a `parent`"
            );
            Err(Fault::new(&other.bytes, cause))
        }
        None => Ok(()),
    }
}

/// An entity's built-in components, each with its entry. It is an error to have neither those nor any of the user's.
pub fn components_of(entity: &Node) -> Result<Vec<(&'static ComponentKind, &Entry)>, Fault> {
    let names = || ComponentKind::all().iter().map(|kind| kind.name);
    let mut found = Vec::new();
    for entry in entity.entries.iter().filter(|entry| !ENTITY_KEYS.contains(&entry.key.as_str())) {
        let key = &entry.key;
        if UserComponents::is_name(key) {
            continue;
        }
        let Some(kind) = ComponentKind::named(key) else {
            let hint = suggestion(key, names().chain(ENTITY_KEYS));
            return Err(Fault::new(&entry.key_bytes, format!("an entity has no `{key}`{hint}")));
        };
        found.push((kind, entry));
    }
    if found.is_empty() && !entity.entries.iter().any(|entry| UserComponents::is_name(&entry.key)) {
        let choices = names().collect::<Vec<_>>().join(", ");
        return Err(Fault::new(&entity.bytes, format!("an entity needs one of: {choices}")));
    }
    Ok(found)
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
    if let Some(entry) = node.entry(key) {
        return Ok(entry);
    }
    Err(match node.entries.iter().find(|entry| strsim::osa_distance(&entry.key, key) <= 2) {
        Some(near) => Fault::new(&near.key_bytes, format!("unknown field `{}`; did you mean `{key}`?", near.key)),
        None => Fault::new(&node.bytes, format!("`{key}` is missing")),
    })
}

pub fn entity_node<'a>(text: &str, root: &'a Node, name: &str) -> Option<&'a Node> {
    let is_named = |node: &&Node| {
        node.entry("name")
            .is_some_and(|entry| matches!(entry.value.value(text), Ok(Value::Text(found)) if found == name))
    };
    root.entry("entities")?.value.entries.iter().map(|entry| &entry.value).find(is_named)
}

/// The key of the table in braces that holds a slot. `None` for a slot that is written outside the tables.
pub fn table_of(slot: &Slot) -> Option<&'static str> {
    match slot {
        Slot::Parameter(_) => Some("parameters"),
        Slot::Map(_) => Some("maps"),
        Slot::Enabled | Slot::Parent | Slot::Shader | Slot::Field(_) | Slot::Component(_) | Slot::Member(..) => None,
    }
}

/// The structs or maps of an entity in which a slot can be written, and the slot's key in them. Only a position
/// can be written in several.
pub fn slot_parents<'a>(entity: &'a Node, slot: &Slot) -> (Vec<&'a Node>, String) {
    let parents = match slot {
        Slot::Enabled | Slot::Parent | Slot::Shader | Slot::Component(_) => vec![entity],
        Slot::Member(component, member) => {
            return (Vec::from_iter(entity.entry(component).map(|entry| &entry.value)), member.clone());
        }
        Slot::Parameter(name) | Slot::Map(name) => {
            let table = table_of(slot).and_then(|key| entity.entry(key));
            return (Vec::from_iter(table.map(|entry| &entry.value)), name.clone());
        }
        Slot::Field(path) => {
            let components = components_of(entity).unwrap_or_default();
            let kinds = components.iter().fold(Kinds::default(), |kinds, (kind, _)| kinds.with(kind));
            let Ok((kind, field)) = kinds.field(path) else { return Default::default() };
            let holders = components
                .into_iter()
                .filter(|(other, _)| *other == kind || kind.is_shared_position(field) && other.is_placed());
            return (holders.map(|(_, entry)| &entry.value).collect(), field.name.to_owned());
        }
    };
    (parents, slot.to_string())
}

pub fn slot_entries<'a>(entity: &'a Node, slot: &Slot) -> Vec<&'a Entry> {
    let (parents, key) = slot_parents(entity, slot);
    parents.into_iter().filter_map(|parent| parent.entry(&key)).collect()
}
