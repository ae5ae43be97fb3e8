// Crags, hummocks and stones. Each arrives on the first grid that can hold it.

import talweg::noise::{Fractal, cellular2, fbm2, ridged2};
import talweg::shape::{fade};

/// The height of the crags on the highest peaks, in metres.
/// @range(0, 400)
var<private> crags: f32 = 120.0;

/// The height of the hummocks, in metres.
/// @range(0, 3)
var<private> hummocks: f32 = 0.5;

fn elevation(p: Point) -> f32 {
    var rise = 0.0;
    if p.below > 2500.0 {
        rise += crags * fade(2500.0, 4500.0, p.below) * (ridged2(p.pos / 900.0, Fractal(9, 2.1, 0.46, p.cell / 900.0)) - 0.5);
    }
    if p.cell < 10.0 {
        rise += hummocks * fbm2(p.pos / 24.0, Fractal(6, 2.1, 0.55, p.cell / 24.0));
    }
    if p.cell < 0.4 {
        let stone = cellular2(p.pos / 1.6);
        rise += 0.3 * fade(0.75, 1.0, stone.id) * fade(0.36, 0.12, stone.nearest) * fade(0.4, 0.2, p.cell);
    }
    return p.below + rise * fade(0.0, 5.0, p.below);
}
