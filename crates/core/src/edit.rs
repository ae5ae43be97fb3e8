//! The one way in which a scene changes.

use std::fmt;

use hecs::Entity;

use crate::{Disabled, Parameters, Role, Scene, ShaderFile, Value};

/// A place on an entity that holds a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Enabled,
    Shader,
    Field(String),
    Parameter(String),
}

impl Slot {
    pub fn field(name: &str) -> Self {
        Self::Field(name.to_owned())
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Enabled => "enabled",
            Self::Shader => "shader",
            Self::Field(name) | Self::Parameter(name) => name,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub entity: String,
    pub slot: Slot,
    /// `None` returns the slot to its default.
    pub value: Option<Value>,
}

impl Scene {
    /// Changes one value. On an error the scene is as it was.
    pub fn apply(&mut self, edit: &Edit) -> Result<(), String> {
        let entity = self.find(&edit.entity)?;
        self.set(entity, &edit.slot, edit.value.as_ref())
    }

    /// The value in a slot, or `None` while it is at its default.
    pub fn value(&self, entity: Entity, slot: &Slot) -> Option<Value> {
        match slot {
            Slot::Enabled => (!self.is_enabled(entity)).then_some(Value::Bool(false)),
            Slot::Shader => self.get::<ShaderFile>(entity).map(|file| Value::Text(file.0)),
            Slot::Parameter(name) => self.world.get::<&Parameters>(entity).ok()?.0.get(name).cloned(),
            Slot::Field(name) => {
                let field = self.kind(entity).field(name).ok()?;
                (field.get)(&self.world, entity).filter(|value| *value != (field.default)())
            }
        }
    }

    /// The edits that turn `base` into this scene, for the entities that both have.
    pub fn edits_since(&self, base: &Self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for entity in self.entities() {
            let name = self.name(entity);
            let Some(before) = base.has_entity(&name).then(|| base.find(&name).ok()).flatten() else { continue };
            let mut slots = self.slots(entity);
            let dropped: Vec<_> = base.slots(before).into_iter().filter(|slot| !slots.contains(slot)).collect();
            slots.extend(dropped);
            for slot in slots {
                let value = self.value(entity, &slot);
                if value != base.value(before, &slot) {
                    edits.push(Edit { entity: name.clone(), slot, value });
                }
            }
        }
        edits
    }

    pub(crate) fn set(&mut self, entity: Entity, slot: &Slot, value: Option<&Value>) -> Result<(), String> {
        let kind = self.kind(entity);
        let about_slot = |cause: String| format!("`{slot}`: {cause}");
        match (slot, value) {
            (Slot::Shader | Slot::Parameter(_), Some(_)) if Role::of(kind).is_none() => {
                return Err(format!("a `{}` has no shader", kind.name));
            }
            (Slot::Enabled, _) => match value.map_or(Ok(true), Value::bool).map_err(about_slot)? {
                true => _ = self.world.remove_one::<Disabled>(entity),
                false => _ = self.world.insert_one(entity, Disabled),
            },
            (Slot::Shader, None) => _ = self.world.remove_one::<ShaderFile>(entity),
            (Slot::Shader, Some(value)) => {
                _ = self.world.insert_one(entity, ShaderFile(value.text().map_err(about_slot)?.to_owned()));
            }
            (Slot::Parameter(name), _) => {
                let mut parameters = self.world.get::<&mut Parameters>(entity).map_err(|error| error.to_string())?;
                match value {
                    Some(value) => parameters.0.insert(name.clone(), narrowed(value).map_err(about_slot)?),
                    None => parameters.0.remove(name),
                };
            }
            (Slot::Field(name), _) => {
                let field = kind.field(name)?;
                let value = match value {
                    Some(value) => (field.shape)().conform(value, field.range).map_err(about_slot)?,
                    None => (field.default)(),
                };
                (field.set)(&mut self.world, entity, &value)?;
            }
        }
        Ok(())
    }
}

/// Rounds fractions to what a shader can hold, so that a value is the same after saving and loading.
fn narrowed(value: &Value) -> Result<Value, String> {
    let narrow = |number: f64| match number.fract() == 0.0 && number.abs() <= u32::MAX.into() {
        true => number,
        false => Value::decimal(number as f32),
    };
    Ok(match value {
        Value::Number(_) => Value::Number(narrow(value.numbers(1)?[0])),
        Value::Vector(parts) if (2..=4).contains(&parts.len()) => {
            Value::Vector(value.numbers(parts.len())?.into_iter().map(narrow).collect())
        }
        Value::Vector(_) => return Err("a vector has 2 to 4 numbers".to_owned()),
        other => other.clone(),
    })
}
