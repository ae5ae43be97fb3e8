//! WGSL's built-in functions that pick bits out, or pack numbers into a word.

use naga::{MathFunction, ScalarKind};

use super::{Lowering, Result, Scalars, unsupported};
use crate::code::{Code, Id};
use crate::operations::Binary::*;
use crate::operations::Unary;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Lowering<'_> {
    pub(super) fn bit_builtin(
        &mut self,
        function: MathFunction,
        kind: ScalarKind,
        arguments: &[Scalars],
    ) -> Result<Scalars> {
        use Sign::{Signed, Unsigned};

        let [a, b, c, d] = [0, 1, 2, 3].map(|index| arguments.get(index).map_or(&[][..], |scalars| scalars));
        let sign = if kind == ScalarKind::Sint { Signed } else { Unsigned };
        Ok(match function {
            MathFunction::ExtractBits => {
                self.componentwise([a, b, c], |code, operands| extract_bits(code, sign, operands))
            }
            MathFunction::InsertBits => self.componentwise([a, b, c, d], insert_bits),
            MathFunction::FirstLeadingBit => self.componentwise([a], |code, [x]| first_leading_bit(code, sign, x)),
            MathFunction::FirstTrailingBit => self.componentwise([a], |code, [x]| {
                let zeros = code.unary(Unary::TrailingZeros, x);
                let has_none = code.binary(EqualI, x, Id::ZERO);
                code.binary(Or, zeros, has_none)
            }),
            MathFunction::QuantizeToF16 => {
                let halves = self.each(Unary::ToHalf, a);
                self.each(Unary::FromHalf, &halves)
            }
            MathFunction::Pack4x8snorm | MathFunction::Pack2x16snorm => self.pack_normalised(a, Signed),
            MathFunction::Pack4x8unorm | MathFunction::Pack2x16unorm => self.pack_normalised(a, Unsigned),
            MathFunction::Pack2x16float => {
                let floats = self.each(Unary::CanonicalNan, a);
                let halves = self.each(Unary::ToHalf, &floats);
                self.pack(&halves)
            }
            MathFunction::Pack4xI8 | MathFunction::Pack4xU8 => self.pack(a),
            MathFunction::Pack4xI8Clamp => {
                let raised = self.componentwise([a], |code, [x]| code.with(MaxS, x, -128));
                let bytes = self.componentwise([&raised], |code, [x]| code.with(MinS, x, 127));
                self.pack(&bytes)
            }
            MathFunction::Pack4xU8Clamp => {
                let bytes = self.componentwise([a], |code, [x]| code.with(MinU, x, 255));
                self.pack(&bytes)
            }
            MathFunction::Unpack4x8snorm => self.unpack_normalised(a[0], 4, Signed),
            MathFunction::Unpack4x8unorm => self.unpack_normalised(a[0], 4, Unsigned),
            MathFunction::Unpack2x16snorm => self.unpack_normalised(a[0], 2, Signed),
            MathFunction::Unpack2x16unorm => self.unpack_normalised(a[0], 2, Unsigned),
            MathFunction::Unpack2x16float => {
                let halves = self.unpack(a[0], 2, Unsigned);
                self.each(Unary::FromHalf, &halves)
            }
            MathFunction::Unpack4xI8 => self.unpack(a[0], 4, Signed),
            MathFunction::Unpack4xU8 => self.unpack(a[0], 4, Unsigned),
            MathFunction::Dot4I8Packed | MathFunction::Dot4U8Packed => {
                let sign = if function == MathFunction::Dot4I8Packed { Signed } else { Unsigned };
                let [left, right] = [a, b].map(|word| self.unpack(word[0], 4, sign));
                [self.whole_dot(&left, &right)].into()
            }
            other => return unsupported(&other),
        })
    }

    /// Gives each number an equal part of a word, the first number the lowest.
    fn pack(&mut self, numbers: &[Id]) -> Scalars {
        let bits = u32::BITS / numbers.len() as u32;
        let mut word = Id::ZERO;
        for (index, &number) in numbers.iter().enumerate() {
            let kept = self.code.with(And, number, (1_u32 << bits) - 1);
            let placed = self.code.with(ShiftLeft, kept, index as u32 * bits);
            word = self.code.binary(Or, word, placed);
        }
        [word].into()
    }

    pub(super) fn unpack(&mut self, word: Id, count: u32, sign: Sign) -> Scalars {
        let bits = u32::BITS / count;
        let shift_right = if sign == Sign::Signed { ShiftRightS } else { ShiftRightU };
        let number = |index: u32| {
            let at_top = self.code.with(ShiftLeft, word, u32::BITS - (index + 1) * bits);
            self.code.with(shift_right, at_top, u32::BITS - bits)
        };
        (0..count).map(number).collect()
    }

    fn pack_normalised(&mut self, floats: &[Id], sign: Sign) -> Scalars {
        let (least, levels) = range_of(floats.len() as u32, sign);
        let numbers = self.componentwise([floats], |code, [x]| {
            let raised = code.with(MaxF, x, least);
            let within = code.with(MinF, raised, 1.0);
            let scaled = code.with(MultiplyF, within, levels);
            let shifted = code.with(AddF, scaled, 0.5);
            let whole = code.unary(Unary::Floor, shifted);
            code.unary(Unary::FloatToSigned, whole)
        });
        self.pack(&numbers)
    }

    pub(super) fn unpack_normalised(&mut self, word: Id, count: u32, sign: Sign) -> Scalars {
        let (least, levels) = range_of(count, sign);
        let numbers = self.unpack(word, count, sign);
        self.componentwise([&numbers], |code, [number]| {
            let float = code.unary(Unary::SignedToFloat, number);
            let share = code.with(DivideF, float, levels);
            code.with(MaxF, share, least)
        })
    }
}

/// The least float, and the number that stands for 1, when `count` floats share a word.
fn range_of(count: u32, sign: Sign) -> (f32, f32) {
    let all_levels = (1_u32 << (u32::BITS / count)) - 1;
    if sign == Sign::Signed { (-1.0, (all_levels / 2) as f32) } else { (0.0, all_levels as f32) }
}

/// A field of bits that has been cut to fit in a word.
struct BitField {
    offset: Id,
    /// The bits of a word less those of the field.
    spare: Id,
    is_empty: Id,
}

impl BitField {
    fn new(code: &mut Code, offset: Id, count: Id) -> Self {
        let word_bits = code.constant(u32::BITS);
        let offset = code.binary(MinU, offset, word_bits);
        let room = code.binary(SubtractI, word_bits, offset);
        let count = code.binary(MinU, count, room);
        Self { offset, spare: code.binary(SubtractI, word_bits, count), is_empty: code.binary(EqualI, count, Id::ZERO) }
    }
}

fn extract_bits(code: &mut Code, sign: Sign, [word, offset, count]: [Id; 3]) -> Id {
    let field = BitField::new(code, offset, count);
    let bits_above = code.binary(SubtractI, field.spare, field.offset);
    let at_top = code.binary(ShiftLeft, word, bits_above);
    let bits = code.binary(if sign == Sign::Signed { ShiftRightS } else { ShiftRightU }, at_top, field.spare);
    code.binary(AndNot, bits, field.is_empty)
}

fn insert_bits(code: &mut Code, [word, bits, offset, count]: [Id; 4]) -> Id {
    let field = BitField::new(code, offset, count);
    let lowest = code.binary(ShiftRightU, Id::TRUE, field.spare);
    let placed = code.binary(ShiftLeft, lowest, field.offset);
    let replaced = code.binary(AndNot, placed, field.is_empty);
    let shifted = code.binary(ShiftLeft, bits, field.offset);
    let new = code.binary(And, shifted, replaced);
    let kept = code.binary(AndNot, word, replaced);
    code.binary(Or, kept, new)
}

/// With no such bit there are 32 leading zeros, which gives the -1 that WGSL asks for.
fn first_leading_bit(code: &mut Code, sign: Sign, x: Id) -> Id {
    let sign_bits = if sign == Sign::Signed { code.with(ShiftRightS, x, 31) } else { Id::ZERO };
    let differing = code.binary(Xor, x, sign_bits);
    let zeros = code.unary(Unary::LeadingZeros, differing);
    let highest = code.constant(31);
    code.binary(SubtractI, highest, zeros)
}
