import talweg::noise::{fbm2, fractal};

/// How high the hills rise, in metres.
/// @range(0, 600)
var<private> strength: f32 = 150.0;

fn elevation(p: Point) -> f32 {
    return p.below + strength * (0.35 + fbm2(p.pos / 1000.0, fractal(6)));
}
