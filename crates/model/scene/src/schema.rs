//! What each component's fields are called and may hold.
//!
//! One declaration serves the scene file, `--set`, the inspector and the manual.

use std::sync::LazyLock;

use hecs::{Entity, World};

#[doc(hidden)]
pub use {hecs, inventory};

pub use crate::field_type::{AUTO, FieldType, MaskName, Shape};
pub use crate::property::{Menu, Property};
pub use crate::spelling::{same_name, with_colour};
use crate::{Curve, Gradient, Points, Srgb, Stroke, Value, Waypoints};
use talweg_core::suggestion;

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
            Self::Waypoints => Waypoints::from_value(value)?.to_value(),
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
    pub default: fn() -> Value,
    pub get: fn(&World, Entity) -> Option<Value>,
    pub set: fn(&mut World, Entity, &Value) -> Result<(), String>,
}

pub struct ComponentKind {
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: &'static [Field],
    pub menu: Menu,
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
    /// Every registered kind, sorted by menu and then by name.
    pub fn all() -> &'static [&'static Self] {
        static ALL: LazyLock<Vec<&ComponentKind>> = LazyLock::new(|| {
            let mut all: Vec<_> = inventory::iter::<Registration>().map(|registration| registration.0).collect();
            all.sort_by_key(|kind| (kind.menu, kind.name));
            assert!(all.len() <= u128::BITS as usize, "`Kinds` has a bit for each");
            all
        });
        &ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().copied().find(|kind| kind.name == name)
    }

    /// Whether a field of this kind is the entity's own position.
    pub fn is_shared_position(&self, field: &Field) -> bool {
        self.is_placed() && field.name == "position"
    }

    pub fn field(&self, name: &str) -> Result<&'static Field, String> {
        let found = self.fields.iter().find(|field| same_name(field.name, name));
        found.ok_or_else(|| {
            format!("`{}` has no field `{name}`{}", self.name, suggestion(name, self.fields.iter().map(|f| f.name)))
        })
    }
}

/// Defines a method of `ComponentKind` for each pattern: whether the kind has such a property.
macro_rules! flags {
    ($($(#[$doc:meta])* $method:ident: $pattern:pat,)+) => {
        impl ComponentKind {$(
            $(#[$doc])*
            pub fn $method(&self) -> bool {
                self.properties.iter().any(|property| matches!(property, $pattern))
            }
        )+}
    };
}

flags! {
    is_single: Property::Single,
    is_placed: Property::Placed,
    moves_itself: Property::MovesItself,
    animates: Property::Animates,
    is_open_to_systems: Property::OpenToSystems,
    draws_model: Property::DrawsModel,
    is_in_stack: Property::Shapes | Property::BuiltLast(_) | Property::Landform | Property::Erodes | Property::NaturalProcess | Property::UserProcess,
    /// Whether this kind is a step that is too slow to follow the clock or to be part of a first preview.
    simulates: Property::Erodes | Property::NaturalProcess | Property::UserProcess,
    /// Whether this kind is a step that is left out when erosion is switched off.
    erodes: Property::Erodes | Property::NaturalProcess,
    shapes: Property::Shapes,
    is_landform: Property::Landform,
    is_natural_process: Property::NaturalProcess,
    is_user_process: Property::UserProcess,
    is_built_last: Property::BuiltLast(_),
    seeds_runs: Property::SeedsRuns,
    masks_itself: Property::MasksItself,
    confines: Property::Confines,
    can_be_confined: Property::CanBeConfined | Property::Confines,
    can_run_live: Property::CanRunLive,
    lays_cover: Property::LaysCover,
    makes_lakes: Property::MakesLakes | Property::FillsHollows,
    fills_hollows: Property::FillsHollows,
    is_measured_in_samples: Property::MeasuredInSamples,
    finds_points: Property::FindsPoints,
    gives_field: Property::GivesField | Property::GivesMask,
    gives_mask: Property::GivesMask | Property::Confines,
    gives_hardness: Property::GivesHardness,
    runs_water: Property::RunsWater,
    controls_water: Property::ControlsWater,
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
        self.iter().find(|kind| kind.gives_field()).or_else(|| self.iter().find(|kind| kind.confines()))
    }

    pub fn is_placed(self) -> bool {
        self.iter().any(ComponentKind::is_placed)
    }

    /// Each field once, with the name by which `field` finds it.
    pub fn fields(self) -> impl Iterator<Item = (String, &'static ComponentKind, &'static Field)> {
        let first_placed = self.iter().find(|kind| kind.is_placed());
        let all = self.iter().flat_map(|kind| kind.fields.iter().map(move |field| (kind, field)));
        all.filter(move |&(kind, field)| !kind.is_shared_position(field) || Some(kind) == first_placed).map(
            move |(kind, field)| {
                let is_unambiguous = self.0.is_power_of_two() || self.field(field.name).is_ok();
                (
                    if is_unambiguous { field.name.to_owned() } else { format!("{}.{}", kind.name, field.name) },
                    kind,
                    field,
                )
            },
        )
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
        match found
            .find(|(other, other_field)| !(kind.is_shared_position(field) && other.is_shared_position(other_field)))
        {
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

/// Declares and registers a component: `Type as "file name" in Menu`, and each `Property` after a comma. Each field
/// is `rust_name as "file name": Type = default, low..=high, "unit";`.
#[macro_export]
macro_rules! component {
    (
        $(#[doc = $doc:literal])+
        $ty:ident as $name:literal in $menu:ident $(, $property:ident $(($($argument:expr),+))?)* {$(
            $(#[doc = $field_doc:literal])+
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
                menu: $crate::schema::Menu::$menu,
                properties: &[$($crate::schema::Property::$property $(($($argument),+))?),*],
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
