import talweg::noise::{fbm2, fractal};
import talweg::shape::{band, fade};
import super::strata::{off_course};

// Thick along the banks, and sparse on any other level ground.
fn mask(s: Surface) -> f32 {
    let patches = 0.5 + fbm2(s.pos / 120.0, fractal(3));
    let across = off_course(s.pos);
    return (band(27.0, 48.0, 6.0, across) + 0.05 * step(48.0, across)) * patches * fade(28.0, 16.0, s.slope);
}
