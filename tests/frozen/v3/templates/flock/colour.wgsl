import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};

/// @colour(#47632b)
var<private> grass: vec3f;

/// @colour(#5e4a3a)
var<private> heather: vec3f;

/// @colour(#625e58)
var<private> rock: vec3f;

fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 80.0, Fractal(6, 2.2, 0.7, s.footprint / 80.0));
    let cover = mix(grass, heather, fade(90.0, 170.0, s.height + 90.0 * patches));
    let paint = material(mix(cover, rock, fade(32.0, 42.0, s.slope + 10.0 * patches)) * (1.0 + 0.4 * patches));
    return with_grain(s, paint);
}
