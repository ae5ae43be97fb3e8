import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

fn mask(s: Surface) -> f32 {
    return fade(160.0, 178.0, length(s.pos) + 22.0 * fbm2(s.pos / 50.0, fractal(3)));
}
