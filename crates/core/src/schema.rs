//! What each component's fields are called and may hold.
//!
//! One declaration serves the scene file, `--set`, the inspector and the manual.

use std::sync::LazyLock;

use hecs::{Entity, World};
#[doc(hidden)]
pub use {hecs, inventory};

pub use crate::field_type::{AUTO, FieldType, MaskName, Shape};
pub use crate::spelling::{same_name, with_colour};
use crate::{Curve, Gradient, Points, Srgb, Stroke, Value, suggestion};

impl Shape {
    /// Checks a value against this shape and an inclusive range, and gives its one canonical spelling.
    pub fn conform(&self, value: &Value, range: Option<(f64, f64)>) -> Result<Value, String> {
        Ok(match self {
            Self::Toggle => Value::Bool(value.bool()?),
            Self::Colour => Value::Text(value.text()?.parse::<Srgb>()?.to_string()),
            Self::Choice(choices) => Value::Text(choices[value.choice(choices)?].clone()),
            Self::Text | Self::Mask => Value::Text(value.text()?.to_owned()),
            Self::Gradient => Gradient::from_value(value)?.to_value(),
            Self::Curve => Curve::from_value(value)?.to_value(),
            Self::Points => Points::from_value(value)?.to_value(),
            Self::Strokes => {
                Value::List(value.items(|item| Ok(Stroke::from_value(item)?.to_value()))?.into_iter().collect())
            }
            &Self::NumberOrAuto { whole } => match value.text() {
                Ok(word) if word.eq_ignore_ascii_case(AUTO) => AUTO.into(),
                Ok(_) => return Err(format!("expected a number or \"{AUTO}\", found {value}")),
                Err(_) => value.within(1, whole, range)?,
            },
            &Self::Numbers { count, whole } => value.within(count, whole, range)?,
        })
    }
}

pub struct Field {
    /// The name in scene files. It is part of the format, as are the defaults.
    pub name: &'static str,
    pub doc: &'static str,
    pub unit: &'static str,
    pub range: Option<(f64, f64)>,
    pub shape: fn() -> Shape,
    /// The default in format version 1, and in later versions unless `version_2` overrides it.
    pub default: fn() -> Value,
    pub version_2: Option<fn() -> Value>,
    pub get: fn(&World, Entity) -> Option<Value>,
    pub set: fn(&mut World, Entity, &Value) -> Result<(), String>,
}

impl Field {
    pub fn default_in(&self, version: u32) -> Value {
        match self.version_2 {
            Some(newer_default) if version >= 2 => newer_default(),
            _ => (self.default)(),
        }
    }
}

/// What a kind of component is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// A step of the stack that shapes the land.
    Shape,
    /// A step of the stack that adds one landform.
    Landform,
    /// A step of the stack that erodes the land.
    Erosion,
    /// A step of the stack that runs a solver that comes with Talweg.
    Nature,
    /// A step of the stack that runs a user's simulation.
    Process,
    /// A component that produces a field, named after its entity.
    Field,
    /// Part of the running water. One such component is enough to make a scene simulate.
    Water,
    Weather,
    Dressing,
    Scene,
}

impl Group {
    pub const ALL: [Self; 10] = [
        Self::Shape,
        Self::Landform,
        Self::Erosion,
        Self::Nature,
        Self::Process,
        Self::Field,
        Self::Water,
        Self::Weather,
        Self::Dressing,
        Self::Scene,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// A scene has at most one enabled component of this kind.
    Single,
    /// The component's `position` is the entity's. All placed components share it, and a `parent` carries it along.
    Placed,
}

pub struct ComponentKind {
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: &'static [Field],
    pub group: Group,
    pub properties: &'static [Property],
    pub insert_default: fn(&mut World, Entity),
    pub remove: fn(&mut World, Entity),
    pub add_copy: fn(&World, Entity, &mut hecs::EntityBuilder),
    /// Whether two entities both have this component, with equal fields.
    pub is_alike: fn([(&World, Entity); 2]) -> bool,
}

impl PartialEq for ComponentKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for ComponentKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// What `component!` registers, from any crate.
pub struct Registration(pub &'static ComponentKind);
inventory::collect!(Registration);

impl ComponentKind {
    /// Every registered kind, sorted by group and then by name.
    pub fn all() -> &'static [&'static Self] {
        static ALL: LazyLock<Vec<&ComponentKind>> = LazyLock::new(|| {
            let mut all: Vec<_> = inventory::iter::<Registration>().map(|registration| registration.0).collect();
            all.sort_by_key(|kind| (kind.group, kind.name));
            assert!(all.len() <= u128::BITS as usize, "`Kinds` has a bit for each");
            all
        });
        &ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().copied().find(|kind| kind.name == name)
    }

    /// Gives an entity this component, with the defaults of a format version.
    pub(crate) fn insert(&self, world: &mut World, entity: Entity, version: u32) {
        (self.insert_default)(world, entity);
        for field in self.fields.iter().filter(|field| field.version_2.is_some()) {
            _ = (field.set)(world, entity, &field.default_in(version));
        }
    }

    pub fn is_single(&self) -> bool {
        self.properties.contains(&Property::Single)
    }

    pub fn is_placed(&self) -> bool {
        self.properties.contains(&Property::Placed)
    }

    /// Whether a field of this kind is the entity's own position.
    pub fn shares(&self, field: &Field) -> bool {
        self.is_placed() && field.name == "position"
    }

    pub fn is_in_stack(&self) -> bool {
        matches!(self.group, Group::Shape | Group::Landform) || self.simulates()
    }

    /// Whether this kind is a step that is too slow to follow the clock or to be part of a first preview.
    pub fn simulates(&self) -> bool {
        self.group == Group::Process || self.erodes()
    }

    pub fn erodes(&self) -> bool {
        matches!(self.group, Group::Erosion | Group::Nature)
    }

    pub fn field(&self, name: &str) -> Result<&'static Field, String> {
        let found = self.fields.iter().find(|field| same_name(field.name, name));
        found.ok_or_else(|| {
            format!("`{}` has no field `{name}`{}", self.name, suggestion(name, self.fields.iter().map(|f| f.name)))
        })
    }
}

/// The kinds of component on one entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u128);

impl Kinds {
    pub fn of(kind: &ComponentKind) -> Self {
        Self(ComponentKind::all().iter().position(|other| *other == kind).map_or(0, |index| 1 << index))
    }

    pub fn with(self, kind: &ComponentKind) -> Self {
        Self(self.0 | Self::of(kind).0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn has(self, kind: &ComponentKind) -> bool {
        self.iter().any(|other| other == kind)
    }

    /// The kinds, in the order of `ComponentKind::all`.
    pub fn iter(self) -> impl Iterator<Item = &'static ComponentKind> + Clone {
        let remaining = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        remaining.take_while(|&bits| bits != 0).map(|bits| ComponentKind::all()[bits.trailing_zeros() as usize])
    }

    /// The kind that is a step of the stack. An entity has at most one.
    pub fn step(self) -> Option<&'static ComponentKind> {
        self.iter().find(|kind| kind.is_in_stack())
    }

    /// The kind that produces a field. An entity has at most one.
    pub fn field_maker(self) -> Option<&'static ComponentKind> {
        self.iter().find(|kind| kind.group == Group::Field)
    }

    pub fn is_placed(self) -> bool {
        self.iter().any(ComponentKind::is_placed)
    }

    /// Each field once, with the name by which `field` finds it.
    pub fn fields(self) -> impl Iterator<Item = (String, &'static ComponentKind, &'static Field)> {
        let first_placed = self.iter().find(|kind| kind.is_placed());
        let all = self.iter().flat_map(|kind| kind.fields.iter().map(move |field| (kind, field)));
        all.filter(move |&(kind, field)| !kind.shares(field) || Some(kind) == first_placed).map(move |(kind, field)| {
            let is_unambiguous = self.0.is_power_of_two() || self.field(field.name).is_ok();
            (if is_unambiguous { field.name.to_owned() } else { format!("{}.{}", kind.name, field.name) }, kind, field)
        })
    }

    /// Finds a field by `COMPONENT.FIELD`, or by the field's name alone if that is unambiguous.
    pub fn field(self, name: &str) -> Result<(&'static ComponentKind, &'static Field), String> {
        if let Some((component, name)) = name.split_once('.') {
            let kind = self.iter().find(|kind| kind.name == component);
            let kind = kind.ok_or_else(|| format!("it has no component `{component}`; it has `{self}`"))?;
            return Ok((kind, kind.field(name)?));
        }
        let all = self.iter().flat_map(|kind| kind.fields.iter().map(move |field| (kind, field)));
        let mut found = all.clone().filter(|(_, field)| same_name(field.name, name));
        let Some((kind, field)) = found.next() else {
            return Err(format!(
                "`{self}` has no field `{name}`{}",
                suggestion(name, all.map(|(_, field)| field.name))
            ));
        };
        match found.find(|(other, other_field)| !(kind.shares(field) && other.shares(other_field))) {
            Some((other, _)) => Err(format!("`{name}` may be `{}.{name}` or `{}.{name}`", kind.name, other.name)),
            None => Ok((kind, field)),
        }
    }
}

impl std::fmt::Display for Kinds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.iter().map(|kind| kind.name).collect::<Vec<_>>().join(" + "))
    }
}

/// A component that scene files can hold.
pub trait Described: hecs::Component + Clone + Default {
    const KIND: &'static ComponentKind;
}

/// Declares and registers a component: `Type as "file name" in Group`, and each `Property` after a comma. Each field
/// is `rust_name as "file name": Type = default, low..=high, "unit";`. Put `#[version_2 = default]` before a field
/// whose default differs in version 2.
#[macro_export]
macro_rules! component {
    (
        $(#[doc = $doc:literal])+
        $ty:ident as $name:literal in $group:ident $(, $property:ident)* {$(
            $(#[doc = $field_doc:literal])+
            $(#[version_2 = $newer:expr])?
            $field:ident as $field_name:literal: $field_ty:ty = $default:expr
                $(, $low:literal..=$high:literal $(, $unit:literal)?)?;
        )*}
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Debug, PartialEq)]
        pub struct $ty {$(
            $(#[doc = $field_doc])+
            pub $field: $field_ty,
        )*}

        impl Default for $ty {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                $(std::hash::Hash::hash(&$crate::schema::FieldType::to_value(&self.$field), state);)*
            }
        }

        $crate::schema::inventory::submit!($crate::schema::Registration(<$ty as $crate::schema::Described>::KIND));

        impl $crate::schema::Described for $ty {
            const KIND: &'static $crate::schema::ComponentKind = &$crate::schema::ComponentKind {
                name: $name,
                doc: concat!($($doc),+).trim_ascii(),
                group: $crate::schema::Group::$group,
                properties: &[$($crate::schema::Property::$property),*],
                insert_default: |world, entity| _ = world.insert_one(entity, $ty::default()),
                remove: |world, entity| _ = world.remove_one::<$ty>(entity),
                add_copy: |world, entity, builder| {
                    if let Ok(component) = world.get::<&$ty>(entity) {
                        builder.add($ty::clone(&component));
                    }
                },
                is_alike: |both| {
                    let [a, b] = both.map(|(world, entity)| world.get::<&$ty>(entity));
                    matches!((a, b), (Ok(a), Ok(b)) if *a == *b)
                },
                fields: &[$($crate::schema::Field {
                    name: $field_name,
                    doc: concat!($($field_doc),+).trim_ascii(),
                    unit: concat!($($($unit)?)?),
                    range: [$(($low as f64, $high as f64))?].first().copied(),
                    shape: <$field_ty as $crate::schema::FieldType>::shape,
                    default: || $crate::schema::FieldType::to_value(&$ty::default().$field),
                    version_2: [$((|| <$field_ty as $crate::schema::FieldType>::to_value(&$newer)) as fn() -> _)?]
                        .first()
                        .copied(),
                    get: |world, entity| {
                        Some($crate::schema::FieldType::to_value(&world.get::<&$ty>(entity).ok()?.$field))
                    },
                    set: |world, entity, value| {
                        let mut component = world.get::<&mut $ty>(entity).map_err(|error| error.to_string())?;
                        component.$field = $crate::schema::FieldType::from_value(value)?;
                        Ok(())
                    },
                }),*],
            };
        }
    };
}
