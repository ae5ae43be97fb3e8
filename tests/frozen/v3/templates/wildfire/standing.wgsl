import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(fire.fuel)
var fuel: texture_2d<f32>;

fn mask(s: Surface) -> f32 {
    return fade(0.3, 0.9, sample_map(fuel, s.uv));
}
