// Dividing land by climate.

import super::noise::{fbm2, fractal};
import super::shape::{fade};

/// Warmth in x and wetness in y, each from 0 to 1, changing over about `size` metres.
fn climate(pos: vec2f, size: f32) -> vec2f {
    let p = pos / size;
    return saturate(0.5 + vec2f(fbm2(p + vec2f(101.3, 17.9), fractal(3)), fbm2(p + vec2f(-47.1, 83.7), fractal(3))));
}

/// Shares of the land that sum to 1.
struct Biomes {
    /// Cold and dry.
    tundra: f32,
    /// Cold and wet.
    forest: f32,
    /// Warm and dry.
    desert: f32,
    /// Warm and wet.
    grassland: f32,
}

/// The biomes of a `climate`, blending over `softness` of its range.
fn biomes(warmth_and_wetness: vec2f, softness: f32) -> Biomes {
    let warm = fade(0.5 - 0.5 * softness, 0.5 + 0.5 * softness, warmth_and_wetness.x);
    let wet = fade(0.5 - 0.5 * softness, 0.5 + 0.5 * softness, warmth_and_wetness.y);
    return Biomes((1.0 - warm) * (1.0 - wet), (1.0 - warm) * wet, warm * (1.0 - wet), warm * wet);
}
