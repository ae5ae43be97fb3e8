//! The operations on words, each defined once for both folding and running.
//!
//! Processors disagree on the bits of a NaN and on the sign of `min(0, -0)`, so no definition here depends on either.

use talweg_exact::elementary;

pub const TRUE: u32 = u32::MAX;
pub const SIGN: u32 = 1 << 31;

/// A scalar as a register holds it. A boolean has all its bits set or none.
pub trait Word: Copy {
    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! word {
    ($type:ty, $from:expr, $to:expr) => {
        impl Word for $type {
            #[inline(always)]
            fn from_word(word: u32) -> Self {
                $from(word)
            }

            #[inline(always)]
            fn to_word(self) -> u32 {
                $to(self)
            }
        }
    };
}

word!(u32, u32::from, u32::from);
word!(i32, u32::cast_signed, i32::cast_unsigned);
word!(f32, f32::from_bits, f32::to_bits);
word!(bool, |word| word != 0, |holds| if holds { TRUE } else { 0 });

/// Takes an operation as a function of its own type, which a loop over lanes can inline.
pub trait Apply {
    type Output;
    fn apply(self, function: impl Fn(u32, u32) -> u32 + Copy) -> Self::Output;
}

struct ToWords(u32, u32);

impl Apply for ToWords {
    type Output = u32;

    #[inline(always)]
    fn apply(self, function: impl Fn(u32, u32) -> u32 + Copy) -> u32 {
        function(self.0, self.1)
    }
}

macro_rules! operations {
    ($(#[$doc:meta])* $name:ident { $($variant:ident($a:ident: $a_type:ty $(, $b:ident: $b_type:ty)?) => $result:expr,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            #[inline(always)]
            pub fn with<A: Apply>(self, user: A) -> A::Output {
                match self {
                    $(Self::$variant => user.apply(#[inline(always)] |first, _second| {
                        let $a = <$a_type>::from_word(first);
                        $(let $b = <$b_type>::from_word(_second);)?
                        Word::to_word($result)
                    }),)+
                }
            }
        }
    };
}

operations! {
    Unary {
        Floor(x: f32) => x.floor(),
        Ceil(x: f32) => x.ceil(),
        Trunc(x: f32) => x.trunc(),
        Round(x: f32) => x.round_ties_even(),
        Sqrt(x: f32) => x.sqrt(),
        FloatToSigned(x: f32) => to_signed(x),
        FloatToUnsigned(x: f32) => if x > 0.0 { whole_size(x, 4_294_967_040.0) } else { 0 },
        SignedToFloat(x: i32) => x as f32,
        UnsignedToFloat(x: u32) => x as f32,
        Sin(x: f32) => elementary::sin(x),
        Cos(x: f32) => elementary::cos(x),
        Exp(x: f32) => elementary::exp(x),
        Exp2(x: f32) => elementary::exp2(x),
        Log(x: f32) => elementary::log(x),
        Log2(x: f32) => elementary::log2(x),
        Tan(x: f32) => libm::tanf(x),
        Asin(x: f32) => libm::asinf(x),
        Acos(x: f32) => libm::acosf(x),
        Sinh(x: f32) => libm::sinhf(x),
        Cosh(x: f32) => libm::coshf(x),
        Tanh(x: f32) => libm::tanhf(x),
        Asinh(x: f32) => libm::asinhf(x),
        Acosh(x: f32) => libm::acoshf(x),
        Atanh(x: f32) => libm::atanhf(x),
        Mantissa(x: f32) => libm::frexpf(x).0,
        Exponent(x: f32) => libm::frexpf(x).1,
        // Comes before anything that looks at a float's bits.
        CanonicalNan(x: u32) => if x & !SIGN > 0x7f80_0000 { 0x7fc0_0000 } else { x },
        FlushSubnormal(x: u32) => if x & 0x7f80_0000 == 0 { 0 } else { x },
        ToHalf(x: f32) => u32::from(half::f16::from_f32(x).to_bits()),
        FromHalf(x: u32) => half::f16::from_bits(x as u16).to_f32(),
        LeadingZeros(x: u32) => x.leading_zeros(),
        TrailingZeros(x: u32) => x.trailing_zeros(),
        CountOnes(x: u32) => x.count_ones(),
        ReverseBits(x: u32) => x.reverse_bits(),
        Copy(x: u32) => x,
    }
}

operations! {
    /// A name that ends in `F` is for floats, `S` for signed and `U` for unsigned numbers, and `I` for either of those.
    Binary {
        AddF(a: f32, b: f32) => a + b,
        SubtractF(a: f32, b: f32) => a - b,
        MultiplyF(a: f32, b: f32) => a * b,
        DivideF(a: f32, b: f32) => a / b,
        // Like a GPU's, these two pass over a NaN.
        MinF(a: f32, b: f32) => if (b < a) | a.is_nan() { b } else { a },
        MaxF(a: f32, b: f32) => if (b > a) | a.is_nan() { b } else { a },
        LessF(a: f32, b: f32) => a < b,
        LessOrEqualF(a: f32, b: f32) => a <= b,
        EqualF(a: f32, b: f32) => a == b,
        NotEqualF(a: f32, b: f32) => a != b,
        Atan2(y: f32, x: f32) => elementary::atan2(y, x),
        Pow(base: f32, power: f32) => elementary::pow(base, power),
        Ldexp(x: f32, power: i32) => libm::ldexpf(x, power),
        AddI(a: u32, b: u32) => a.wrapping_add(b),
        SubtractI(a: u32, b: u32) => a.wrapping_sub(b),
        MultiplyI(a: u32, b: u32) => a.wrapping_mul(b),
        DivideS(a: i32, b: i32) => a.checked_div(b).unwrap_or(a),
        DivideU(a: u32, b: u32) => a.checked_div(b).unwrap_or(a),
        RemainderS(a: i32, b: i32) => a.checked_rem(b).unwrap_or(0),
        RemainderU(a: u32, b: u32) => a.checked_rem(b).unwrap_or(0),
        MinS(a: i32, b: i32) => a.min(b),
        MaxS(a: i32, b: i32) => a.max(b),
        MinU(a: u32, b: u32) => a.min(b),
        MaxU(a: u32, b: u32) => a.max(b),
        LessS(a: i32, b: i32) => a < b,
        LessU(a: u32, b: u32) => a < b,
        LessOrEqualS(a: i32, b: i32) => a <= b,
        LessOrEqualU(a: u32, b: u32) => a <= b,
        EqualI(a: u32, b: u32) => a == b,
        NotEqualI(a: u32, b: u32) => a != b,
        And(a: u32, b: u32) => a & b,
        AndNot(a: u32, b: u32) => a & !b,
        Or(a: u32, b: u32) => a | b,
        Xor(a: u32, b: u32) => a ^ b,
        ShiftLeft(a: u32, bits: u32) => a.wrapping_shl(bits),
        ShiftRightS(a: i32, bits: u32) => a.wrapping_shr(bits),
        ShiftRightU(a: u32, bits: u32) => a.wrapping_shr(bits),
    }
}

impl Unary {
    pub fn of(self, word: u32) -> u32 {
        self.with(ToWords(word, 0))
    }
}

impl Binary {
    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, AddF | MultiplyF | AddI | MultiplyI | And | Or | Xor | EqualI | NotEqualI)
    }

    #[inline(always)]
    pub fn of(self, left: u32, right: u32) -> u32 {
        self.with(ToWords(left, right))
    }
}

#[inline(always)]
pub fn select(mask: u32, accept: u32, reject: u32) -> u32 {
    (accept & mask) | (reject & !mask)
}

/// The whole part of a float's size, up to `most`, and 0 for a NaN. Unlike `as`, this vectorises.
#[inline(always)]
fn whole_size(x: f32, most: f32) -> u32 {
    let size = if x.abs() > most { most } else { x.abs() };
    let mantissa = (size.to_bits() << 8) | SIGN;
    let shift = 158_u32.wrapping_sub(size.to_bits() >> 23);
    if shift < 32 { mantissa.wrapping_shr(shift) } else { 0 }
}

#[inline(always)]
fn to_signed(x: f32) -> u32 {
    let size = whole_size(x, if x < 0.0 { 2_147_483_648.0 } else { 2_147_483_520.0 });
    if x < 0.0 { size.wrapping_neg() } else { size }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Add,
    MaxU,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_converts_to_the_nearest_whole_number_toward_zero_that_both_types_hold() {
        for x in (0..=u32::MAX).step_by(9973).map(f32::from_bits) {
            assert_eq!(Unary::FloatToSigned.of(x.to_bits()).cast_signed(), (x as i32).min(2_147_483_520), "{x}");
            assert_eq!(Unary::FloatToUnsigned.of(x.to_bits()), (x as u32).min(4_294_967_040), "{x}");
        }
    }
}
