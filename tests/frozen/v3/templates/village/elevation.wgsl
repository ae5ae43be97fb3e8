// A valley that falls to the east, under a ridge with a pass in it.

import talweg::noise::{fbm2, fractal, ridged2};
import talweg::shape::{fade};

/// The height of the ridge above the valley, in metres.
/// @range(100, 900)
var<private> strength: f32 = 480.0;

/// How deeply the pass cuts into the ridge.
/// @range(0, 1)
var<private> saddle: f32 = 0.55;

fn elevation(p: Point) -> f32 {
    let lumps = fbm2(p.pos / 900.0, fractal(5));
    let north = 400.0 - p.pos.y + 160.0 * lumps;
    let ridge = fade(100.0, 1400.0, north) * fade(3000.0, 1350.0, north);
    let gap = (p.pos.x - 100.0) / 420.0;
    let peaks = (1.0 - saddle * exp(-gap * gap)) * (0.85 + 0.45 * ridged2(p.pos / 1400.0, fractal(4)));
    let hills = 0.35 * fade(150.0, 1500.0, -north);
    let floor = 0.008 * (1500.0 - p.pos.x) + 0.025 * abs(north);
    return p.below + floor + strength * (ridge * peaks + hills) * (1.0 + 0.15 * lumps);
}
