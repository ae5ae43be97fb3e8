// The sea has hollowed a dome out of the headland, and the top of the dome has fallen in.

import talweg::sdf::{capsule, ellipsoid, fracturing, smooth_intersection, smooth_subtraction, smooth_union, weathering};
import talweg::strata::{hard_bed_at};

/// Half the width of the hole in the roof, in metres.
/// @range(0, 12)
var<private> skylight: f32 = 7.5;

fn solid(p: Point3) -> f32 {
    let place = p.pos - vec3f(0.0, p.sea_level, 0.0);
    let dome = ellipsoid(place, vec3f(19.0, 17.0, 21.0));
    let wide_mouth = capsule(place, vec3f(4.0, 1.5, 5.0), vec3f(40.0, 2.5, 16.0), 7.0);
    let narrow_mouth = capsule(place, vec3f(6.0, 0.0, -8.0), vec3f(40.0, 2.0, -12.0), 5.4);
    let shaft = capsule(place, vec3f(6.0, 12.0, 0.0), vec3f(8.0, 40.0, 0.0), skylight);
    let hollow = smooth_union(dome, min(min(wide_mouth, narrow_mouth), shaft), 2.5);

    let rough = weathering(p.pos, 9.0, p.cell) + 0.4 * fracturing(p.pos, 5.0) + 0.9 * hard_bed_at(p.pos);
    let beach = clamp(-0.13 * (place.x + 3.5), -2.0, 1.2) + 0.2 * weathering(p.pos, 12.0, 2.0);
    return smooth_subtraction(p.land, smooth_intersection(hollow + rough, beach - place.y, 0.6), 1.2);
}
