// Where a pixel's ray meets water. Neither sea nor lake has a mesh: the sea is a box, and a lake is a plane that is
// found from the bed seen through it.

import super::frame::{frame, height_at, reach_meters, span_in_box};
import super::scene::{FAR_METERS, grid_lookup, maps};

// The stretch of a pixel's ray that is under water.
struct Dive {
    // Depths from the eye.
    span: vec2f,
    level: f32,
    // The face that the ray came in by.
    normal: vec3f,
}

fn dive(ray: vec3f, solid_depth: f32) -> Dive {
    let up = vec3f(0.0, 1.0, 0.0);
    let solid = frame.eye + ray * solid_depth;
    let lake_depth = grid_lookup(maps, solid.xz, 0.0).w;
    var level = frame.sea_level_meters;
    var extent = frame.sea_extent;
    if lake_depth > 0.0 && all(abs(solid.xz) < reach_meters(1u)) {
        level = height_at(solid.xz) + lake_depth;
        extent = 1u;
    }
    let reach = reach_meters(extent);
    let bottom = select(frame.base_meters, -FAR_METERS, extent == 2u);
    let span = span_in_box(frame.eye, ray, vec3f(-reach.x, bottom, -reach.y), vec3f(reach.x, level, reach.y));
    if extent == 0u || level <= bottom {
        return Dive(vec2f(0.0), level, up);
    }
    let entry = frame.eye + ray * span.x;
    let outward = abs(entry.xz) / reach;
    let side = select(vec3f(0.0, 0.0, sign(entry.z)), vec3f(sign(entry.x), 0.0, 0.0), outward.x > outward.y);
    let normal = select(up, side, max(outward.x, outward.y) > 0.99999);
    return Dive(vec2f(max(span.x, 0.0), min(span.y, solid_depth)), level, normal);
}

// The depth of water under a point of its surface. Past the terrain's edge, the bed falls away.
fn depth_under(entry: vec3f, level: f32) -> f32 {
    let beyond = length(max(abs(entry.xz) - 0.5 * frame.size_meters, vec2f(0.0)));
    return max(level - height_at(entry.xz), 0.0) + 0.25 * beyond;
}
