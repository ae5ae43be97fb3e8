import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};

fn mask(s: Surface) -> f32 {
    return 0.5 * fade(20.0, 8.0, s.slope) * fade(-0.2, 0.6, fbm2(s.pos / 260.0, fractal(4)));
}
