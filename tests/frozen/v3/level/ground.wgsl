import talweg::noise::{fbm2, fractal};

fn elevation(p: Point) -> f32 {
    return 40.0 - 0.02 * p.pos.y + 70.0 * fbm2(p.pos / 1000.0, fractal(5));
}
