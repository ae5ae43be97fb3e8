import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

// Low hills around a lake.
fn elevation(p: Point) -> f32 {
    let from_middle = length(p.pos / vec2f(1.5, 0.9)) + 70.0 * fbm2(p.pos / 260.0, fractal(4));
    return p.below - 6.0 + 9.0 * fade(60.0, 150.0, from_middle) + 26.0 * fade(130.0, 480.0, from_middle);
}
