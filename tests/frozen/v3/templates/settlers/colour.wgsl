import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(people.felled)
var felled: texture_2d<f32>;

/// @map(people.worn)
var worn: texture_2d<f32>;

/// @colour(#46602f)
var<private> grass: vec3f;

/// @colour(#8d9648)
var<private> pasture: vec3f;

/// @colour(#b79a6c)
var<private> earth: vec3f;

fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 30.0, Fractal(6, 2.2, 0.72, s.footprint / 30.0));
    let green = mix(grass, pasture, fade(0.0, 0.25, sample_map(felled, s.uv)));
    let bare = max(fade(0.5, 3.0, sample_map(worn, s.uv)), fade(0.6, 0.1, s.height));
    return with_grain(s, material(mix(green, earth, bare) * (1.0 + 0.3 * patches)));
}
