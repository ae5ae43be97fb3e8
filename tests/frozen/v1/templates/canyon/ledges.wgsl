// Stands the hard beds up as cliffs, and lays the soft ones back as benches.

import talweg::shape::{fade};
import super::strata::{BED_METERS, bed_at, river_bed};

/// @range(0, 1)
var<private> sheerness: f32 = 0.6;

fn elevation(p: Point) -> f32 {
    let within = fract(bed_at(p.pos, p.below));
    let lift = (fade(0.58, 0.78, within) - within) * BED_METERS;
    return p.below + sheerness * lift * fade(6.0, 50.0, p.below - river_bed(p.pos));
}
