//! Maths with the same bits on every machine. Internal to Talweg: no stable interface.
//!
//! The standard library's `sin`, `powf` and the like call the system's `libm`, and no two of those agree. So clippy
//! refuses them in the engine's crates.

pub mod elementary;

use glam::{DAffine2, DVec2, Vec2};

macro_rules! exact_math {
    ($($name:ident($($other:ident)?) => $single:path, $double:path;)+) => {
        /// Each method does what the standard library's of the same name does.
        pub trait ExactMath: Copy + std::ops::Mul<Output = Self> + std::ops::Div<Output = Self> + From<u8> {
            $(fn $name(self $(, $other: Self)?) -> Self;)+

            fn exact_sin_cos(self) -> (Self, Self) {
                (self.exact_sin(), self.exact_cos())
            }

            #[inline]
            fn exact_powi(self, power: i32) -> Self {
                let size = (0..power.unsigned_abs()).fold(Self::from(1), |product, _| product * self);
                if power < 0 { Self::from(1) / size } else { size }
            }
        }

        impl ExactMath for f32 {
            $(#[inline(always)]
            fn $name(self $(, $other: Self)?) -> Self {
                $single(self $(, $other)?)
            })+
        }

        impl ExactMath for f64 {
            $(#[inline]
            fn $name(self $(, $other: Self)?) -> Self {
                $double(self $(, $other)?)
            })+
        }
    };
}

exact_math! {
    exact_sin() => elementary::sin, libm::sin;
    exact_cos() => elementary::cos, libm::cos;
    exact_tan() => libm::tanf, libm::tan;
    exact_asin() => libm::asinf, libm::asin;
    exact_acos() => libm::acosf, libm::acos;
    exact_atan() => libm::atanf, libm::atan;
    exact_atan2(x) => elementary::atan2, libm::atan2;
    exact_sinh() => libm::sinhf, libm::sinh;
    exact_cosh() => libm::coshf, libm::cosh;
    exact_tanh() => libm::tanhf, libm::tanh;
    exact_exp() => elementary::exp, libm::exp;
    exact_exp2() => elementary::exp2, libm::exp2;
    exact_ln() => elementary::log, libm::log;
    exact_log2() => elementary::log2, libm::log2;
    exact_log10() => libm::log10f, libm::log10;
    exact_powf(power) => elementary::pow, libm::pow;
    exact_cbrt() => libm::cbrtf, libm::cbrt;
    exact_hypot(other) => libm::hypotf, libm::hypot;
}

/// The unit vector at an angle from +x toward +y.
pub fn direction(radians: f32) -> Vec2 {
    Vec2::new(radians.exact_cos(), radians.exact_sin())
}

pub trait ExactAngle {
    type Radians;

    /// The angle from +x toward +y.
    fn exact_angle(self) -> Self::Radians;
}

impl ExactAngle for Vec2 {
    type Radians = f32;

    fn exact_angle(self) -> f32 {
        self.y.exact_atan2(self.x)
    }
}

impl ExactAngle for DVec2 {
    type Radians = f64;

    fn exact_angle(self) -> f64 {
        self.y.exact_atan2(self.x)
    }
}

/// Scales, then turns from +x toward +y, then moves.
pub fn placement(scale: DVec2, turn_radians: f64, offset: DVec2) -> DAffine2 {
    let across = DVec2::new(turn_radians.exact_cos(), turn_radians.exact_sin());
    DAffine2::from_cols(scale.x * across, scale.y * across.perp(), offset)
}
