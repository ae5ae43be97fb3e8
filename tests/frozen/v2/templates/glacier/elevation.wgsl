// A range that falls to the sea in the south, with one trunk valley for the ice to gather in.

import talweg::noise::{fbm2, fractal, ridged2, warp2};
import talweg::shape::{fade};

/// About the height of the tallest peaks, in metres.
/// @range(500, 4000)
var<private> strength: f32 = 2300.0;

fn elevation(p: Point) -> f32 {
    let q = warp2(p.pos / 5000.0, 0.1, fractal(2));
    let from_valley = abs(p.pos.x + 600.0 * sin(p.pos.y / 1500.0));
    let peaks = (0.3 + 0.8 * ridged2(q, fractal(4)) + 0.2 * fbm2(q + 3.0, fractal(5))) * fade(-400.0, 2400.0, from_valley);
    let inland = fade(0.98, 0.1, p.uv.y);
    return p.below + strength * (0.42 * inland + 0.75 * peaks * sqrt(inland) - 0.04);
}
