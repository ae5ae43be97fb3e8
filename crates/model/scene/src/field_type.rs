//! The Rust types that a component's fields can have, and how each is spelt as a `Value`.

use glam::{UVec2, Vec2, Vec3};

use crate::{Srgb, Value};

/// What kind of control a value takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Toggle,
    Numbers {
        count: usize,
        whole: bool,
    },
    /// One number, or `AUTO` for one that suits the terrain.
    NumberOrAuto {
        whole: bool,
    },
    Colour,
    Choice(Vec<String>),
    Text,
    /// The name of a mask entity or of another map, or nothing.
    Mask,
    Gradient,
    Curve,
    Strokes,
    Points,
    Waypoints,
}

pub const AUTO: &str = "auto";

/// Refers to a mask entity, or to another map such as `slope`. Empty for none.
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
    Option<f32>: Shape::NumberOrAuto { whole: false },
        |number| number.map_or(AUTO.into(), |number| number.to_value()),
        |value| value.text().map_or_else(|_| f32::from_value(value).map(Some), |_| Ok(None));
    Option<u32>: Shape::NumberOrAuto { whole: true },
        |count| count.map_or(AUTO.into(), |count| count.to_value()),
        |value| value.text().map_or_else(|_| u32::from_value(value).map(Some), |_| Ok(None));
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

/// Declares an enum that scene files spell as text.
#[macro_export]
macro_rules! choice {
    ($ty:ident { $($variant:ident as $name:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
