import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

// 1 is forest, a quarter is dry grass, and cliffs have nothing to burn.
fn mask(s: Surface) -> f32 {
    return mix(0.25, 1.0, fade(-0.3, -0.1, fbm2(s.pos / 260.0, fractal(5)))) * fade(46.0, 38.0, s.slope);
}
