import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2, value3};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(bedding)
var bedding: texture_2d<f32>;

/// @map(washes)
var washes: texture_2d<f32>;

/// From the plain to the top of the cap.
/// @gradient(#9c6244, 0.3 #8a4a34, 0.5 #74392c, 0.62 #a05a3a, 0.92 #b47850, #c09a72)
var<private> beds: Gradient;

/// @colour(#b48058)
var<private> sand: vec3f;

/// @splat(rock, sand)
fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 160.0, Fractal(6, 2.2, 0.65, s.footprint / 160.0));
    let bed = sample_map(bedding, s.uv) + 4.0 * patches;
    let seams = value3(vec3f(s.pos / 500.0, bed / 5.0));
    // Varnish runs down the walls in streaks.
    let streaks = value3(vec3f(s.pos / 9.0, bed / 90.0)) * fade(50.0, 70.0, s.slope);
    let rock = gradient_at(beds, 1.0 + bed / 230.0) * (1.0 + 0.2 * seams + 0.3 * streaks);

    let drifted = max(0.85 * fade(16.0, 4.0, s.slope + 8.0 * patches), 0.45 * fade(0.0, 4.0, s.deposit));
    let wash = fade(3e4, 4e5, sample_map(washes, s.uv)) * fade(10.0, 4.0, s.slope);
    var paint = material(mix(rock, sand * (1.0 + 0.3 * patches + 0.35 * wash), drifted));
    paint.splat[0] = 1.0 - drifted;
    paint.splat[1] = drifted;
    return with_grain(s, paint);
}
