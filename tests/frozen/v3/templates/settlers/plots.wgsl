import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(people.built)
var built: texture_2d<f32>;

fn mask(s: Surface) -> f32 {
    return fade(0.05, 0.4, sample_map(built, s.uv)) * fade(0.5, 1.0, s.height);
}
