import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(walkers.worn)
var worn: texture_2d<f32>;

/// @colour(#587238)
var<private> grass: vec3f;

/// @colour(#8b9245)
var<private> trodden: vec3f;

/// @colour(#b79a6c)
var<private> earth: vec3f;

fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 18.0, Fractal(6, 2.2, 0.72, s.footprint / 18.0));
    let wear = sample_map(worn, s.uv) * (1.0 + 0.6 * patches);
    let paint = material(mix(mix(grass, trodden, fade(0.0, 1.5, wear)), earth, fade(1.0, 4.0, wear)) * (1.0 + 0.35 * patches));
    return with_grain(s, paint);
}
