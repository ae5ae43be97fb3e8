//! The controls that a shader declares, and the bits that carry their values to it.

use naga::{Expression, Handle, Literal, ScalarKind, TypeInner};
use talweg_core::Diagnostic;
use talweg_scene::schema::{Field, FieldType, Shape};
use talweg_scene::{Curve, Gradient, MAX_STOPS, Srgb, Value};

use crate::hints::{Hint, Hints, TextureSource};

pub const MAX_PARAMETERS: usize = 256;
pub const MAX_RAMPS: usize = 16;
/// The length of `values` in `contract/state.wgsl`: the parameters, and then the stops of gradients and curves.
pub const VALUE_SLOTS: usize = MAX_PARAMETERS + MAX_RAMPS * MAX_STOPS;
/// Devices allow only so many textures in a stage, and the engine's passes need a dozen.
pub const MAX_TEXTURES: usize = 12;

/// Each parameter has a `vec4u` to itself, so WGSL's packing rules never come into it.
pub type ParameterBits = [u32; 4];

#[derive(Clone, Debug)]
pub struct TextureParameter {
    pub source: TextureSource,
    /// Where the hint is written.
    pub site: Diagnostic,
    /// Whether Talweg's library declares the texture. Its map is then the built-in field, whatever the scene's masks
    /// are named.
    pub is_of_library: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub tooltip: String,
    pub group: Option<String>,
    pub shape: Shape,
    pub range: Option<(f64, f64)>,
    pub default: Value,
    scalar: ScalarKind,
    count: usize,
}

impl Parameter {
    pub(crate) fn new(
        name: String,
        hints: &Hints,
        module: &naga::Module,
        ty: Handle<naga::Type>,
        initialiser: Option<Handle<Expression>>,
    ) -> Result<Self, String> {
        let hint = hints.control.as_ref().map(|(hint, _)| hint);
        let (scalar, count) = match module.types[ty].inner {
            _ if matches!(hint, Some(Hint::Gradient(_) | Hint::Curve(_))) => (ScalarKind::Uint, 2),
            TypeInner::Scalar(scalar) => (scalar.kind, 1),
            TypeInner::Vector { size, scalar } if scalar.kind != ScalarKind::Bool => (scalar.kind, size as usize),
            _ => return Err("a parameter is a `bool`, `f32`, `i32` or `u32`, or a vector of numbers".to_owned()),
        };
        let mut initial = initialiser.map(|init| constant_parts(module, init)).unwrap_or_default();
        initial.resize(count, 0.0);
        let is_bool = scalar == ScalarKind::Bool;
        let is_float = scalar == ScalarKind::Float;
        let numbers = Shape::Numbers { count, whole: !is_float };

        let (shape, default) = match hint {
            Some(Hint::Gradient(gradient)) => (Shape::Gradient, gradient.to_value()),
            Some(Hint::Curve(curve)) => (Shape::Curve, curve.to_value()),
            Some(Hint::Toggle) if count == 1 => (Shape::Toggle, Value::Bool(initial[0] != 0.0)),
            Some(Hint::Toggle) => return Err("`@toggle` goes on a `bool`".to_owned()),
            None if is_bool => (Shape::Toggle, Value::Bool(initial[0] != 0.0)),
            Some(Hint::Range(..)) if is_bool => return Err("a `bool` takes `@toggle`".to_owned()),
            Some(Hint::Range(..)) | None => (numbers, Value::from_numbers(initial)),
            Some(Hint::Choice(choices)) if count == 1 && !is_bool && !is_float => {
                let chosen = choices.get(initial[0] as usize).filter(|_| initial[0] >= 0.0);
                let chosen =
                    chosen.ok_or_else(|| format!("the choices are numbered from 0 to {}", choices.len() - 1))?;
                (Shape::Choice(choices.clone()), Value::Text(chosen.clone()))
            }
            Some(Hint::Choice(_)) => return Err("`@choice` goes on a `u32` or an `i32`".to_owned()),
            Some(Hint::Colour(_)) if !is_float || count < 3 => return Err("`@colour` goes on a `vec3f`".to_owned()),
            Some(Hint::Colour(_)) if initialiser.is_some() => {
                return Err("`@colour` gives the default, so this takes no initialiser".to_owned());
            }
            Some(Hint::Colour(colour)) => (Shape::Colour, Value::Text(colour.to_string())),
            Some(Hint::Near(..) | Hint::Entity(_)) => unreachable!("these hints make no parameter"),
            Some(Hint::Texture(_)) => return Err("this hint goes on a `var name: texture_2d<f32>`".to_owned()),
        };
        let range = if let Some(&Hint::Range(low, high)) = hint { Some((low, high)) } else { None };
        let tooltip = hints.tooltip.clone();
        let group = hints.group.clone();
        let mut parameter = Self { name, tooltip, group, shape, range, default, scalar, count };
        if let Some(default) = &hints.default {
            let conformed = parameter.shape.conform(default, parameter.type_range());
            parameter.default = conformed.map_err(|cause| format!("`@default`: {cause}"))?;
        }
        Ok(parameter)
    }

    /// A built-in component's field, if WGSL has a type for it.
    pub(crate) fn of_field(field: &Field) -> Option<Self> {
        let Field { name, range, .. } = *field;
        Some(Self {
            tooltip: field.doc.to_owned(),
            range,
            default: (field.default)(),
            ..Self::of_shape(name, (field.shape)())?
        })
    }

    pub(crate) fn of_shape(name: &str, shape: Shape) -> Option<Self> {
        let (scalar, count) = match shape {
            Shape::Toggle => (ScalarKind::Bool, 1),
            Shape::Colour => (ScalarKind::Float, 3),
            Shape::Numbers { count, whole } => (if whole { ScalarKind::Uint } else { ScalarKind::Float }, count),
            _ => return None,
        };
        let default = Value::Number(0.0);
        Some(Self {
            name: name.to_owned(),
            tooltip: String::new(),
            group: None,
            shape,
            range: None,
            default,
            scalar,
            count,
        })
    }

    pub fn word_count(&self) -> usize {
        self.count
    }

    pub fn is_float(&self) -> bool {
        self.scalar == ScalarKind::Float
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        (self.scalar, self.count) == (other.scalar, other.count)
    }

    pub(crate) fn scalar_type(&self) -> &'static str {
        match self.scalar {
            ScalarKind::Bool => "bool",
            ScalarKind::Sint => "i32",
            ScalarKind::Uint => "u32",
            _ => "f32",
        }
    }

    pub fn number_of(&self, word: u32) -> f64 {
        match self.scalar {
            ScalarKind::Float => f32::from_bits(word).into(),
            ScalarKind::Sint => word.cast_signed().into(),
            _ => word.into(),
        }
    }

    /// Undoes `encode`, for all but gradients and curves.
    pub fn decode(&self, words: &[u32]) -> Value {
        let number =
            |&word: &u32| if self.is_float() { Value::decimal(f32::from_bits(word)) } else { self.number_of(word) };
        match &self.shape {
            Shape::Toggle => Value::Bool(self.number_of(words[0]) != 0.0),
            Shape::Choice(choices) if (words[0] as usize) < choices.len() => {
                Value::Text(choices[words[0] as usize].clone())
            }
            Shape::Colour => {
                Value::Text(Srgb::from_linear([0, 1, 2].map(|part| f32::from_bits(words[part])).into()).to_string())
            }
            _ => Value::from_numbers(words[..self.count].iter().map(number).collect()),
        }
    }

    /// What the variable's type can hold, whatever the hint's range says.
    pub fn type_range(&self) -> Option<(f64, f64)> {
        match self.scalar {
            ScalarKind::Uint => Some((0.0, u32::MAX.into())),
            ScalarKind::Sint => Some((i32::MIN.into(), i32::MAX.into())),
            _ => None,
        }
    }

    pub fn is_ramp(&self) -> bool {
        matches!(self.shape, Shape::Gradient | Shape::Curve)
    }

    /// Encodes `value` for the GPU. The stops of a gradient or curve are appended to `stops`, and the returned bits say
    /// where they are.
    pub fn encode(&self, value: &Value, stops: &mut Vec<ParameterBits>) -> Result<ParameterBits, String> {
        let value = self.shape.conform(value, self.type_range())?;
        let numbers = match &self.shape {
            Shape::Gradient | Shape::Curve => {
                let first = stops.len();
                stops.extend(self.stops(&value)?.into_iter().map(|stop| stop.map(f32::to_bits)));
                vec![(MAX_PARAMETERS + first) as f64, (stops.len() - first) as f64]
            }
            Shape::Toggle => vec![f64::from(u8::from(value.bool()?))],
            Shape::Choice(choices) => vec![value.choice(choices)? as f64],
            Shape::Colour => value.text()?.parse::<Srgb>()?.linear().extend(1.0).as_dvec4().to_array().into(),
            _ => value.numbers(self.count)?,
        };
        let bits = |&number: &f64| match self.scalar {
            ScalarKind::Float => (number as f32).to_bits(),
            _ => number as i64 as u32,
        };
        Ok(std::array::from_fn(|part| numbers.get(part).map_or(0, bits)))
    }

    /// The stops of a gradient or curve, each with its position in the first component.
    fn stops(&self, value: &Value) -> Result<Vec<[f32; 4]>, String> {
        if self.shape == Shape::Curve {
            let curve = Curve::from_value(value)?;
            return Ok(curve
                .0
                .iter()
                .enumerate()
                .map(|(index, point)| [point.x, point.y, curve.slope(index), 0.0])
                .collect());
        }
        let stop =
            |(position, colour): (f32, Srgb)| [position, colour.linear().x, colour.linear().y, colour.linear().z];
        Ok(Gradient::from_value(value)?.0.into_iter().map(stop).collect())
    }

    /// WGSL that sets `variable` from `bits`, a `vec4u`.
    pub(crate) fn assignment(&self, variable: &str, bits: &str) -> String {
        format!("{variable}{} = {};", if self.is_ramp() { ".stops" } else { "" }, self.decoder(bits))
    }

    fn decoder(&self, bits: &str) -> String {
        let parts = &"xyzw"[..self.count];
        match self.scalar {
            ScalarKind::Bool => format!("{bits}.x != 0u"),
            ScalarKind::Float => format!("bitcast<vec4f>({bits}).{parts}"),
            ScalarKind::Sint => format!("bitcast<vec4i>({bits}).{parts}"),
            _ => format!("{bits}.{parts}"),
        }
    }
}

/// The numbers in an initialiser that naga has folded. Trailing zeros may be left out.
fn constant_parts(module: &naga::Module, expression: Handle<Expression>) -> Vec<f64> {
    match module.global_expressions[expression] {
        Expression::Literal(Literal::F32(number)) => vec![Value::decimal(number)],
        Expression::Literal(Literal::I32(number)) => vec![number.into()],
        Expression::Literal(Literal::U32(number)) => vec![number.into()],
        Expression::Literal(Literal::Bool(on)) => vec![u8::from(on).into()],
        Expression::Constant(constant) => constant_parts(module, module.constants[constant].init),
        Expression::Splat { size, value } => constant_parts(module, value).repeat(size as usize),
        Expression::Compose { ref components, .. } => {
            components.iter().flat_map(|&component| constant_parts(module, component)).collect()
        }
        Expression::ZeroValue(ty) => match module.types[ty].inner {
            TypeInner::Vector { size, .. } => vec![0.0; size as usize],
            _ => vec![0.0],
        },
        _ => Vec::new(),
    }
}
