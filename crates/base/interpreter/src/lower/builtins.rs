//! WGSL's numeric built-in functions, each by the formula in the specification. Land depends on the order of every
//! operation here, so it must never change.

use naga::{MathFunction, ScalarKind, TypeInner};

use super::operators::for_kind;
use super::types::kind_of;
use super::{Lowering, Result, Scalars};
use crate::code::{Code, Id};
use crate::operations::Binary::*;
use crate::operations::{Binary, SIGN, Unary};

fn as_unary(function: MathFunction) -> Option<Unary> {
    Some(match function {
        MathFunction::Floor => Unary::Floor,
        MathFunction::Ceil => Unary::Ceil,
        MathFunction::Trunc => Unary::Trunc,
        MathFunction::Round => Unary::Round,
        MathFunction::Sqrt => Unary::Sqrt,
        MathFunction::Sin => Unary::Sin,
        MathFunction::Cos => Unary::Cos,
        MathFunction::Tan => Unary::Tan,
        MathFunction::Asin => Unary::Asin,
        MathFunction::Acos => Unary::Acos,
        MathFunction::Sinh => Unary::Sinh,
        MathFunction::Cosh => Unary::Cosh,
        MathFunction::Tanh => Unary::Tanh,
        MathFunction::Asinh => Unary::Asinh,
        MathFunction::Acosh => Unary::Acosh,
        MathFunction::Atanh => Unary::Atanh,
        MathFunction::Exp => Unary::Exp,
        MathFunction::Exp2 => Unary::Exp2,
        MathFunction::Log => Unary::Log,
        MathFunction::Log2 => Unary::Log2,
        MathFunction::CountLeadingZeros => Unary::LeadingZeros,
        MathFunction::CountTrailingZeros => Unary::TrailingZeros,
        MathFunction::CountOneBits => Unary::CountOnes,
        MathFunction::ReverseBits => Unary::ReverseBits,
        _ => return None,
    })
}

impl Lowering<'_> {
    /// `ty` is the type of the first argument.
    pub(super) fn builtin(&mut self, function: MathFunction, ty: &TypeInner, arguments: &[Scalars]) -> Result<Scalars> {
        let kind = kind_of(ty);
        let [a, b, c] = [0, 1, 2].map(|index| arguments.get(index).map_or(&[][..], |scalars| scalars));
        let min = for_kind(kind, [MinF, MinS, MinU]);
        let max = for_kind(kind, [MaxF, MaxS, MaxU]);
        if let Some(operation) = as_unary(function) {
            return Ok(self.each(operation, a));
        }
        Ok(match function {
            MathFunction::Abs => self.componentwise([a], |code, [x]| abs(code, kind, x)),
            MathFunction::Sign => self.componentwise([a], |code, [x]| sign(code, kind, x)),
            MathFunction::Min => self.pairwise(min, a, b),
            MathFunction::Max => self.pairwise(max, a, b),
            MathFunction::Clamp => {
                let raised = self.pairwise(max, a, b);
                self.pairwise(min, &raised, c)
            }
            MathFunction::Saturate => self.componentwise([a], |code, [x]| saturate(code, x)),
            MathFunction::Atan => self.componentwise([a], |code, [x]| code.with(Atan2, x, 1.0)),
            MathFunction::Atan2 => self.pairwise(Atan2, a, b),
            MathFunction::Pow => self.pairwise(Pow, a, b),
            MathFunction::Ldexp => self.pairwise(Ldexp, a, b),
            MathFunction::Radians => self.scaled(a, std::f32::consts::PI / 180.0),
            MathFunction::Degrees => self.scaled(a, (180.0 / std::f64::consts::PI) as f32),
            MathFunction::InverseSqrt => self.componentwise([a], |code, [x]| inverse_sqrt(code, x)),
            MathFunction::Fract => {
                let wholes = self.each(Unary::Floor, a);
                self.pairwise(SubtractF, a, &wholes)
            }
            MathFunction::Modf => {
                let wholes = self.each(Unary::Trunc, a);
                [self.pairwise(SubtractF, a, &wholes), wholes].concat().into()
            }
            MathFunction::Frexp => [self.each(Unary::Mantissa, a), self.each(Unary::Exponent, a)].concat().into(),
            MathFunction::Fma => {
                let products = self.pairwise(MultiplyF, a, b);
                self.pairwise(AddF, &products, c)
            }
            MathFunction::Mix => self.componentwise([a, b, c], mix),
            MathFunction::Step => {
                let are_past = self.pairwise(LessOrEqualF, a, b);
                self.convert(&are_past, ScalarKind::Bool, ScalarKind::Float)
            }
            MathFunction::SmoothStep => self.componentwise([a, b, c], smoothstep),
            MathFunction::Dot if kind == ScalarKind::Float => [self.dot(a, b)].into(),
            MathFunction::Dot => [self.whole_dot(a, b)].into(),
            MathFunction::Cross => (0..3).map(|axis| self.wedge(a, b, (axis + 1) % 3, (axis + 2) % 3)).collect(),
            MathFunction::Length => [self.length(a)].into(),
            MathFunction::Distance => {
                let offset = self.pairwise(SubtractF, a, b);
                [self.length(&offset)].into()
            }
            MathFunction::Normalize => {
                let squared = self.dot(a, a);
                let factor = inverse_sqrt(&mut self.code, squared);
                self.pairwise(MultiplyF, a, &[factor])
            }
            MathFunction::FaceForward => {
                let along = self.dot(b, c);
                let is_against = self.code.with(LessF, along, 0.0);
                let reversed = self.scaled(a, -1.0);
                self.componentwise([a, &reversed], |code, [kept, reversed]| code.select(is_against, kept, reversed))
            }
            MathFunction::Reflect => {
                let along = self.dot(b, a);
                let twice = self.code.with(MultiplyF, along, 2.0);
                let change = self.pairwise(MultiplyF, &[twice], b);
                self.pairwise(SubtractF, a, &change)
            }
            MathFunction::Refract => self.refract(a, b, c[0]),
            MathFunction::Transpose => {
                let &TypeInner::Matrix { rows, .. } = ty else { unreachable!("naga has checked the type") };
                (0..rows as usize).flat_map(|row| a[row..].iter().step_by(rows as usize).copied()).collect()
            }
            MathFunction::Determinant => [self.determinant(a)].into(),
            _ => self.bit_builtin(function, kind, arguments)?,
        })
    }

    pub(super) fn scaled(&mut self, operand: &[Id], factor: f32) -> Scalars {
        self.componentwise([operand], |code, [x]| code.with(MultiplyF, x, factor))
    }

    pub(super) fn whole_dot(&mut self, left: &[Id], right: &[Id]) -> Id {
        let products = self.pairwise(MultiplyI, left, right);
        self.reduce(AddI, &products)
    }

    fn length(&mut self, vector: &[Id]) -> Id {
        if let &[only] = vector {
            return abs(&mut self.code, ScalarKind::Float, only);
        }
        let squared = self.dot(vector, vector);
        self.code.unary(Unary::Sqrt, squared)
    }

    fn wedge(&mut self, a: &[Id], b: &[Id], first: usize, second: usize) -> Id {
        let products = self.pairwise(MultiplyF, &[a[first], a[second]], &[b[second], b[first]]);
        self.reduce(SubtractF, &products)
    }

    /// Expands a square matrix along its first column.
    fn determinant(&mut self, matrix: &[Id]) -> Id {
        let size = matrix.len().isqrt();
        if size == 1 {
            return matrix[0];
        }
        let mut sum = None;
        for row in 0..size {
            let others = (size..matrix.len()).filter(|index| index % size != row);
            let minor = self.determinant(&others.map(|index| matrix[index]).collect::<Vec<_>>());
            let term = self.code.binary(MultiplyF, matrix[row], minor);
            let operation: Binary = if row % 2 == 0 { AddF } else { SubtractF };
            sum = Some(sum.map_or(term, |sum| self.code.binary(operation, sum, term)));
        }
        sum.expect("a matrix has rows")
    }

    fn refract(&mut self, incident: &[Id], normal: &[Id], ratio: Id) -> Scalars {
        let cosine = self.dot(normal, incident);
        let cosine_squared = self.code.binary(MultiplyF, cosine, cosine);
        let sine_squared = one_minus(&mut self.code, cosine_squared);
        let bent_sine_squared = self.reduce(MultiplyF, &[ratio, ratio, sine_squared]);
        let bent_cosine_squared = one_minus(&mut self.code, bent_sine_squared);
        let is_reflected = self.code.with(LessF, bent_cosine_squared, 0.0);

        let terms = [self.code.binary(MultiplyF, ratio, cosine), self.code.unary(Unary::Sqrt, bent_cosine_squared)];
        let along_normal = self.reduce(AddF, &terms);
        let straight = self.pairwise(MultiplyF, &[ratio], incident);
        let change = self.pairwise(MultiplyF, &[along_normal], normal);
        let bent = self.pairwise(SubtractF, &straight, &change);
        self.pairwise(AndNot, &bent, &[is_reflected])
    }
}

fn abs(code: &mut Code, kind: ScalarKind, x: Id) -> Id {
    match kind {
        ScalarKind::Float => code.with(And, x, !SIGN),
        ScalarKind::Sint => {
            let negated = code.binary(SubtractI, Id::ZERO, x);
            code.binary(MaxS, x, negated)
        }
        _ => x,
    }
}

fn sign(code: &mut Code, kind: ScalarKind, x: Id) -> Id {
    if kind != ScalarKind::Float {
        let raised = code.with(MaxS, x, -1);
        return code.with(MinS, raised, 1);
    }
    let is_positive = code.binary(LessF, Id::ZERO, x);
    let is_negative = code.binary(LessF, x, Id::ZERO);
    let if_positive = code.with(And, is_positive, 1.0);
    let if_negative = code.with(And, is_negative, -1.0);
    code.binary(Or, if_positive, if_negative)
}

fn saturate(code: &mut Code, x: Id) -> Id {
    let raised = code.with(MaxF, x, 0.0);
    code.with(MinF, raised, 1.0)
}

fn one_minus(code: &mut Code, x: Id) -> Id {
    let one = code.constant(1.0);
    code.binary(SubtractF, one, x)
}

fn inverse_sqrt(code: &mut Code, x: Id) -> Id {
    let root = code.unary(Unary::Sqrt, x);
    let one = code.constant(1.0);
    code.binary(DivideF, one, root)
}

fn mix(code: &mut Code, [from, to, share]: [Id; 3]) -> Id {
    let rest = one_minus(code, share);
    let of_from = code.binary(MultiplyF, from, rest);
    let of_to = code.binary(MultiplyF, to, share);
    code.binary(AddF, of_from, of_to)
}

fn smoothstep(code: &mut Code, [low, high, x]: [Id; 3]) -> Id {
    let past = code.binary(SubtractF, x, low);
    let width = code.binary(SubtractF, high, low);
    let share = code.binary(DivideF, past, width);
    let t = saturate(code, share);
    let squared = code.binary(MultiplyF, t, t);
    let twice_negated = code.with(MultiplyF, t, -2.0);
    let factor = code.with(AddF, twice_negated, 3.0);
    code.binary(MultiplyF, squared, factor)
}
