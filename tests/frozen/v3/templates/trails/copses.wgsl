import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

// Trees stand around the meadow.
fn mask(s: Surface) -> f32 {
    return fade(92.0, 108.0, length(s.pos) + 25.0 * fbm2(s.pos / 40.0, fractal(3)));
}
