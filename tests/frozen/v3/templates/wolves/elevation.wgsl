import talweg::noise::{fbm2, fractal};

/// How high the hills rise, in metres.
/// @range(0, 60)
var<private> strength: f32 = 16.0;

fn elevation(p: Point) -> f32 {
    return p.below + strength * (0.5 + fbm2(p.pos / 260.0, fractal(3)));
}
