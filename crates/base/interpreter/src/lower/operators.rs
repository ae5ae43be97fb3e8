//! Operators and conversions, on scalars, vectors and matrices. Every sum runs from the first term to the last.

use naga::{BinaryOperator, ScalarKind, TypeInner, UnaryOperator};

use super::types::kind_of;
use super::{Lowering, Scalars};
use crate::code::{Code, Id};
use crate::operations::{Binary, SIGN, TRUE, Unary};

/// The form of an operation for this kind of scalar, from its forms for floats, signed and unsigned numbers.
pub fn for_kind(kind: ScalarKind, [float, signed, unsigned]: [Binary; 3]) -> Binary {
    match kind {
        ScalarKind::Float => float,
        ScalarKind::Sint => signed,
        _ => unsigned,
    }
}

impl Lowering<'_> {
    /// Applies a function to the components of some operands. An operand that is a scalar serves for each component.
    pub(super) fn componentwise<const N: usize>(
        &mut self,
        operands: [&[Id]; N],
        function: impl Fn(&mut Code, [Id; N]) -> Id,
    ) -> Scalars {
        let len = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
        let component = |index: usize| function(&mut self.code, operands.map(|operand| operand[index % operand.len()]));
        (0..len).map(component).collect()
    }

    pub(super) fn each(&mut self, operation: Unary, operand: &[Id]) -> Scalars {
        self.componentwise([operand], |code, [x]| code.unary(operation, x))
    }

    pub(super) fn pairwise(&mut self, operation: Binary, left: &[Id], right: &[Id]) -> Scalars {
        self.componentwise([left, right], |code, [a, b]| code.binary(operation, a, b))
    }

    pub(super) fn reduce(&mut self, operation: Binary, terms: &[Id]) -> Id {
        terms[1..].iter().fold(terms[0], |sum, &term| self.code.binary(operation, sum, term))
    }

    pub(super) fn dot(&mut self, left: &[Id], right: &[Id]) -> Id {
        let products = self.pairwise(Binary::MultiplyF, left, right);
        self.reduce(Binary::AddF, &products)
    }

    pub(super) fn unary_operator(&mut self, operator: UnaryOperator, kind: ScalarKind, operand: &[Id]) -> Scalars {
        self.componentwise([operand], |code, [x]| match (operator, kind) {
            (UnaryOperator::Negate, ScalarKind::Float) => code.with(Binary::Xor, x, SIGN),
            (UnaryOperator::Negate, _) => code.binary(Binary::SubtractI, Id::ZERO, x),
            (UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot, _) => code.with(Binary::Xor, x, TRUE),
        })
    }

    pub(super) fn binary_operator(
        &mut self,
        operator: BinaryOperator,
        types: [&TypeInner; 2],
        left: &[Id],
        right: &[Id],
    ) -> Scalars {
        use Binary::*;

        let kind = kind_of(types[0]);
        let forms = match operator {
            BinaryOperator::Multiply if let Some(product) = self.matrix_product(types, left, right) => return product,
            BinaryOperator::Modulo if kind == ScalarKind::Float => return self.componentwise([left, right], remainder),
            BinaryOperator::Greater => return self.binary_operator(BinaryOperator::Less, types, right, left),
            BinaryOperator::GreaterEqual => return self.binary_operator(BinaryOperator::LessEqual, types, right, left),
            BinaryOperator::Add => [AddF, AddI, AddI],
            BinaryOperator::Subtract => [SubtractF, SubtractI, SubtractI],
            BinaryOperator::Multiply => [MultiplyF, MultiplyI, MultiplyI],
            BinaryOperator::Divide => [DivideF, DivideS, DivideU],
            BinaryOperator::Modulo => [RemainderS, RemainderS, RemainderU],
            BinaryOperator::Equal => [EqualF, EqualI, EqualI],
            BinaryOperator::NotEqual => [NotEqualF, NotEqualI, NotEqualI],
            BinaryOperator::Less => [LessF, LessS, LessU],
            BinaryOperator::LessEqual => [LessOrEqualF, LessOrEqualS, LessOrEqualU],
            BinaryOperator::And | BinaryOperator::LogicalAnd => [And; 3],
            BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr => [Or; 3],
            BinaryOperator::ExclusiveOr => [Xor; 3],
            BinaryOperator::ShiftLeft => [ShiftLeft; 3],
            BinaryOperator::ShiftRight => [ShiftRightS, ShiftRightS, ShiftRightU],
        };
        self.pairwise(for_kind(kind, forms), left, right)
    }

    /// `None` if the product is componentwise.
    fn matrix_product(&mut self, types: [&TypeInner; 2], left: &[Id], right: &[Id]) -> Option<Scalars> {
        let left_rows = match types {
            [TypeInner::Matrix { rows, .. }, TypeInner::Matrix { .. } | TypeInner::Vector { .. }] => *rows as usize,
            [TypeInner::Vector { .. }, TypeInner::Matrix { .. }] => 1,
            _ => return None,
        };
        let mut product = Vec::new();
        for column in right.chunks(left.len() / left_rows) {
            for row in 0..left_rows {
                let row: Vec<_> = left[row..].iter().step_by(left_rows).copied().collect();
                product.push(self.dot(&row, column));
            }
        }
        Some(product.into())
    }

    pub(super) fn convert(&mut self, operand: &[Id], from: ScalarKind, to: ScalarKind) -> Scalars {
        use ScalarKind::{Bool, Float, Sint, Uint};

        self.componentwise([operand], |code, [x]| match (from, to) {
            (Float, Sint) => code.unary(Unary::FloatToSigned, x),
            (Float, Uint) => code.unary(Unary::FloatToUnsigned, x),
            (Sint, Float) => code.unary(Unary::SignedToFloat, x),
            (Uint, Float) => code.unary(Unary::UnsignedToFloat, x),
            (Float, Bool) => code.with(Binary::NotEqualF, x, 0.0),
            (Sint | Uint, Bool) => code.with(Binary::NotEqualI, x, 0_u32),
            (Bool, Float) => code.with(Binary::And, x, 1.0),
            (Bool, Sint | Uint) => code.with(Binary::And, x, 1_u32),
            _ => x,
        })
    }

    pub(super) fn bitcast(&mut self, operand: &[Id], from: ScalarKind, to: ScalarKind) -> Scalars {
        if from == ScalarKind::Float && to != from { self.each(Unary::CanonicalNan, operand) } else { operand.into() }
    }
}

fn remainder(code: &mut Code, [dividend, divisor]: [Id; 2]) -> Id {
    let quotient = code.binary(Binary::DivideF, dividend, divisor);
    let whole = code.unary(Unary::Trunc, quotient);
    let taken = code.binary(Binary::MultiplyF, divisor, whole);
    code.binary(Binary::SubtractF, dividend, taken)
}
