//! The controls that a shader declares, and the bits that carry their values to it.

use std::path::PathBuf;

use naga::{Expression, Handle, Literal, ScalarKind, TypeInner};
use talweg_core::schema::Shape;
use talweg_core::{Diagnostic, Srgb, Value};

use crate::hints::{Hint, Hints};

/// The length of `values` in `contract/state.wgsl`.
pub const MOST_PARAMETERS: usize = 256;
/// Devices allow only so many textures in a stage, and the engine's passes need a dozen.
pub const MOST_TEXTURES: usize = 12;

/// Each parameter has a `vec4u` to itself, so WGSL's packing rules never come into it.
pub type ParameterBits = [u32; 4];

#[derive(Clone, Debug, PartialEq)]
pub enum TextureSource {
    Image {
        file: PathBuf,
        is_srgb: bool,
    },
    /// A mask entity, by name.
    Map(String),
}

#[derive(Clone, Debug)]
pub struct TextureParameter {
    pub source: TextureSource,
    /// Where the hint is written.
    pub site: Diagnostic,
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
        variable: &naga::GlobalVariable,
    ) -> Result<Self, String> {
        let (scalar, count) = match module.types[variable.ty].inner {
            TypeInner::Scalar(scalar) => (scalar.kind, 1),
            TypeInner::Vector { size, scalar } if scalar.kind != ScalarKind::Bool => (scalar.kind, size as usize),
            _ => return Err("a parameter is a `bool`, `f32`, `i32` or `u32`, or a vector of numbers".to_owned()),
        };
        let mut initial = variable.init.map(|init| constant_parts(module, init)).unwrap_or_default();
        initial.resize(count, 0.0);
        let (is_bool, is_float) = (scalar == ScalarKind::Bool, scalar == ScalarKind::Float);
        let numbers = Shape::Numbers { count, whole: !is_float };

        let hint = hints.control.as_ref().map(|(hint, _)| hint);
        let (shape, default) = match hint {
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
            Some(Hint::Colour(_)) if variable.init.is_some() => {
                return Err("`@colour` gives the default, so this takes no initialiser".to_owned());
            }
            Some(Hint::Colour(colour)) => (Shape::Colour, Value::Text(colour.to_string())),
            Some(Hint::Texture(_)) => return Err("this hint goes on a `var name: texture_2d<f32>`".to_owned()),
        };
        let range = if let Some(&Hint::Range(low, high)) = hint { Some((low, high)) } else { None };
        let (tooltip, group) = (hints.tooltip.clone(), hints.group.clone());
        Ok(Self { name, tooltip, group, shape, range, default, scalar, count })
    }

    /// What the variable's type can hold, whatever the hint's range says.
    pub fn type_range(&self) -> Option<(f64, f64)> {
        match self.scalar {
            ScalarKind::Uint => Some((0.0, u32::MAX.into())),
            ScalarKind::Sint => Some((i32::MIN.into(), i32::MAX.into())),
            _ => None,
        }
    }

    pub fn encode(&self, value: &Value) -> Result<ParameterBits, String> {
        let value = self.shape.conform(value, self.type_range())?;
        let numbers = match &self.shape {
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

    /// WGSL that turns `bits`, a `vec4u`, back into this parameter's type.
    pub(crate) fn decoder(&self, bits: &str) -> String {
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
