// A passage with a level floor and a rough vault. `p.local` is along it from its middle, up from its floor, and across it.

import talweg::noise::{value2};
import talweg::sdf::{smooth_intersection, smooth_subtraction};
import talweg::strata::{rock_surface};

/// @range(0, 1000)
var<private> radius: f32 = 5.0;
/// @range(0, 1)
var<private> roughness: f32 = 0.6;

// The box runs this many radii past each end. Must match `CAVE_OVERRUN_RADII` in `components.rs`.
const OVERRUN_RADII = 2.0;

fn solid(p: Point3) -> f32 {
    let past_end = max(abs(p.local.x) - 0.5 * p.size.x + OVERRUN_RADII * radius, 0.0);
    let girth = radius * (1.0 + 0.35 * roughness * value2(vec2f(0.3 * p.local.x / radius, 0.5)));
    let rough = roughness * rock_surface(p.pos, 1.1 * radius, p.cell);
    let vault = length(vec3f(past_end, p.local.y - 0.55 * radius, p.local.z)) - girth - 1.3 * rough;
    let passage = smooth_intersection(vault, -p.local.y - 0.2 * rough, 0.35 * radius);
    return smooth_subtraction(p.land, passage, 0.2 * radius);
}
