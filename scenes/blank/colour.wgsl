/// @colour(#6f9645)
var<private> grass: vec3f;

/// @colour(#8c8377)
var<private> rock: vec3f;

fn colour(s: Surface) -> Material {
    return material(mix(grass, rock, smoothstep(25.0, 38.0, s.slope)));
}
