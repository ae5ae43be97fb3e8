// Broad shapes only: the valleys and ridges are erosion's work.

import talweg::noise::{Fractal, fbm2, fractal, ridged2, warp2};
import talweg::shape::{fade};

/// About the height of the tallest peaks, in metres.
/// @range(200, 3000)
var<private> strength: f32 = 1700.0;

/// The distance from one massif to the next, in metres.
/// @range(2000, 16000)
var<private> spacing: f32 = 6000.0;

/// How far the sea reaches in from the south.
/// @range(0, 1)
var<private> coast: f32 = 0.4;

fn elevation(p: Point) -> f32 {
    let q = warp2(p.pos / spacing, 0.08, fractal(2));
    let massifs = 0.45 + 0.5 * fbm2(q, Fractal(8, 2.0, 0.48, 0.0));
    let peaks = massifs * (0.85 + 1.1 * ridged2(q + 4.0, fractal(3)));
    // 1 in the north, falling to 0 at a ragged shore.
    let inland = fade(0.6 * coast - 0.25, 0.6 * coast + 0.6, 1.0 - p.uv.y + 0.25 * fbm2(q + 9.0, fractal(4)));
    return p.below + strength * (inland * peaks - 0.05);
}
