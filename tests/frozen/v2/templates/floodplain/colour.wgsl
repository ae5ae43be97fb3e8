import talweg::hash::{hash2, unit_float};
import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(to_river)
var to_river: texture_2d<f32>;

/// @map(woods)
var woods: texture_2d<f32>;

/// @gradient(#4f6e2e, 0.45 #6f8a3c, 0.75 #8f9a4c, #b5a468)
var<private> crops: Gradient;

/// @colour(#5c7a36)
var<private> meadow: vec3f;

/// @colour(#b0a07e)
var<private> gravel: vec3f;

/// @splat(turf, bare)
fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 140.0, Fractal(6, 2.2, 0.65, s.footprint / 140.0));
    let distance = sample_map(to_river, s.uv);
    let plots = mat2x2f(0.96, 0.28, -0.28, 0.96) * s.pos / vec2f(110.0, 190.0);
    let crop = gradient_at(crops, unit_float(hash2(vec2i(floor(plots + vec2f(0.0, 0.37 * floor(plots.x)))), 1u)));
    let farmed = fade(70.0, 100.0, distance + 90.0 * patches) * fade(6.0, 3.0, s.slope);
    let green = mix(meadow, crop, farmed) * (1.0 + 0.2 * patches) * (1.0 - 0.5 * sample_map(woods, s.uv));
    let bare = fade(12.0, 2.0, distance + 20.0 * patches);

    var paint = material(mix(green, gravel, bare));
    paint.splat[0] = 1.0 - bare;
    paint.splat[1] = bare;
    return with_grain(s, paint);
}
