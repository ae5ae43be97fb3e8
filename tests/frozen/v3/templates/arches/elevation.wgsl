// A bench of bare sandstone, with a wall behind it and buttes in the distance.

import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

/// The height of the walls, in metres.
/// @range(0, 200)
var<private> strength: f32 = 62.0;

fn elevation(p: Point) -> f32 {
    let swells = fbm2(p.pos / 110.0, fractal(4));
    let away = length((p.pos - vec2f(0.0, -40.0)) * vec2f(1.0, 0.55));
    let buttes = fbm2(p.pos / 260.0, fractal(4)) + 0.6 * fade(60.0, 240.0, away) - 0.5;
    let bench = 14.0 * fade(-170.0, -20.0, p.pos.y);
    return p.below + bench + 3.0 * swells + strength * fade(0.0, 0.16, buttes);
}
