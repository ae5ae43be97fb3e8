import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};

/// @colour(#5a7739)
var<private> grass: vec3f;

/// @colour(#948f52)
var<private> heath: vec3f;

/// @colour(#827b72)
var<private> rock: vec3f;

/// @colour(#a8946f)
var<private> silt: vec3f;

/// @splat(turf, rock, bed)
fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 70.0, Fractal(5, 2.2, 0.65, s.footprint / 70.0));
    let stony = fade(30.0, 38.0, s.slope + 9.0 * patches);
    let flooded = fade(0.0, 0.15, s.water_depth);
    let turf = mix(grass, heath, fade(50.0, 170.0, s.height + 70.0 * patches));
    let albedo = mix(mix(turf, rock, stony), silt, flooded) * (1.0 + 0.3 * patches);

    var paint = material(albedo * (1.0 - 0.35 * s.wetness));
    paint.roughness = mix(0.95, 0.6, s.wetness);
    paint.splat[0] = (1.0 - stony) * (1.0 - flooded);
    paint.splat[1] = stony * (1.0 - flooded);
    paint.splat[2] = flooded;
    return with_grain(s, paint);
}
