// A wide, level valley that falls gently to the east, between hills.

import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

/// From the middle of the plain to the foot of the hills, in metres.
/// @range(200, 2000)
var<private> width: f32 = 720.0;

/// The height of the hills, in metres.
/// @range(0, 600)
var<private> strength: f32 = 260.0;

fn elevation(p: Point) -> f32 {
    let lumps = fbm2(p.pos / 1500.0, fractal(4));
    let beyond = abs(p.pos.y) - width + 450.0 * lumps;
    let terrace = 9.0 * fade(-60.0, 0.0, beyond);
    return p.below + 0.002 * (3000.0 - p.pos.x) + terrace + strength * (1.0 + 0.7 * lumps) * fade(0.0, 1500.0, beyond);
}
