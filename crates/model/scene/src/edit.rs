//! The one way in which a scene changes.

use std::fmt;

use hecs::Entity;
use talweg_core::limits;

use crate::schema::{ComponentKind, Described, FieldType, Kinds};
use crate::{
    Disabled, MapBindings, Name, Parameters, Parent, Scene, ShaderFile, UserComponents, Value, components, property,
};

/// A place on an entity that holds a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Enabled,
    Parent,
    Shader,
    /// A component's field, named as `Kinds::field` expects.
    Field(String),
    Parameter(String),
    /// The name in a `@map` hint.
    Map(String),
    /// Holds `true` while the entity has this component of the user's.
    Component(String),
    /// A member of a user's component. Setting it gives the entity the component.
    Member(String, String),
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
            Self::Parent => "parent",
            Self::Shader => "shader",
            Self::Field(name) | Self::Parameter(name) | Self::Component(name) => name,
            Self::Member(component, member) => return write!(f, "{component}.{member}"),
            Self::Map(name) => return write!(f, "@map({name})"),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub entity: String,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Sets a slot's value. `None` resets the slot to its default.
    Set(Slot, Option<Value>),
    /// Adds an item to the end of a field that is a list. History then holds the item, and not the list again.
    Push(&'static str, Value),
    /// Removes the last item of a field that is a list.
    Pop(&'static str),
    /// Adds an entity with the kind's defaults, at an index in the order.
    Add(&'static ComponentKind, usize),
    Remove,
    /// Gives the entity one more component, with its defaults.
    Attach(&'static ComponentKind),
    Detach(&'static ComponentKind),
    Rename(String),
    Move(usize),
}

impl Edit {
    /// The edits that add an entity with this component at `index` in the order. `name` gets a number if it is taken.
    pub fn adding<T: Described>(scene: &Scene, name: &str, index: usize, component: &T) -> Vec<Self> {
        let name = scene.free_name(name);
        [Self::new(&name, Change::Add(T::KIND, index))].into_iter().chain(Self::fields(&name, component)).collect()
    }

    pub fn new(entity: &str, change: Change) -> Self {
        Self { entity: entity.to_owned(), change }
    }

    pub fn set(entity: &str, slot: Slot, value: Option<Value>) -> Self {
        Self::new(entity, Change::Set(slot, value))
    }

    pub fn field(entity: &str, field: &str, value: &impl FieldType) -> Self {
        Self::set(entity, Slot::field(field), Some(value.to_value()))
    }

    pub fn enable(entity: &str, is_enabled: bool) -> Self {
        Self::set(entity, Slot::Enabled, Some(Value::Bool(is_enabled)))
    }

    /// The edits that give an entity all of a component's fields.
    pub fn fields<T: Described>(entity: &str, component: &T) -> Vec<Self> {
        let mut world = hecs::World::new();
        let holder = world.spawn((component.clone(),));
        T::KIND
            .fields
            .iter()
            .map(|field| Self::set(entity, Slot::field(field.name), (field.get)(&world, holder)))
            .collect()
    }

    pub fn slot(&self) -> Option<&Slot> {
        if let Change::Set(slot, _) = &self.change { Some(slot) } else { None }
    }
}

impl UserComponents {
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
    fn change_user_components(&mut self, entity: Entity, change: impl FnOnce(&mut UserComponents)) {
        let mut components = self.get(entity).unwrap_or_default();
        change(&mut components);
        if components.0.is_empty() {
            _ = self.world.remove_one::<UserComponents>(entity);
        } else {
            _ = self.world.insert_one(entity, components);
        }
    }

    /// The edits that give a component's members the values that they have now.
    fn members_as_edits(&self, entity: Entity, component: &str) -> Vec<Edit> {
        let members = self.get::<UserComponents>(entity).unwrap_or_default().0.remove(component).unwrap_or_default();
        let name = self.name(entity);
        let edit = |(member, value)| Edit::set(&name, Slot::Member(component.to_owned(), member), Some(value));
        members.into_iter().map(edit).collect()
    }

    /// Makes all of the edits or, on an error, none. Returns the edits that undo them.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<Vec<Edit>, String> {
        let mut undos = Vec::new();
        let mut outcome = Ok(());
        for edit in edits {
            match self.change(edit) {
                Ok(undo) => undos.push(undo),
                Err(cause) => {
                    outcome = Err(cause);
                    break;
                }
            }
        }
        let undo: Vec<_> = undos.into_iter().rev().flatten().collect();
        if let Err(cause) = outcome.and_then(|()| self.check_kinds()) {
            for edit in &undo {
                self.change(edit)?;
            }
            return Err(cause);
        }
        Ok(undo)
    }

    fn check_kinds(&self) -> Result<(), String> {
        if let Some(kind) = components::IMPLIED.iter().find(|kind| !self.has_any(kind)) {
            return Err(format!("every scene has a `{}`; disable it instead", kind.name));
        }
        match self.inconsistency() {
            Some((.., cause)) => Err(cause),
            None => Ok(()),
        }
    }

    /// A slot whose value is valid alone but conflicts with other entities, and why.
    pub fn inconsistency(&self) -> Option<(Entity, Slot, String)> {
        if let Some((entity, cause)) = self.duplicate_singleton() {
            return Some((entity, Slot::Enabled, cause));
        }
        let (entity, cause) = self.hierarchy().bad_parent()?;
        Some((entity, Slot::Parent, cause))
    }

    /// Makes one edit, which may leave the scene with an `inconsistency`. Returns the edits that undo it.
    pub fn change(&mut self, edit: &Edit) -> Result<Vec<Edit>, String> {
        let name = edit.entity.as_str();
        if let Change::Add(kind, _) = edit.change {
            if self.order.len() >= limits::ENTITIES {
                return Err(format!("a scene is limited to {} entities", limits::ENTITIES));
            }
            self.spawn(name, kind)?;
        }
        let entity = self.find(name)?;
        Ok(match &edit.change {
            Change::Set(slot, value) => {
                let before = self.value(entity, slot);
                let mut undo = vec![Edit::set(name, slot.clone(), before.clone())];
                match slot {
                    Slot::Component(component) => undo.extend(self.members_as_edits(entity, component)),
                    Slot::Member(component, _) if self.value(entity, &Slot::Component(component.clone())).is_none() => {
                        undo.push(Edit::set(name, Slot::Component(component.clone()), None));
                    }
                    _ => {}
                }
                self.set(entity, slot, value.as_ref())?;
                if self.value(entity, slot) == before { Vec::new() } else { undo }
            }
            Change::Push(path, item) => {
                let (_, field) = self.kinds(entity).field(path)?;
                let item = (field.shape)().conform(&Value::list_of([item.clone()]), None)?.list()?;
                let items = (field.get)(&self.world, entity).unwrap_or_else(field.default).list()?;
                (field.set)(&mut self.world, entity, &Value::list_of(items.iter().chain(&*item).cloned()))?;
                vec![Edit::new(name, Change::Pop(path))]
            }
            Change::Pop(path) => {
                let (_, field) = self.kinds(entity).field(path)?;
                let items = (field.get)(&self.world, entity).unwrap_or_else(field.default).list()?;
                let Some((last, rest)) = items.split_last() else { return Ok(Vec::new()) };
                (field.set)(&mut self.world, entity, &Value::list_of(rest.iter().cloned()))?;
                vec![Edit::new(name, Change::Push(path, last.clone()))]
            }
            &Change::Add(_, index) => {
                self.place(entity, index);
                vec![Edit::new(name, Change::Remove)]
            }
            &Change::Attach(kind) => {
                self.attach(entity, kind)?;
                vec![Edit::new(name, Change::Detach(kind))]
            }
            &Change::Detach(kind) => self.detach(entity, kind)?,
            &Change::Move(index) => vec![Edit::new(name, Change::Move(self.place(entity, index)))],
            Change::Remove => {
                let undo = self.edits().copy(entity, name, self.index_of(entity));
                self.order.retain(|&other| other != entity);
                self.by_name.remove(name);
                _ = self.world.despawn(entity);
                undo
            }
            Change::Rename(new_name) => {
                self.check_new_name(new_name)?;
                self.by_name.remove(name);
                self.by_name.insert(new_name.clone(), entity);
                _ = self.world.insert_one(entity, Name(new_name.clone()));
                vec![Edit::new(new_name, Change::Rename(name.to_owned()))]
            }
        })
    }

    /// Takes a component off an entity. Returns the edits that put the component back.
    fn detach(&mut self, entity: Entity, kind: &'static ComponentKind) -> Result<Vec<Edit>, String> {
        let name = self.name(entity);
        let kinds = self.kinds(entity);
        let others = kinds.without(Kinds::of(kind));
        if others == kinds {
            return Err(format!("`{name}` has no `{}`", kind.name));
        }
        if others == Kinds::default() {
            return Err(format!("`{name}` needs a component; delete it instead"));
        }
        // Undoing an `Attach` gives the shader back to the component that had it before.
        let has_heir = others.iter().any(|other| property!(other, FallbackShader).is_some());
        if !has_heir && self.edits().detach(entity, kind).len() > 1 {
            return Err(format!("`{name}` still has a shader"));
        }
        let slots = kind.fields.iter().map(|field| Slot::Field(format!("{}.{}", kind.name, field.name)));
        let values =
            slots.filter_map(|slot| self.value(entity, &slot).map(|value| Edit::set(&name, slot, Some(value))));
        let undo = [Edit::new(&name, Change::Attach(kind))].into_iter().chain(values).collect();
        (kind.remove)(&mut self.world, entity);
        _ = self.world.insert_one(entity, others);
        Ok(undo)
    }

    /// The slot of a component's field. The name is `COMPONENT.FIELD` only where the field's name alone is ambiguous.
    pub fn slot_of(&self, entity: Entity, kind: &ComponentKind, field: &str) -> Slot {
        if self.kinds(entity).field(field).is_ok() {
            return Slot::field(field);
        }
        if kind.is_placed()
            && field == "position"
            && let Some(position) = self.hierarchy().position_field(entity)
        {
            return Slot::Field(position);
        }
        Slot::Field(format!("{}.{field}", kind.name))
    }

    /// Every slot of an entity that can hold a value at the moment.
    pub fn slots(&self, entity: Entity) -> Vec<Slot> {
        let fields = self.kinds(entity).fields().map(|(name, ..)| Slot::Field(name));
        let parameters = self.get::<Parameters>(entity).unwrap_or_default().0.into_keys().map(Slot::Parameter);
        let maps = self.get::<MapBindings>(entity).unwrap_or_default().0.into_keys().map(Slot::Map);
        let of_user = self.get::<UserComponents>(entity).unwrap_or_default().slots();
        let of_shader = [Slot::Shader].into_iter().chain(parameters).chain(maps);
        [Slot::Enabled, Slot::Parent].into_iter().chain(fields).chain(of_user).chain(of_shader).collect()
    }

    /// Moves an entity to `index` in the order, and returns its former index.
    fn place(&mut self, entity: Entity, index: usize) -> usize {
        let before = self.index_of(entity);
        self.order.remove(before);
        self.order.insert(index.min(self.order.len()), entity);
        before
    }

    /// The value in a slot, or `None` while it is at its default.
    pub fn value(&self, entity: Entity, slot: &Slot) -> Option<Value> {
        match slot {
            Slot::Enabled => (!self.is_enabled(entity)).then_some(Value::Bool(false)),
            Slot::Parent => self.get::<Parent>(entity).map(|parent| Value::Text(parent.0)),
            Slot::Shader => self.get::<ShaderFile>(entity).map(|file| Value::Text(file.0)),
            Slot::Parameter(name) => self.world.get::<&Parameters>(entity).ok()?.0.get(name).cloned(),
            Slot::Map(name) => self.world.get::<&MapBindings>(entity).ok()?.0.get(name).cloned().map(Value::Text),
            Slot::Component(name) => {
                self.world.get::<&UserComponents>(entity).ok()?.0.get(name).map(|_| Value::Bool(true))
            }
            Slot::Member(component, member) => {
                self.world.get::<&UserComponents>(entity).ok()?.0.get(component)?.get(member).cloned()
            }
            Slot::Field(name) => {
                let (_, field) = self.kinds(entity).field(name).ok()?;
                (field.get)(&self.world, entity).filter(|value| *value != (field.default)())
            }
        }
    }

    /// Sets one slot's value, without checking it against the other entities.
    pub fn set(&mut self, entity: Entity, slot: &Slot, value: Option<&Value>) -> Result<(), String> {
        let kinds = self.kinds(entity);
        let about_slot = |cause: String| format!("`{slot}`: {cause}");
        match (slot, value) {
            (Slot::Shader | Slot::Parameter(_) | Slot::Map(_), Some(_)) if self.shaders().role(entity).is_none() => {
                return Err(format!("a `{kinds}` has no shader"));
            }
            (Slot::Enabled, _) => {
                if value.map_or(Ok(true), Value::bool).map_err(about_slot)? {
                    _ = self.world.remove_one::<Disabled>(entity);
                } else {
                    _ = self.world.insert_one(entity, Disabled);
                }
            }
            (Slot::Parent, _) => match value.map_or(Ok(""), Value::text).map_err(about_slot)? {
                "" => _ = self.world.remove_one::<Parent>(entity),
                name => _ = self.world.insert_one(entity, Parent(name.to_owned())),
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
            (Slot::Map(name), _) => {
                let mut bindings = self.get::<MapBindings>(entity).unwrap_or_default();
                match value.map_or(Ok(""), Value::text).map_err(about_slot)? {
                    "" => bindings.0.remove(name),
                    field => bindings.0.insert(name.clone(), field.to_owned()),
                };
                _ = self.world.insert_one(entity, bindings);
            }
            (Slot::Component(name), Some(_)) => {
                self.change_user_components(entity, |all| _ = all.0.entry(name.clone()).or_default())
            }
            (Slot::Component(name), None) => self.change_user_components(entity, |all| _ = all.0.remove(name)),
            (Slot::Member(component, member), Some(value)) => {
                let value = narrowed(value).map_err(about_slot)?;
                self.change_user_components(entity, |all| {
                    _ = all.0.entry(component.clone()).or_default().insert(member.clone(), value)
                });
            }
            (Slot::Member(component, member), None) => {
                self.change_user_components(entity, |all| {
                    _ = all.0.get_mut(component).map(|members| members.remove(member))
                });
            }
            (Slot::Field(name), _) => {
                let (kind, field) = kinds.field(name)?;
                let value = match value {
                    Some(value) => (field.shape)().conform(value, field.range).map_err(about_slot)?,
                    None => (field.default)(),
                };
                (field.set)(&mut self.world, entity, &value)?;
                for other in kinds.iter().filter(|other| kind.is_shared_position(field) && other.is_placed()) {
                    (other.field(field.name)?.set)(&mut self.world, entity, &value)?;
                }
            }
        }
        Ok(())
    }
}

/// Rounds fractions to what a shader can hold, so that a value is the same after saving and loading.
fn narrowed(value: &Value) -> Result<Value, String> {
    let narrow = |number: f64| {
        let is_whole = number.fract() == 0.0 && number.abs() <= u32::MAX.into();
        if is_whole { number } else { Value::decimal(number as f32) }
    };
    Ok(match value {
        Value::Number(_) => Value::Number(narrow(value.numbers(1)?[0])),
        Value::Vector(parts) if (2..=4).contains(&parts.len()) => {
            Value::Vector(value.numbers(parts.len())?.into_iter().map(narrow).collect())
        }
        Value::Vector(_) => return Err("a vector has 2 to 4 numbers".to_owned()),
        Value::List(_) => Value::list_of(value.items(narrowed)?),
        other => other.clone(),
    })
}
