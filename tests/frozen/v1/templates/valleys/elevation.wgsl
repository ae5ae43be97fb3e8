// The scene stretches whatever this returns to run from 0 to 20 m; see `normalise` in scene.ron.

import talweg::noise::{Fractal, value_fbm2};

/// The length of the first octave, in metres. 25 is 128 of the scene's samples.
/// @range(5, 100)
var<private> wavelength: f32 = 25.05;

/// @range(1, 8)
var<private> octaves: i32 = 6;

/// How much weaker each octave is than the last.
/// @range(0, 1)
var<private> persistence: f32 = 0.5;

/// How much finer each octave is than the last.
/// @range(1, 4)
var<private> lacunarity: f32 = 2.0;

/// Bends the land with two more look-ups of the same noise.
/// @toggle @group(Warp)
var<private> warp: bool = false;

/// @range(0, 2) @group(Warp)
var<private> warp_strength: f32 = 0.6;

fn elevation(p: Point) -> f32 {
    let shape = Fractal(octaves, lacunarity, persistence, 0.0);
    var q = p.pos / wavelength;
    if warp {
        q += warp_strength * vec2f(value_fbm2(q + vec2f(0.1, 1.3), shape), value_fbm2(q + vec2f(5.2, 1.7), shape));
    }
    return value_fbm2(q, shape);
}
