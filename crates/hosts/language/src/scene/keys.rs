//! The keys that a scene file can have, with what they mean.

use talweg_scene::schema::{ComponentKind, Field, Shape};
use talweg_scene_file::VERSION;

use crate::{Completion, Kind};

pub fn of_scene() -> Vec<Completion> {
    vec![
        Completion::new(
            "version",
            Kind::Member,
            format!("version: {VERSION}"),
            "The version of the format. Change it with `talweg upgrade`.",
        ),
        Completion::new(
            "entities",
            Kind::Member,
            "entities: []",
            "Each has a name and some components. Steps shape the land in this order.",
        ),
    ]
}

pub fn of_entity() -> Vec<Completion> {
    let common = [
        ("name", "\"hills\"", "No other entity may have it."),
        ("enabled", "true", "One that is not stays in the file and does nothing."),
        ("parent", "\"boat\"", "The entity that carries this one along."),
        ("shader", "\"elevation.wgsl\"", "A path from the scene's folder."),
        ("parameters", "{\"strength\": 2}", "Values for the shader's parameters, by name."),
        ("maps", "{\"forest\": \"woods\"}", "For a name in a `@map` of the shader, the field that it reads instead."),
    ];
    let common =
        common.map(|(name, example, doc)| Completion::new(name, Kind::Member, format!("{name}: {example}"), doc));
    let components = ComponentKind::all()
        .iter()
        .map(|kind| Completion::new(kind.name, Kind::Type, format!("{}: ()", kind.name), kind.doc));
    common.into_iter().chain(components).collect()
}

pub fn of_component(kind: &ComponentKind) -> Vec<Completion> {
    let described = |field: &Field| {
        let values = match ((field.shape)(), field.range) {
            (Shape::Choice(choices), _) => format!(" One of: {}.", choices.join(", ")),
            (_, Some((low, high))) => format!(" From {low} to {}.", format!("{high} {}", field.unit).trim_end()),
            _ => String::new(),
        };
        Completion::new(
            field.name,
            Kind::Member,
            format!("{}: {}", field.name, (field.default)()),
            format!("{}{values}", field.doc),
        )
    };
    kind.fields.iter().map(described).collect()
}
