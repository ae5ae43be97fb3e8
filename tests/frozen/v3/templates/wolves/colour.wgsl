import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(grass.cover)
var cover: texture_2d<f32>;

/// @colour(#4f7031)
var<private> lush: vec3f;

/// @colour(#a39c5e)
var<private> grazed: vec3f;

fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 24.0, Fractal(6, 2.2, 0.72, s.footprint / 24.0));
    let paint = material(mix(grazed, lush, fade(0.1, 0.85, sample_map(cover, s.uv) + 0.12 * patches)) * (1.0 + 0.3 * patches));
    return with_grain(s, paint);
}
