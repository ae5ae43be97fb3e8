// A plateau with a plain trench in it. Erosion cuts the side canyons, and `ledges.wgsl` the steps.

import talweg::noise::{fbm2, fractal};
import talweg::shape::{fade, smooth_min};
import super::strata::{off_course, river_bed};

/// The depth of the canyon, in metres.
/// @range(50, 600)
var<private> strength: f32 = 270.0;

/// From the river to the rim, in metres.
/// @range(150, 900)
var<private> width: f32 = 470.0;

fn elevation(p: Point) -> f32 {
    let across = off_course(p.pos);
    let spurs = fbm2(p.pos / 520.0, fractal(6));
    let walls = max(across - 35.0, 0.0) * (1.0 + 0.8 * spurs) / width;
    let plateau = 1.0 + 0.05 * spurs + 0.00012 * across;
    return p.below + river_bed(p.pos) + 4.0 * fade(10.0, 32.0, across) + strength * smooth_min(walls, plateau, 0.1);
}
