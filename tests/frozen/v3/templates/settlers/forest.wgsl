import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(people.felled)
var felled: texture_2d<f32>;

/// @map(people.worn)
var worn: texture_2d<f32>;

fn mask(s: Surface) -> f32 {
    return fade(0.03, 0.0, sample_map(felled, s.uv)) * fade(0.15, 0.0, sample_map(worn, s.uv)) * fade(1.0, 2.5, s.height);
}
