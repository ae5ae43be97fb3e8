// A headland that reaches south into the sea.

import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

/// The height of the headland, in metres.
/// @range(10, 100)
var<private> strength: f32 = 21.5;

fn elevation(p: Point) -> f32 {
    let ragged = 9.0 * fbm2(p.pos / 70.0, fractal(5));
    let inland = max(28.0 - length(vec2f(p.pos.x, max(p.pos.y - 20.0, 0.0))), -60.0 - p.pos.y) + ragged;
    let downs = strength * (1.0 + 0.2 * fbm2(p.pos / 160.0, fractal(3)));
    return p.below + downs * fade(-3.0, 7.0, inland) + 5.0 * tanh(min(inland, 0.0) / 40.0) - 2.0;
}
