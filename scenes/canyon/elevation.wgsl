// A plateau with a plain trench in it. Erosion cuts the side canyons, and the cliffs come from the strata.

import talweg::noise::{fbm2, fractal};
import talweg::shape::{smooth_min};

/// The depth of the canyon, in metres.
/// @range(50, 600)
var<private> strength: f32 = 290.0;

/// From the river to the rim, in metres.
/// @range(150, 900)
var<private> width: f32 = 470.0;

fn elevation(p: Point) -> f32 {
    let across = abs(p.pos.x - 130.0 * sin(p.pos.y / 230.0) - 50.0 * sin(p.pos.y / 97.0 + 1.0));
    let spurs = fbm2(p.pos / 520.0, fractal(6));
    let walls = across * (1.0 + 0.8 * spurs) / width;
    let plateau = 1.0 + 0.05 * spurs + 0.00012 * across;
    return p.below + 0.008 * (1000.0 - p.pos.y) + strength * smooth_min(walls, plateau, 0.1);
}
