// Hills that stand alone on a plain. `cliffs` makes buttes of those that reach the hard bed.

import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

/// The height of the tallest, in metres.
/// @range(0, 500)
var<private> strength: f32 = 190.0;

fn elevation(p: Point) -> f32 {
    let hills = fbm2(p.pos / 1100.0, fractal(4)) + 0.9 * (0.2 - p.uv.y);
    return p.below + strength * fade(0.0, 0.36, hills) + 8.0 * hills;
}
