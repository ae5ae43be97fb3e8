import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade};
import super::valley::{off_course};

fn mask(s: Surface) -> f32 {
    let patches = fbm2(s.pos / 260.0, fractal(4));
    return fade(0.0, 0.2, patches) * fade(110.0, 160.0, off_course(s.pos)) * fade(36.0, 28.0, s.slope);
}
