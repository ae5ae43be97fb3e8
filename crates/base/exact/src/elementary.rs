//! The transcendental functions that are called most, written without branches so that they vectorise.
//!
//! Each sums a Taylor series in double precision, far enough that the error is a small part of a float's last digit.
//! Land depends on every bit of these, so they must never change.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

/// Adding this rounds a double to a whole number, which is then in the sum's lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;
const MANTISSA_BITS: u32 = 52;

/// The polynomial with these coefficients, lowest power first.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[N - 1];
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}

#[inline(always)]
fn sine_of_half_turns(half_turns: f64) -> f32 {
    let shifted = half_turns + ROUNDER;
    let radians = PI * (half_turns - (shifted - ROUNDER)).clamp(-0.5, 0.5);
    let series =
        [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0, 1.0 / 6_227_020_800.0];
    let sine = radians * polynomial(radians * radians, series);
    // An odd number of half turns changes the sign.
    f64::from_bits(sine.to_bits() ^ (shifted.to_bits() << 63)) as f32
}

#[inline(always)]
pub fn sin(radians: f32) -> f32 {
    sine_of_half_turns(f64::from(radians) * FRAC_1_PI)
}

#[inline(always)]
pub fn cos(radians: f32) -> f32 {
    sine_of_half_turns(f64::from(radians) * FRAC_1_PI + 0.5)
}

#[inline(always)]
fn two_to_the(power: f64) -> f32 {
    // Beyond this a float is 0 or infinite.
    let power = power.clamp(-200.0, 200.0);
    let shifted = power + ROUNDER;
    let rest = LN_2 * (power - (shifted - ROUNDER));
    let series = [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0, 1.0 / 40_320.0];
    let whole_power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << MANTISSA_BITS);
    (polynomial(rest, series) * whole_power) as f32
}

#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    two_to_the(x.into())
}

#[inline(always)]
pub fn exp(x: f32) -> f32 {
    two_to_the(f64::from(x) * LOG2_E)
}

#[inline(always)]
fn binary_logarithm(x: f32) -> f64 {
    let x = f64::from(x);
    // The number is split into a power of two, and a factor between √½ and √2.
    let from_half = x.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(ROUNDER.to_bits() | (from_half >> MANTISSA_BITS)) - (ROUNDER + 1023.0);
    let factor = f64::from_bits((from_half & ((1 << MANTISSA_BITS) - 1)) + FRAC_1_SQRT_2.to_bits());
    let ratio = (factor - 1.0) / (factor + 1.0);
    let series = [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0];
    let usual = exponent + 2.0 * LOG2_E * ratio * polynomial(ratio * ratio, series);
    let of_positive = if x < f64::INFINITY { usual } else { x };
    let of_others = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    if x > 0.0 { of_positive } else { of_others }
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    binary_logarithm(x) as f32
}

#[inline(always)]
pub fn log(x: f32) -> f32 {
    (LN_2 * binary_logarithm(x)) as f32
}

/// WGSL leaves a negative base undefined. Drivers multiply small whole powers out, so shaders have come to rely on those.
#[inline(always)]
pub fn pow(base: f32, power: f32) -> f32 {
    let size = two_to_the(f64::from(power) * binary_logarithm(base.abs()));
    let signed = if (0.5 * power).trunc() == 0.5 * power { size } else { -size };
    let of_negative = if power.trunc() == power { signed } else { f32::NAN };
    let result = if base < 0.0 { of_negative } else { size };
    if power == 0.0 { 1.0 } else { result }
}

#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let rise = f64::from(y.abs());
    let run = f64::from(x.abs());
    let is_steep = rise > run;
    let smaller = if is_steep { run } else { rise };
    let larger = if is_steep { rise } else { run };
    // An angle over 22.5° is measured from the diagonal, so that the series converges quickly.
    let is_wide = smaller > (SQRT_2 - 1.0) * larger;
    let opposite = if is_wide { smaller - larger } else { smaller };
    let adjacent = if is_wide { smaller + larger } else { larger };
    let tangent = opposite / if adjacent == 0.0 { 1.0 } else { adjacent };
    let series = [
        1.0,
        -1.0 / 3.0,
        1.0 / 5.0,
        -1.0 / 7.0,
        1.0 / 9.0,
        -1.0 / 11.0,
        1.0 / 13.0,
        -1.0 / 15.0,
        1.0 / 17.0,
        -1.0 / 19.0,
    ];
    let in_octant = tangent * polynomial(tangent * tangent, series) + if is_wide { FRAC_PI_4 } else { 0.0 };
    let in_quadrant = if is_steep { FRAC_PI_2 - in_octant } else { in_octant };
    let in_half = if x < 0.0 { PI - in_quadrant } else { in_quadrant };
    (if y < 0.0 { -in_half } else { in_half }) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Floats of both signs, from far below 1 to `largest`.
    fn floats(largest: f32) -> impl Iterator<Item = f32> {
        (1e-30_f32.to_bits()..largest.to_bits()).step_by(40_009).map(f32::from_bits).flat_map(|x| [x, -x])
    }

    #[track_caller]
    fn assert_within_a_digit(found: f32, exact: f64, least: f64) {
        let is_near = (f64::from(found) - exact).abs() <= f64::from(f32::EPSILON) * exact.abs().max(least);
        assert!(is_near || (found.is_nan() && exact.is_nan()), "{found} is not {exact}");
    }

    #[test]
    fn each_is_right_to_a_floats_last_digit() {
        for x in floats(1e6) {
            assert_within_a_digit(sin(x), libm::sin(x.into()), 0.01);
            assert_within_a_digit(cos(x), libm::cos(x.into()), 0.01);
            assert_within_a_digit(atan2(x, -0.7), libm::atan2(x.into(), (-0.7_f32).into()), 0.0);
            assert_within_a_digit(atan2(x, 1.0), libm::atan(x.into()), 0.0);
            assert_within_a_digit(log(x), libm::log(x.into()), 0.0);
            assert_within_a_digit(log2(x), libm::log2(x.into()), 0.0);
            assert_within_a_digit(pow(x, 3.0), libm::pow(x.into(), 3.0), 1e-37);
            assert_within_a_digit(pow(x, 0.75), libm::pow(x.into(), 0.75), 1e-37);
        }
        for x in floats(80.0) {
            assert_within_a_digit(exp(x), libm::exp(x.into()), 0.0);
            assert_within_a_digit(exp2(x), libm::exp2(x.into()), 0.0);
        }
    }

    #[test]
    fn whole_answers_and_limits_are_exact() {
        assert_eq!([sin(0.0), cos(0.0), exp(0.0), log(1.0), log2(8.0), pow(3.0, 2.0)], [0.0, 1.0, 1.0, 0.0, 3.0, 9.0]);
        assert_eq!([pow(0.0, 1.5), pow(0.0, 0.0), exp(-1e9), atan2(0.0, 0.0)], [0.0, 1.0, 0.0, 0.0]);
        assert_eq!([exp(1e9), -log(0.0), log(f32::INFINITY)], [f32::INFINITY; 3]);
        assert!(
            [sin(f32::INFINITY), exp(f32::NAN), atan2(f32::NAN, 1.0), atan2(1.0, f32::NAN)].iter().all(|x| x.is_nan())
        );
    }
}
