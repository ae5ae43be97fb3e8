//! WGSL's operators and built-in functions, within the accuracy that its specification asks of a driver.

use super::{Case, disagreements};
use crate::support::{Project, elevation};

/// A few roundings of numbers near 1.
const ROUNDINGS: f32 = 1e-6;
/// What WGSL allows `exp`, `log` and `pow` on these inputs, and what is worked out from them.
const EXPONENTIAL: f32 = 4e-6;
/// WGSL allows `sin` and `cos` 2^-11, and their inverses 4096 roundings.
const TRIGONOMETRIC: f32 = 1.0 / 2048.0;

/// Splits a list at its semicolons, and puts each expression in place of the `$` in `pattern`.
fn cases(list: &str, pattern: &str, tolerance: f32) -> Vec<Case> {
    list.split(';').map(|code| (pattern.replace('$', code.trim()), tolerance)).collect()
}

#[track_caller]
fn assert_agree(declarations: &str, cases: &[Vec<Case>]) {
    let project = Project::small(&elevation("0.0"), "");
    let picture = |x: u32, y: u32| image::Rgba([37 * x, 59 * y, 11 * x * y, 200 + x].map(|level| level as u8));
    assert!(image::RgbaImage::from_fn(13, 6, picture).save(project.path("image.png")).is_ok());
    assert!(
        image::open(project.path("image.png"))
            .and_then(|image| image.into_rgba16().save(project.path("deep.png")))
            .is_ok()
    );
    assert_eq!(disagreements(&project, declarations, &cases.concat()), [""; 0]);
}

#[test]
fn of_floats() {
    let exact = "abs(a.x); -a.x; sign(round(a.x)); floor(9.0 * a.x); ceil(9.0 * a.x); trunc(9.0 * a.x); round(floor(9.0 * a.x) / 2.0);
        min(a.x, b.x); max(a.x, b.x); clamp(a.x, -0.5, 0.25); saturate(2.0 * a.x); step(a.x, b.x); fract(8.0 * a.x); modf(8.0 * a.x).fract;
        modf(8.0 * a).whole.z; frexp(a.x).fract; f32(frexp(a).exp.y); ldexp(a.x, i32(bits.x % 9u) - 4); f32(i32(1e6 * a.x)); f32(u32(1e6 * a.x + 1e6));
        f32(a.x < b.x); f32(a.x >= b.x); f32(round(a.x) == round(b.x)); f32(round(a.x) != round(b.x)); f32(bool(round(a.x))); f32(all(a < b + 0.7));
        f32(any(a > b + 1.0)); select(a, b, a < c).w; select(a, b, c.x > 0.0).y; faceForward(a.xyz, b.xyz, c.xyz).y; a[bits.x % 4u]; a.wzyx.y;
        transpose(mat2x3f(a.xyz, b.xyz))[2].y; mat3x4f(a, b, c)[bits.x % 3u][bits.y % 4u]";
    let rounded = "a.x + b.x * c.x; a.x / (b.x + 2.0); (9.0 * a.x) % 2.0; sqrt(abs(a.x)); inverseSqrt(a.x + 2.0); fma(a.x, b.x, c.x); mix(a, b, c.x).y;
        mix(a, b, c).z; smoothstep(-0.5, 0.7, a.x); radians(a.x); degrees(a.x); dot(a, b); cross(a.xyz, b.xyz).x; cross(a.xyz, b.xyz).z; length(a); length(a.x);
        distance(a.xy, b.xy); normalize(a).w; reflect(a.xyz, b.xyz).y; refract(normalize(a), normalize(b), 0.6).y; determinant(mat2x2f(a.xy, b.xy));
        determinant(mat3x3f(a.xyz, b.xyz, c.xyz)); determinant(mat4x4f(a, b, c, a * b)); (mat3x4f(a, b, c) * a.xyz).w; (a * mat3x4f(b, c, a)).y;
        (mat2x3f(a.xyz, b.xyz) * mat3x2f(c.xy, c.zw, a.zw))[2].y; (mat2x2f(a.xy, b.xy) * c.x - mat2x2f(c.xy, c.zw))[1].x; f32(bits.x) / 4e9;
        f32(i32(bits.x)) / 4e9; unpack4x8snorm(bits.x).y; unpack4x8unorm(bits.x).w; unpack2x16snorm(bits.x).x; unpack2x16unorm(bits.x).y;
        unpack2x16float(bits.x & 0xbfffbfffu).y";
    let exponential = "exp(4.0 * a.x); exp2(8.0 * a.x); log(a.x + 1.01); log2(99.0 * abs(a.x) + 0.1); pow(a.x + 1.1, 2.0 * b.x); pow(a.x, 2.0); sinh(a.x);
        cosh(a.x); tanh(3.0 * a.x); asinh(a.x); acosh(a.x + 2.1); atanh(0.8 * a.x)";
    let trigonometric =
        "sin(3.0 * a.x); cos(3.0 * a.x); tan(a.x); asin(a.x); acos(a.x); atan(9.0 * a.x); atan2(a.x, b.x)";
    // A driver may round to a half float either way.
    let halves = "quantizeToF16(a.x); unpack2x16float(pack2x16float(a.xy)).y";
    assert_agree(
        "",
        &[
            cases(exact, "$", 0.0),
            cases(rounded, "$", ROUNDINGS),
            cases(exponential, "$", EXPONENTIAL),
            cases(trigonometric, "$", TRIGONOMETRIC),
            cases(halves, "$", 1e-3),
        ],
    );
}

#[test]
fn of_whole_numbers() {
    let either_sign = "X + Y; X - Y; X * Y; X / (Y >> 20u); X % (Y >> 20u); X / (Y >> 31u); X % (Y >> 31u); X / 8; X % 8; ~X; X & Y; X | Y; X ^ Y; X << bits.z;
        X >> bits.z; X < Y; X >= Y; min(X, Y); max(X, Y); clamp(X, 5, 1000000000); abs(X); dot(vec2(X, Y), vec2(Y, Y)); countOneBits(X); reverseBits(X);
        countLeadingZeros(X >> bits.z); countTrailingZeros(X << bits.z); firstLeadingBit(X >> bits.z); firstTrailingBit(X << bits.z);
        extractBits(X, bits.z % 40u, bits.w % 40u); insertBits(X, Y, bits.z % 40u, bits.w % 40u)";
    let of_type =
        |name: &str| either_sign.replace('X', &format!("{name}(bits.x)")).replace('Y', &format!("{name}(bits.y)"));
    let others = "-i32(bits.x); sign(i32(bits.x) >> 30u); bitcast<u32>(a.x); pack4x8snorm(1.2 * a); pack4x8unorm(1.2 * a); pack2x16snorm(a.xy); pack2x16unorm(a.xy);
        pack4xI8(vec4i(bits)); pack4xU8(bits); pack4xI8Clamp(vec4i(200.0 * a)); pack4xU8Clamp(bits % 300u); unpack4xI8(bits.x).z; unpack4xU8(bits.x).y;
        dot4I8Packed(bits.x, bits.y); dot4U8Packed(bits.x, bits.y); !(a.x < 0.0) && b.x < 0.0 || c.x < -0.5";
    let lists = [&of_type("u32"), &of_type("i32"), others];
    assert_agree("", &lists.map(|list| cases(list, "digest(u32($))", 0.0)));
}

#[test]
fn of_textures_and_tables() {
    let declarations = "/// @texture(\"image.png\")\nvar colours: texture_2d<f32>;
        /// @texture(\"image.png\", data)\nvar data: texture_2d<f32>;
        /// @texture(\"deep.png\")\nvar deep: texture_2d<f32>;
        /// @gradient(#123, 0.4 #fa0, #fff)\nvar<private> tones: Gradient;
        const PRIMES = array(vec2f(2, 3), vec2f(5, 7), vec2f(11, 13), vec2f(17, 19), vec2f(23, 29), vec2f(31, 37));";
    let exact = "f32(textureDimensions(data).x); f32(textureDimensions(data, 2).y); f32(textureNumLevels(deep)); PRIMES[bits.x % 6u][bits.y % 2u];
        PRIMES[bits.x % 9u].x; textureLoad(deep, bits.xy % 6u, 0).y; textureLoad(deep, vec2u(bits.x % 3u, 0u), bits.z % 3u).w";
    let rounded = "textureLoad(data, vec2i(bits.xy % 6u), 0).z; textureLoad(data, bits.xy % 3u, 1).x; textureLoad(colours, bits.xy % 6u, 0).w;
        gradient_at(tones, a.x).y";
    // A driver need only decode sRGB to within half a level.
    let decoded = "textureLoad(colours, bits.xy % 6u, 0).x";
    assert_agree(declarations, &[cases(exact, "$", 0.0), cases(rounded, "$", ROUNDINGS), cases(decoded, "$", 4e-3)]);
}
