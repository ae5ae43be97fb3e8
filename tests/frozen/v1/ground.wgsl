import talweg::noise::{simplex2};

/// @range(0, 10)
var<private> strength: f32 = 1.0;
/// @range(-1, 1) @group(Shape)
var<private> tilt: vec2f = vec2f(0.0);
/// @toggle
var<private> invert: bool = false;
/// @choice(gentle, rough)
var<private> style: u32 = 0u;
/// @colour(#85d534)
var<private> tint: vec3f;

fn elevation(p: Point) -> f32 {
    let hills = strength * simplex2(p.pos / 100.0 * f32(style + 1u)) + tint.g;
    return p.below + dot(tilt, p.pos) + select(hills, -hills, invert);
}
