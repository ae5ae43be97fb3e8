import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2, value3};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(bedding)
var bedding: texture_2d<f32>;

/// From the river to the rim.
/// @gradient(#5e4a44, 0.2 #85523c, 0.38 #a87a5a, 0.52 #7d4434, 0.7 #b8946e, 0.85 #935a40, #c4ae8c)
var<private> beds: Gradient;

/// @colour(#a68a6a)
var<private> sand: vec3f;

/// @splat(rock, sand)
fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 90.0, Fractal(5, 2.2, 0.65, s.footprint / 90.0));
    let bed = 4.6 + (sample_map(bedding, s.uv) + 3.0 * patches) / 60.0;
    let seams = value3(vec3f(s.pos / 400.0, 13.0 * bed)) + 0.5 * value3(vec3f(s.pos / 12.0, bed));
    let rock = gradient_at(beds, bed / 4.8) * (1.0 + 0.28 * seams);
    let drifted = 0.75 * fade(30.0, 12.0, s.slope + 10.0 * patches);

    var paint = material(mix(rock, sand * (1.0 + 0.25 * patches), drifted) * (1.0 - 0.4 * s.wetness));
    paint.splat[0] = 1.0 - drifted;
    paint.splat[1] = drifted;
    return with_grain(s, paint);
}
