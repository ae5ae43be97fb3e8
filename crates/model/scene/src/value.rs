//! The values that fields and shader parameters hold.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use glam::Vec3;
use serde::de;
use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};
use talweg_exact::ExactMath;

/// A value as a scene file or the command line spells it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Number(f64),
    Vector(Vec<f64>),
    /// Any text, including colours, choices, paths and names.
    Text(String),
    /// Strokes, points or stops; or the parts of one of those, if they are not all numbers.
    List(List),
}

/// A shared list, so that a scene and each step of its history can hold a thousand strokes without copying them.
#[derive(Clone, Debug, Default)]
pub struct List(Arc<[Value]>);

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Bool(is_on) => is_on.hash(state),
            Self::Number(number) => number.to_bits().hash(state),
            Self::Vector(numbers) => bytemuck::cast_slice::<_, u64>(numbers).hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(items) => items.0.hash(state),
        }
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Value {
    /// Widens an `f32` by way of the shortest decimal, so that a slider's 0.1 is saved as `0.1`.
    pub fn decimal(number: f32) -> f64 {
        number.to_string().parse().unwrap_or(number.into())
    }

    /// The parts of a number or vector; one number fills every part.
    pub fn numbers(&self, count: usize) -> Result<Vec<f64>, String> {
        let numbers = match self {
            Self::Number(number) => vec![*number; count],
            Self::Vector(numbers) if numbers.len() == count => numbers.clone(),
            Self::Vector(numbers) if count == 1 && numbers.len() == 2 => {
                return Err(format!("expected a number, found {self}; the decimal mark is a point"));
            }
            _ if count == 1 => return Err(format!("expected a number, found {self}")),
            _ => return Err(format!("expected {count} numbers in parentheses, found {self}")),
        };
        let finite = numbers.iter().all(|&number| (number as f32).is_finite());
        if finite { Ok(numbers) } else { Err(format!("expected a finite number, found {self}")) }
    }

    /// Checks that this value is `count` numbers in an inclusive range. Unless `whole`, each is rounded to an `f32`.
    pub(crate) fn within(&self, count: usize, whole: bool, range: Option<(f64, f64)>) -> Result<Self, String> {
        let numbers = if whole { self.whole_numbers(count)? } else { self.numbers(count)? };
        let narrow = |number: f64| if whole { number } else { Self::decimal(number as f32) };
        let numbers: Vec<f64> = numbers.into_iter().map(narrow).collect();
        if let Some((low, high)) = range
            && numbers.iter().any(|number| !(narrow(low)..=narrow(high)).contains(number))
        {
            return Err(format!("{self} is outside the range {low} to {high}"));
        }
        Ok(Self::from_numbers(numbers))
    }

    pub fn whole_numbers(&self, count: usize) -> Result<Vec<f64>, String> {
        let numbers = self.numbers(count)?;
        let whole = numbers.iter().all(|number| number.fract() == 0.0);
        if whole { Ok(numbers) } else { Err(format!("expected a whole number, found {self}")) }
    }

    pub fn from_floats(numbers: &[f32]) -> Self {
        Self::from_numbers(numbers.iter().copied().map(Self::decimal).collect())
    }

    pub fn from_numbers(numbers: Vec<f64>) -> Self {
        match numbers[..] {
            [number] => Self::Number(number),
            _ => Self::Vector(numbers),
        }
    }

    pub fn bool(&self) -> Result<bool, String> {
        match self {
            Self::Bool(on) => Ok(*on),
            _ => Err(format!("expected true or false, found {self}")),
        }
    }

    pub fn text(&self) -> Result<&str, String> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(format!("expected text in quotes, found {self}")),
        }
    }

    pub fn list(&self) -> Result<List, String> {
        match self {
            Self::List(list) => Ok(list.clone()),
            Self::Vector(numbers) if numbers.is_empty() => Ok(List::default()),
            _ => Err(format!("expected a list in square brackets, found {self}")),
        }
    }

    pub fn list_of(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// Reads each item of a list, and says which one is at fault.
    pub fn items<T>(&self, read: impl Fn(&Self) -> Result<T, String>) -> Result<Vec<T>, String> {
        let numbered = |(item, number)| read(item).map_err(|cause| format!("item {number}: {cause}"));
        self.list()?.iter().zip(1..).map(numbered).collect()
    }

    /// The position of this text among `choices`, in any letter case.
    pub fn choice<S: AsRef<str>>(&self, choices: &[S]) -> Result<usize, String> {
        let text = match self {
            Self::Text(text) => text.clone(),
            other => other.to_string(),
        };
        let canonical = |name: &str| crate::spelling::with_colour(&name.to_lowercase());
        let found = choices.iter().position(|choice| canonical(choice.as_ref()) == canonical(&text));
        found.ok_or_else(|| format!("`{text}` is not a choice{}", talweg_core::suggestion(&text, choices)))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// Prints RON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(on) => write!(f, "{on}"),
            // RON reads a long run of digits as an integer, which overflows.
            Self::Number(number) if number.abs() >= 1e15 => write!(f, "{number:e}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Vector(numbers) => {
                let parts: Vec<_> = numbers.iter().map(|&number| Self::Number(number).to_string()).collect();
                write!(f, "({})", parts.join(", "))
            }
            Self::List(list) => {
                let parts = list.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
                let is_record = list.iter().any(|part| !matches!(part, Self::List(_) | Self::Vector(_)));
                if is_record { write!(f, "({parts})") } else { write!(f, "[{parts}]") }
            }
            Self::Text(text) => f.write_str(&ron::to_string(text).map_err(|_| fmt::Error)?),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, numbers in parentheses, true, false or text in quotes")
    }

    fn visit_bool<E: de::Error>(self, on: bool) -> Result<Value, E> {
        Ok(Value::Bool(on))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Value, A::Error> {
        let parts: List = std::iter::from_fn(|| parts.next_element().transpose()).collect::<Result<_, _>>()?;
        let as_number = |part: &Value| if let Value::Number(number) = part { Some(*number) } else { None };
        Ok(parts.iter().map(as_number).collect::<Option<_>>().map_or(Value::List(parts), Value::Vector))
    }
}

/// A colour as files and pickers hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Srgb(pub [u8; 3]);

impl Srgb {
    pub const WHITE: Self = Self([255; 3]);

    pub fn decode(encoded: f32) -> f32 {
        if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).exact_powf(2.4) }
    }

    pub fn encode(linear: f32) -> f32 {
        if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.exact_powf(1.0 / 2.4) - 0.055 }
    }

    pub fn from_linear(linear: Vec3) -> Self {
        Self(linear.to_array().map(|part| (255.0 * Self::encode(part)).round() as u8))
    }

    pub fn linear(self) -> Vec3 {
        Vec3::from_array(self.0.map(|channel| Self::decode(f32::from(channel) / 255.0)))
    }
}

impl FromStr for Srgb {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits: Option<Vec<u8>> =
            text.strip_prefix('#').unwrap_or(text).chars().map(|c| c.to_digit(16).map(|digit| digit as u8)).collect();
        match digits.as_deref() {
            Some(&[r, g, b]) => Ok(Self([r * 17, g * 17, b * 17])),
            Some(&[r1, r0, g1, g0, b1, b0]) => Ok(Self([r1 << 4 | r0, g1 << 4 | g0, b1 << 4 | b0])),
            _ => Err(format!("expected a colour such as #85d534, found `{text}`")),
        }
    }
}

impl fmt::Display for Srgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}
