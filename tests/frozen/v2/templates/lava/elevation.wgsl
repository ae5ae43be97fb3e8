import talweg::noise::{fbm2, fractal, warp2};
import talweg::shape::{fade};

/// The height of the summit, in metres.
/// @range(100, 1000)
var<private> strength: f32 = 560.0;

fn elevation(p: Point) -> f32 {
    let q = p.pos / 950.0;
    let away = length(warp2(q, 0.2 * fade(0.0, 0.9, length(q)), fractal(3)));
    let cone = strength * (exp(-2.0 * length(vec2f(away, 0.06))) - exp(-2.0)) * (1.0 + 0.3 * away * fbm2(3.0 * q, fractal(6)));
    // The floor is level before the map ends, so that the endless sea meets it without a seam.
    return p.below + mix(cone, -40.0, fade(0.4, 0.495, length(p.uv - 0.5)));
}
