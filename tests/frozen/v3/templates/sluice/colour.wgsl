import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};

/// @colour(#587238)
var<private> grass: vec3f;

/// @colour(#968f82)
var<private> stone: vec3f;

/// @colour(#8f7f5f)
var<private> silt: vec3f;

fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 16.0, Fractal(6, 2.2, 0.72, s.footprint / 16.0));
    let faced = fade(27.0, 33.0, s.slope) * fade(14.0, 12.0, abs(s.pos.y - 28.0));
    let albedo = mix(mix(grass, silt, fade(0.0, 0.15, s.water_depth)), stone, faced);
    return with_grain(s, material(albedo * (1.0 + 0.35 * patches) * (1.0 - 0.35 * s.wetness)));
}
