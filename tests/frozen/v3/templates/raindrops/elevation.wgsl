import talweg::noise::{fbm2, fractal};

/// How high the hills rise, in metres.
/// @range(0, 330)
var<private> strength: f32 = 70.0;

fn elevation(p: Point) -> f32 {
    return p.below + strength * (0.5 + fbm2(p.pos / 480.0, fractal(5)));
}
