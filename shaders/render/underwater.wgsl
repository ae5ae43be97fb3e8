// Where a pixel's ray meets water. No water has a mesh: the sea is a box, and a lake or stream is a plane that is found
// from the bed seen through it.

import super::close_ups::{close_up_at};
import super::enclosures::{has_solids};
import super::frame::{frame, cell_meters, height_at, ray_through, reach_meters, span_in_box};
import super::horizon::{has_horizon, height_from, source_of};
import super::scene::{FAR_METERS, finest_grid_lookup, maps, stream};
import super::gbuffer_read::{depth_meters_at, is_land_at, is_rock_at};

// The stretch of a pixel's ray that is under water.
struct WaterHit {
    // The depths from the eye at which the ray enters and leaves the water.
    span: vec2f,
    level: f32,
    // The normal of the face that the ray enters by.
    normal: vec3f,
    is_stream: bool,
    // How far under the surface the point that is seen through the water lies, and how much of a solid's own that is.
    seen_depth_and_own_share: vec2f,
}

// Where a ray meets a stream, whose surface falls as steeply as it must to keep up the water's speed against drag.
fn stream_hit(ray: vec3f, solid_depth: f32, water: vec4f, sunk_meters: f32) -> WaterHit {
    let fall = 0.003 * water.yz * length(water.yz) / max(water.x, 0.05);
    let descent = max(-ray.y - dot(fall, ray.xz) / max(2.0 * length(fall), 1.0), 0.01);
    let entry_depth = max(solid_depth - sunk_meters / descent, 0.0);
    return WaterHit(vec2f(entry_depth, solid_depth), frame.eye.y + ray.y * entry_depth, vec3f(0.0, 1.0, 0.0), true, vec2f(0.0));
}

fn water_hit(pixel: vec2f) -> WaterHit {
    let ray = ray_through(pixel);
    let solid_depth = depth_meters_at(pixel);
    let up = vec3f(0.0, 1.0, 0.0);
    let solid = frame.eye + ray * solid_depth;
    let is_on_land = all(abs(solid.xz) < reach_meters(1u));
    let close_up = close_up_at(solid.xz);
    let bed = height_at(solid.xz) + close_up.rise;
    var running = finest_grid_lookup(stream, solid.xz);
    running.x = close_up.maps.w + close_up.rest * running.x;
    let own_share = f32(has_solids && is_rock_at(pixel));
    // The land's lakes and streams do not reach down into a cave.
    let is_under_land = own_share > 0.5 && solid.y < bed - cell_meters();
    if running.x > 0.0 && is_on_land && !is_under_land && frame.has_stream != 0u {
        // A boat, a bough or a cloud is above the bed, and so less deep than it, or not under water at all.
        let above_bed = select(max(solid.y - bed, 0.0), 0.0, is_land_at(pixel) && own_share < 0.5);
        return stream_hit(ray, solid_depth, running, running.x - above_bed);
    }
    let lake_depth = select(close_up.maps.w + close_up.rest * finest_grid_lookup(maps, solid.xz).w, 0.0, frame.has_stream != 0u);
    var level = frame.sea_level_meters;
    var extent = frame.sea_extent;
    if lake_depth > 0.0 && is_on_land && !is_under_land {
        level = bed + lake_depth;
        extent = 1u;
    }
    let reach = reach_meters(extent);
    let bottom = select(frame.base_meters, -FAR_METERS, extent == 2u);
    let span = span_in_box(frame.eye, ray, vec3f(-reach.x, bottom, -reach.y), vec3f(reach.x, level, reach.y));
    if extent == 0u || level <= bottom {
        return WaterHit(vec2f(0.0), level, up, false, vec2f(0.0));
    }
    let entry = frame.eye + ray * span.x;
    let outward = abs(entry.xz) / reach;
    let side = select(vec3f(0.0, 0.0, sign(entry.z)), vec3f(sign(entry.x), 0.0, 0.0), outward.x > outward.y);
    let normal = select(up, side, max(outward.x, outward.y) > 0.99999);
    return WaterHit(vec2f(max(span.x, 0.0), min(span.y, solid_depth)), level, normal, false, vec2f(clamp(level - solid.y, 0.0, frame.size_meters.x), own_share));
}

// The depth and velocity of the water under a point of its surface. Past the terrain's edge, the bed falls away.
fn water_under(xz: vec2f, hit: WaterHit) -> vec3f {
    let beyond = length(max(abs(xz) - 0.5 * frame.size_meters, vec2f(0.0)));
    let close_up = close_up_at(xz);
    var standing = vec3f(max(hit.level - height_from(source_of(xz)) - close_up.rise, 0.0) + select(0.25 * beyond, 0.0, has_horizon()), 0.0, 0.0);
    if has_solids {
        // In a cave the grid has dry land overhead, and around a stack it has open water.
        let seen = hit.seen_depth_and_own_share;
        standing.x = mix(standing.x, seen.x, select(seen.y, 1.0, standing.x == 0.0));
    }
    let running = finest_grid_lookup(stream, xz);
    return select(standing, vec3f(max(close_up.maps.w + close_up.rest * running.x, 0.0), running.yz), hit.is_stream);
}
