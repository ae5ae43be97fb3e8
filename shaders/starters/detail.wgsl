// Runs after the heightmap, and may add what its grid is too coarse to hold.

import talweg::noise::{fbm2, fractal};

/// How high the added bumps are, in metres.
/// @range(0, 50)
var<private> detail: f32 = 0.0;

/// How wide the largest of them are, in metres.
/// @range(1, 1000)
var<private> width: f32 = 200.0;

fn elevation(p: Point) -> f32 {
    return p.below + detail * fbm2(p.pos / width, fractal(5));
}
