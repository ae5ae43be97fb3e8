// A natural arch: a fin of rock with an opening worn through it. `components.rs` gives the parameters.

import talweg::sdf::{ellipsoid, smooth_intersection, smooth_subtraction, smooth_union, weathering};
import talweg::strata::{rock_surface};

/// @range(0, 1000)
var<private> span: f32 = 40.0;
/// @range(0, 1000)
var<private> height: f32 = 30.0;
/// @range(0, 1000)
var<private> thickness: f32 = 8.0;
/// @range(0, 1)
var<private> roughness: f32 = 0.6;

// The distance to an outline with straight legs, half an ellipse on top, and `squareness` from 0 to 1 at its shoulders.
fn vault(p: vec2f, radii: vec2f, squareness: f32) -> f32 {
    let upper = vec2f(p.x, max(p.y, 0.0));
    let share = upper / radii;
    let square = sqrt(length(share * share));
    return ellipsoid(vec3f(upper, 0.0), radii.xyy) + squareness * (square - length(share)) * min(radii.x, radii.y);
}

fn solid(p: Point3) -> f32 {
    var q = p.local;
    let sway = roughness * weathering(p.pos, 1.1 * span, 0.3 * span);
    q += vec3f(0.3 * sway, 0.15 * sway, 0.25 * sway * thickness / (0.25 * span));
    // One leg is stouter than the other, and both spread toward the ground.
    let lowness = saturate(1.0 - q.y / height);
    let outline = vault(q.xy - vec2f(0.3 * thickness, 0.0), vec2f(0.5 * span + 1.3 * thickness, height), 0.8);
    let opening = vault(q.xy, vec2f(0.5 * span, max(height - 0.75 * thickness, 0.3 * height)), 0.25);
    let fin = smooth_intersection(outline, abs(q.z) - thickness * (0.42 + 0.5 * lowness * lowness), 0.4 * thickness);
    let arch = smooth_subtraction(fin, opening, 0.5 * thickness);
    return smooth_union(p.land, arch + roughness * rock_surface(p.pos, thickness, p.cell), 0.6 * thickness);
}
