// The surface that the built-in solids share.

import talweg::noise::{value2};
import talweg::sdf::{fracturing, weathering};
import talweg::strata::{bedding_at, hard_bed_at};

// Metres to add to the distance to a body of rock about `size` thick: swells, blocks, and the scene's beds with finer ones
// between.
fn rock_surface(p: Point3, size: f32) -> f32 {
    let swells = weathering(p.pos, 1.1 * size, p.cell);
    let bedding = (bedding_at(p.pos) + 0.4 * swells) / size;
    let beds = smoothstep(-0.25, 0.25, value2(vec2f(2.6 * bedding, 0.5))) - 0.5;
    return 0.55 * swells + 0.8 * fracturing(p.pos, 0.6 * size) + size * (0.09 * beds - 0.1 * hard_bed_at(p.pos));
}
