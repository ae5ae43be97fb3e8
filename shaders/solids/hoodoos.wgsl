// A stand of rock pillars, each under a cap of harder rock. `components.rs` gives the parameters.

import talweg::hash::{hash2, hash_u32, unit_vec2};
import talweg::noise::{value2};
import talweg::sdf::{smooth_intersection, smooth_union};
import talweg::strata::{rock_surface};

/// @range(0, 1000)
var<private> radius: f32 = 30.0;
/// @range(0, 1000)
var<private> height: f32 = 20.0;
/// @range(0, 1000)
var<private> spacing: f32 = 14.0;
/// @range(0, 1)
var<private> roughness: f32 = 0.6;

fn pillar(p: Point3, cell: vec2f) -> f32 {
    let bits = hash2(vec2i(cell), p.seed);
    let random = unit_vec2(hash_u32(bits));
    let middle = (cell + 0.25 + 0.5 * unit_vec2(bits)) * spacing;
    // Caps are remnants of a few beds, so pillars stand at a few heights. Those at the rim are lowest.
    let tier = ceil(3.0 * saturate(1.15 - 0.6 * length(middle) / radius - 0.4 * random.x)) / 3.0;
    let top = height * tier * (0.94 + 0.06 * random.y);
    let cap = 0.1 * height;
    let below_cap = (top - cap - p.local.y) / height;
    // All pillars swell and narrow at the same heights, as their beds do.
    let shaft = 0.075 + 0.13 * max(below_cap, 0.0) + 0.035 * value2(vec2f(9.0 * p.local.y / height, 0.5));
    let girth = spacing * (0.8 + 0.4 * random.y) * mix(0.17, min(shaft, 0.3), smoothstep(-0.02, 0.035, below_cap));
    let side = 0.8 * (length(p.local.xz - middle) - girth);
    return select(smooth_intersection(side, p.local.y - top, cap), spacing, length(middle) > radius);
}

fn solid(p: Point3) -> f32 {
    let corner = floor(p.local.xz / spacing - 0.5);
    var nearest = spacing;
    for (var index = 0u; index < 4u; index++) {
        nearest = min(nearest, pillar(p, corner + vec2f(vec2u(index & 1u, index >> 1u))));
    }
    return smooth_union(p.land, nearest + roughness * rock_surface(p.pos, 0.22 * spacing, p.cell), 0.3 * spacing);
}
