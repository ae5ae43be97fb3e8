import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

// Trees keep above the pond, and clear of the dam.
fn mask(s: Surface) -> f32 {
    return fade(13.0, 18.0, s.height + 7.0 * fbm2(s.pos / 40.0, fractal(3))) * fade(10.0, 25.0, abs(s.pos.y - 45.0));
}
