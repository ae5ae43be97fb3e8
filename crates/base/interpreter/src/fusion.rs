//! Pairs of operations that run as one instruction, so that the value between them is never stored.
//!
//! Each of the two still rounds its own result, so fusing changes no bit.

use crate::operations::Binary;

/// Takes a fused pair as a function of its own type, which a loop over lanes can inline.
pub trait ApplyFused {
    fn apply(self, function: impl Fn(u32, u32, u32) -> u32 + Copy);
}

/// Which operand of the second operation is the result of the first.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

macro_rules! fusions {
    ($($name:ident: $first:ident, $side:ident of $second:ident;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Fusion {
            $($name,)+
        }

        impl Fusion {
            pub fn of(first: Binary, side: Side, second: Binary) -> Option<Self> {
                let side = if second.commutes() { Side::Left } else { side };
                match (first, side, second) {
                    $((Binary::$first, Side::$side, Binary::$second) => Some(Self::$name),)+
                    _ => None,
                }
            }

            #[inline(always)]
            pub fn with(self, user: impl ApplyFused) {
                match self {
                    $(Self::$name => user.apply(#[inline(always)] |left, right, other| {
                        let between = Binary::$first.of(left, right);
                        match Side::$side {
                            Side::Left => Binary::$second.of(between, other),
                            Side::Right => Binary::$second.of(other, between),
                        }
                    }),)+
                }
            }
        }
    };
}

// These are the commonest pairs in noise, hashes and stencils.
fusions! {
    ProductPlus: MultiplyF, Left of AddF;
    ProductTimes: MultiplyF, Left of MultiplyF;
    ProductMinus: MultiplyF, Left of SubtractF;
    MinusProduct: MultiplyF, Right of SubtractF;
    SumPlus: AddF, Left of AddF;
    SumTimes: AddF, Left of MultiplyF;
    DifferencePlus: SubtractF, Left of AddF;
    DifferenceTimes: SubtractF, Left of MultiplyF;
    DifferenceAtLeast: SubtractF, Left of MaxF;
    QuotientTimes: DivideF, Left of MultiplyF;
    Clamp: MaxF, Left of MinF;
    ClampSigned: MaxS, Left of MinS;
    IntegerProductPlus: MultiplyI, Left of AddI;
    IntegerSumPlus: AddI, Left of AddI;
    IntegerSumXor: AddI, Left of Xor;
    XorTimes: Xor, Left of MultiplyI;
    ShiftXor: ShiftRightU, Left of Xor;
}
