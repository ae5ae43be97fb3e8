//! `--set ENTITY.NAME=VALUE`.

use std::fmt;
use std::str::FromStr;

use hecs::Entity;
use talweg_core::suggestion;

use crate::schema::{Shape, same_name};
use crate::{Scene, Slot, UserComponents, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    path: String,
    value: String,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=') {
            Some((path, value)) if path.contains('.') => Ok(Self::new(path, value)),
            _ => Err("expected ENTITY.NAME=VALUE, such as ground.seed=7".to_owned()),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--set {}={}", self.path, self.value)
    }
}

impl Setting {
    pub fn new(path: &str, value: &str) -> Self {
        Self { path: path.trim().to_owned(), value: value.trim().to_owned() }
    }

    /// The entity that is meant, and the rest of the path. Names may hold dots, so the longest wins.
    pub fn entity(&self, scene: &Scene) -> Result<(Entity, &str), String> {
        let splits = || self.path.match_indices('.').map(|(at, _)| (&self.path[..at], &self.path[at + 1..]));
        let known = splits().rfind(|(name, _)| scene.has_entity(name));
        let (name, rest) = known.or_else(|| splits().next()).ok_or("expected ENTITY.NAME, such as ground.seed")?;
        Ok((scene.find(name)?, rest))
    }

    /// The slot and value that this setting stands for, given the names and shapes of the entity's shader parameters
    /// and, as `Component.member`, those of the members of users' components.
    pub fn meaning(&self, scene: &Scene, parameters: &[(&str, &Shape)]) -> Result<(Slot, Value), String> {
        let (entity, name) = self.entity(scene)?;
        let kinds = scene.kinds(entity);
        let as_field = |name: &str| {
            let (kind, field) = kinds.field(name)?;
            Ok::<_, String>((scene.slot_of(entity, kind, field.name), (field.shape)()))
        };
        let exact = parameters.iter().find(|(other, _)| *other == name);
        let parameter = exact.or_else(|| parameters.iter().find(|(other, _)| same_name(other, name)));
        let (slot, shape) = match (name.split_once('.'), parameter) {
            (Some((component, member)), Some(&(_, shape))) => {
                (Slot::Member(component.to_owned(), member.to_owned()), shape.clone())
            }
            (Some((component, _)), None) if UserComponents::is_name(component) => {
                let members = parameters.iter().map(|(name, _)| *name).filter(|name| name.contains('.'));
                return Err(format!("no `@component` has a member `{name}`{}", suggestion(name, members)));
            }
            (Some((component, _)), _) if kinds.iter().all(|kind| kind.name != component) => {
                return Err(format!("`{}` has no component `{component}`; it has `{kinds}`", scene.name(entity)));
            }
            (Some(_), _) => as_field(name)?,
            (None, Some(&(name, shape))) => (Slot::Parameter(name.to_owned()), shape.clone()),
            (None, None) if name == "enabled" => (Slot::Enabled, Shape::Toggle),
            (None, None) if name == "shader" => (Slot::Shader, Shape::Text),
            (None, None) if name == "parent" => (Slot::Parent, Shape::Text),
            (None, None) if kinds.iter().any(|kind| kind.field(name).is_ok()) => as_field(name)?,
            (None, None) => {
                let valid =
                    parameters.iter().map(|(name, _)| *name).chain(kinds.fields().map(|(.., field)| field.name));
                return Err(format!(
                    "`{}` has no parameter or field `{name}`{}",
                    scene.name(entity),
                    suggestion(name, valid)
                ));
            }
        };
        Ok((slot, self.value_as(&shape)))
    }

    /// Parses the value for a shape. A shell strips quotes and parentheses, so both are optional.
    fn value_as(&self, shape: &Shape) -> Value {
        let as_text = || Value::Text(ron::from_str(&self.value).unwrap_or_else(|_| self.value.clone()));
        match shape {
            Shape::Text | Shape::Mask | Shape::Colour | Shape::Choice(_) => as_text(),
            Shape::Toggle => ron::from_str(&self.value.to_lowercase()).unwrap_or_else(|_| as_text()),
            Shape::Gradient | Shape::Curve | Shape::Strokes | Shape::Points | Shape::Waypoints => {
                ron::from_str(&self.value).unwrap_or_else(|_| as_text())
            }
            Shape::Numbers { .. } | Shape::NumberOrAuto { .. } => {
                let parts = self.value.trim_matches(['(', ')', '[', ']']).split([',', 'x', 'X']);
                let numbers: Result<_, _> = parts.map(|part| part.trim().parse()).collect();
                numbers.map_or_else(|_| as_text(), Value::from_numbers)
            }
        }
    }
}
