import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};
import super::valley::{off_course};

/// How high the sides of the valley are, in metres.
/// @range(0, 400)
var<private> strength: f32 = 130.0;

/// How far the floor falls from north to south, in metres.
/// @range(0, 150)
var<private> fall: f32 = 36.0;

fn elevation(p: Point) -> f32 {
    let across = off_course(p.pos);
    let floor = fall * (1.0 - p.uv.y) + 0.06 * across + 2.5 * fade(9.0, 28.0, across);
    // The valley is closed at its head, so that the spring has one way to go.
    let sides = max(fade(20.0, 420.0, across), 0.5 * fade(0.09, -0.05, p.uv.y));
    return p.below + floor + strength * sides * (0.75 + 0.45 * fbm2(p.pos / 520.0, fractal(6)));
}
