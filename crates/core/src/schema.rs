//! What each component's fields are called and may hold.
//!
//! One declaration serves the scene file, `--set`, the inspector and the manual.

use glam::{UVec2, Vec2, Vec3};
use hecs::{Entity, World};

use crate::{Curve, Gradient, Points, Scene, Srgb, Stroke, Tick, Value, suggestion};

/// What kind of control a value takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Toggle,
    Numbers {
        count: usize,
        whole: bool,
    },
    Colour,
    Choice(Vec<String>),
    Text,
    /// The name of a mask entity, or nothing.
    Mask,
    Gradient,
    Curve,
    Strokes,
    Points,
}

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
            &Self::Numbers { count, whole } => {
                let numbers = if whole { value.whole_numbers(count)? } else { value.numbers(count)? };
                let narrow = |number: f64| if whole { number } else { Value::decimal(number as f32) };
                let numbers: Vec<f64> = numbers.into_iter().map(narrow).collect();
                if let Some((low, high)) = range
                    && numbers.iter().any(|number| !(narrow(low)..=narrow(high)).contains(number))
                {
                    return Err(format!("{value} is outside the range {low} to {high}"));
                }
                Value::from_numbers(numbers)
            }
        })
    }
}

/// A field that refers to a mask entity. Empty for none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MaskName(pub String);

/// A Rust type that a field can have.
pub trait FieldType: Sized {
    fn shape() -> Shape;
    fn to_value(&self) -> Value;
    fn from_value(value: &Value) -> Result<Self, String>;
}

macro_rules! field_types {
    ($($ty:ty: $shape:expr, $to:expr, $from:expr;)*) => {$(
        impl FieldType for $ty {
            fn shape() -> Shape {
                $shape
            }
            fn to_value(&self) -> Value {
                let convert: fn(&Self) -> Value = $to;
                convert(self)
            }
            fn from_value(value: &Value) -> Result<Self, String> {
                let convert: fn(&Value) -> Result<Self, String> = $from;
                convert(value)
            }
        }
    )*};
}

field_types! {
    bool: Shape::Toggle, |&on| Value::Bool(on), Value::bool;
    String: Shape::Text, |text| Value::Text(text.clone()), |value| value.text().map(str::to_owned);
    MaskName: Shape::Mask, |name| Value::Text(name.0.clone()), |value| Ok(Self(value.text()?.to_owned()));
    Srgb: Shape::Colour, |colour| Value::Text(colour.to_string()), |value| value.text()?.parse();
    f32: Shape::Numbers { count: 1, whole: false },
        |&number| Value::Number(Value::decimal(number)),
        |value| Ok(value.numbers(1)?[0] as f32);
    u32: Shape::Numbers { count: 1, whole: true },
        |&number| Value::Number(number.into()),
        |value| Ok(value.numbers(1)?[0] as u32);
    Vec2: Shape::Numbers { count: 2, whole: false },
        |vector| Value::Vector(vector.to_array().map(Value::decimal).into()),
        |value| Ok(glam::DVec2::from_slice(&value.numbers(2)?).as_vec2());
    Vec3: Shape::Numbers { count: 3, whole: false },
        |vector| Value::Vector(vector.to_array().map(Value::decimal).into()),
        |value| Ok(glam::DVec3::from_slice(&value.numbers(3)?).as_vec3());
    UVec2: Shape::Numbers { count: 2, whole: true },
        |vector| Value::Vector(vector.as_dvec2().to_array().into()),
        |value| Ok(glam::DVec2::from_slice(&value.numbers(2)?).as_uvec2());
}

pub struct Field {
    /// The name in scene files. It is part of the format, as is the default.
    pub name: &'static str,
    pub doc: &'static str,
    pub unit: &'static str,
    pub range: Option<(f64, f64)>,
    pub shape: fn() -> Shape,
    pub default: fn() -> Value,
    pub(crate) get: fn(&World, Entity) -> Option<Value>,
    pub(crate) set: fn(&mut World, Entity, &Value) -> Result<(), String>,
}

/// What a kind of component is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// A step of the stack that shapes the land.
    Shape,
    /// A step of the stack that erodes it.
    Erosion,
    /// Part of the running water. One of these is enough to make a scene simulate.
    Water,
    Weather,
    Dressing,
    Scene,
}

impl Group {
    pub const ALL: [Self; 6] = [Self::Shape, Self::Erosion, Self::Water, Self::Weather, Self::Dressing, Self::Scene];
}

pub struct ComponentKind {
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: &'static [Field],
    pub group: Group,
    /// Whether a scene has at most one that is enabled.
    pub is_single: bool,
    /// Says what the entities of this kind do in one tick of the clock.
    pub(crate) system: Option<fn(&Scene, &mut Tick)>,
    pub(crate) is_on: fn(&World, Entity) -> bool,
    pub(crate) add_default: fn(&mut hecs::EntityBuilder),
    pub(crate) add_copy: fn(&World, Entity, &mut hecs::EntityBuilder),
    /// Whether two entities both have this component, with equal fields.
    pub(crate) is_alike: fn([(&World, Entity); 2]) -> bool,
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

impl ComponentKind {
    pub fn named(name: &str) -> Option<&'static Self> {
        crate::components::ALL.iter().copied().find(|kind| kind.name == name)
    }

    pub fn is_in_stack(&self) -> bool {
        self.group == Group::Shape || self.erodes()
    }

    pub fn erodes(&self) -> bool {
        self.group == Group::Erosion
    }

    pub fn field(&self, name: &str) -> Result<&'static Field, String> {
        let found = self.fields.iter().find(|field| same_name(field.name, name));
        found.ok_or_else(|| {
            format!("`{}` has no field `{name}`{}", self.name, suggestion(name, self.fields.iter().map(|f| f.name)))
        })
    }
}

/// `color` is accepted wherever a user types `colour`.
pub fn with_colour(typed: &str) -> String {
    typed.replace("color", "colour")
}

/// Whether two names are equal once `color` is read as `colour`.
pub fn same_name(a: &str, b: &str) -> bool {
    a == b || (a.len() != b.len() && with_colour(a) == with_colour(b))
}

/// A component that scene files can hold.
pub trait Described: hecs::Component + Clone + Default {
    const KIND: &'static ComponentKind;
}

/// Declares a component: `Type as "file name" in Group`, with `, single` and `runs system` where they apply. Each field
/// is `rust_name as "file name": Type = default, low..=high, "unit";`.
macro_rules! component {
    (
        $(#[doc = $doc:literal])+
        $ty:ident as $name:literal in $group:ident $(, $single:ident)? $(runs $system:ident)? {$(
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

        impl $crate::schema::Described for $ty {
            const KIND: &'static $crate::schema::ComponentKind = &$crate::schema::ComponentKind {
                name: $name,
                doc: concat!($($doc),+).trim_ascii(),
                group: $crate::schema::Group::$group,
                is_single: !concat!($(stringify!($single))?).is_empty(),
                system: [$($system as fn(&$crate::Scene, &mut $crate::Tick))?].first().copied(),
                is_on: |world, entity| world.get::<&$ty>(entity).is_ok(),
                add_default: |builder| _ = builder.add($ty::default()),
                add_copy: |world, entity, builder| _ = world.get::<&$ty>(entity).map(|own| builder.add($ty::clone(&own))),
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

/// Declares an enum that scene files spell as text.
macro_rules! choice {
    ($ty:ident { $($variant:ident as $name:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $ty {
            $($variant),+
        }

        impl $ty {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const NAMES: &[&str] = &[$($name),+];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::str::FromStr for $ty {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                $crate::schema::FieldType::from_value(&name.into())
            }
        }

        impl $crate::schema::FieldType for $ty {
            fn shape() -> $crate::schema::Shape {
                $crate::schema::Shape::Choice(vec![$($name.to_owned()),+])
            }
            fn to_value(&self) -> $crate::Value {
                self.name().into()
            }
            fn from_value(value: &$crate::Value) -> Result<Self, String> {
                Ok(Self::ALL[value.choice(Self::NAMES)?])
            }
        }
    };
}

pub(crate) use {choice, component};
