import talweg::shape::{fade};

/// The elevation shader's `relief`.
/// @range(0.01, 5)
var<private> relief: f32 = 2.0;

/// Where snow is complete, as a share of the relief.
/// @range(0, 1)
var<private> snow_line: f32 = 0.46;

/// @colour(#d9c79a)
var<private> sand: vec3f;

/// @colour(#62964c)
var<private> grass: vec3f;

/// @colour(#85796d)
var<private> rock: vec3f;

/// @colour(#fafcff)
var<private> snow: vec3f;

const WATER = vec3f(0.1, 0.3, 0.5);

fn colour(s: Surface) -> Material {
    let h = s.height / relief;
    var albedo = mix(WATER, sand, fade(0.0, 0.08, h));
    albedo = mix(albedo, grass, fade(0.08, 0.2, h));
    albedo = mix(albedo, rock, fade(0.3, 0.5, h));
    albedo = mix(albedo, snow, fade(snow_line - 0.1, snow_line, h));

    var paint = material(albedo);
    paint.roughness = 1.0;
    return paint;
}
