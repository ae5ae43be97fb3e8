/// @colour(#6f9645)
var<private> grass: vec3f;

/// @colour(#8c8377)
var<private> rock: vec3f;

fn colour(s: Surface) -> Material {
    let steep = smoothstep(25.0, 38.0, s.slope);
    var paint = material(mix(grass, rock, steep) * (1.0 - 0.4 * s.wetness));
    // The weights of a game engine's terrain layers.
    paint.splat[0] = 1.0 - steep;
    paint.splat[1] = steep;
    return paint;
}
