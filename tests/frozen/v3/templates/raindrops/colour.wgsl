import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(rain.height)
var change: texture_2d<f32>;

/// @colour(#6f7748)
var<private> turf: vec3f;

/// @colour(#8d6d52)
var<private> clay: vec3f;

/// @colour(#b3a07c)
var<private> silt: vec3f;

fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 25.0, Fractal(5, 2.2, 0.7, s.footprint / 25.0));
    let meters = sample_map(change, s.uv) + 0.5 * patches;
    let paint = material(mix(mix(turf, clay, fade(-0.5, -2.5, meters)), silt, fade(0.3, 2.0, meters)) * (1.0 + 0.25 * patches));
    return with_grain(s, paint);
}
