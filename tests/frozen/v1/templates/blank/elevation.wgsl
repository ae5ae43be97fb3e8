import talweg::noise::{fbm2, fractal};

/// How high the hills rise, in metres.
/// @range(0, 400)
var<private> strength: f32 = 100.0;

fn elevation(p: Point) -> f32 {
    return p.below + strength * (0.25 + fbm2(p.pos / 700.0, fractal(5)));
}
