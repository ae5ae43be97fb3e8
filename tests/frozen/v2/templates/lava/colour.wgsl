import talweg::materials::{with_grain};
import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(lava.molten)
var molten: texture_2d<f32>;

/// @map(lava.rock)
var rock: texture_2d<f32>;

/// @map(lava.heat)
var heat: texture_2d<f32>;

/// @map(lava.light)
var light: texture_2d<f32>;

/// @colour(#56682f)
var<private> scrub: vec3f;

/// @colour(#6a5a52)
var<private> ash: vec3f;

/// @colour(#1d1b1d)
var<private> basalt: vec3f;

fn colour(s: Surface) -> Material {
    let patches = fbm2(s.pos / 90.0, Fractal(6, 2.2, 0.7, s.footprint / 90.0));
    let depth = sample_map(molten, s.uv);
    let old = mix(scrub, ash, fade(30.0, 170.0, s.height + 120.0 * patches));
    var paint = material(mix(old, basalt, fade(0.02, 0.3, depth + sample_map(rock, s.uv))) * (1.0 + 0.5 * patches));

    // A crust closes over it as it cools. Like any hot thing, it goes from yellow to red as it dims.
    let crust = fbm2(s.pos / 22.0, Fractal(3, 2.2, 0.7, s.footprint / 22.0));
    let glow = saturate(sample_map(heat, s.uv) * (0.9 + 0.25 * crust)) * fade(0.03, 0.5, depth);
    let lit = 14.0 * paint.albedo * vec3f(1.0, 0.2, 0.03) * sample_map(light, s.uv);
    paint.emission = lit + vec3f(5.0, 1.1, 0.08) * pow(vec3f(glow + 1e-6), vec3f(3.5, 7.0, 10.0));
    return with_grain(s, paint);
}
