import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2, value3};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(fuel)
var fuel: texture_2d<f32>;

/// @map(fire.flame)
var flame: texture_2d<f32>;

/// @map(fire.soot)
var soot: texture_2d<f32>;

/// @colour(#a8964f)
var<private> grass: vec3f;

/// @colour(#39481f)
var<private> woods: vec3f;

/// @colour(#7d756b)
var<private> rock: vec3f;

fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 30.0, Fractal(5, 2.2, 0.7, s.footprint / 30.0));
    let cover = sample_map(fuel, s.uv);
    let unburnt = mix(mix(rock, grass, fade(0.05, 0.2, cover)), woods, fade(0.3, 0.8, cover));
    let ashes = vec3f(0.012 + 0.08 * fade(0.1, 0.7, patches));
    var paint = material(mix(unburnt * (1.0 + 0.3 * patches), ashes, fade(0.1, 0.6, sample_map(soot, s.uv))));
    let glow = max(sample_map(flame, s.uv) * (1.0 + 0.5 * value3(vec3f(s.pos / 3.0, 4.0 * s.time))), 1e-6);
    paint.emission = vec3f(6.0, 1.8, 0.15) * pow(vec3f(glow), vec3f(1.8, 3.2, 5.0));
    return with_grain(s, paint);
}
