// Plain round hills. Those that reach the hard bed become mesas, and the rest wear away.

import talweg::noise::{Fractal, fbm2};
import talweg::shape::{fade};

/// The share of the land that is high.
/// @range(0, 1)
var<private> uplands: f32 = 0.45;

fn elevation(p: Point) -> f32 {
    let hills = fbm2(p.pos / 1300.0, Fractal(5, 2.0, 0.5, 0.0)) + uplands - 0.5 - 0.00007 * p.pos.y;
    return p.below + 0.008 * (2000.0 - p.pos.y) + 25.0 * hills + 300.0 * pow(fade(-0.3, 0.45, hills), 1.3);
}
