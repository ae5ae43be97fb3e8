// A cone with a crater. The gullies are erosion's work.

import talweg::noise::{fbm2, fractal, warp2};
import talweg::shape::{fade, smooth_max, smooth_min};

/// The height that the cone would reach without its crater, in metres.
/// @range(100, 1500)
var<private> strength: f32 = 1100.0;

/// From the summit to the shore, in metres.
/// @range(500, 2000)
var<private> radius: f32 = 1550.0;

/// The depth of the open sea, in metres.
/// @range(5, 100)
var<private> depth: f32 = 60.0;

fn elevation(p: Point) -> f32 {
    let q = p.pos / radius;
    // Round at the summit, and ever more ragged toward the shore.
    let away = length(warp2(q, 0.26 * fade(0.0, 0.9, length(q)), fractal(3)));
    let cone = strength * (exp(-2.6 * away) - exp(-2.6));
    let flanks = cone * (1.0 + 0.35 * fade(0.1, 0.6, away) * fbm2(2.5 * q, fractal(6)));
    let crater = strength * (0.5 + 15.0 * away * away) + 25.0 * fbm2(9.0 * q, fractal(4));
    let land = smooth_max(smooth_min(flanks, crater, 12.0), -depth, 20.0);
    // The floor is level before the map ends, so that the endless sea meets it without a seam.
    return p.below + mix(land, -depth, fade(0.4, 0.495, length(p.uv - 0.5)) * step(land, 0.0));
}
