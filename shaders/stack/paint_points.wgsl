// Runs a colour shader at a list of points, for an export. `painter.rs` fills `maps`.

import contract::state;
import super::strip::{strip, maps, results};

// Each point has its position, its normal, its footprint, and the land's flow, wear and deposit.
const FLOATS_A_POINT = 10u;

@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= strip.dims.x {
        return;
    }
    let at = id.x * FLOATS_A_POINT;
    let xz = vec2f(maps[at], maps[at + 2u]);
    var s: Surface;
    s.pos = xz + strip.offset_meters;
    s.uv = xz / strip.size_meters + 0.5;
    s.time = strip.time_secs;
    s.height = maps[at + 1u];
    s.sea_level = strip.sea_level_meters;
    s.normal = vec3f(maps[at + 3u], maps[at + 4u], maps[at + 5u]);
    s.slope = degrees(atan2(length(s.normal.xz), s.normal.y));
    s.footprint = maps[at + 6u];
    s.flow = maps[at + 7u];
    s.wear = maps[at + 8u];
    s.deposit = maps[at + 9u];
    s.water_depth = max(strip.flood_level_meters - s.height, 0.0);
    state::atlas = strip.atlas;
    state::own_uv = s.uv;
    let paint = user::run(s);
    write_four(4u * id.x, vec4f(paint.albedo, paint.roughness));
    write_four(4u * id.x + 1u, vec4f(paint.bump, paint.displacement));
    write_four(4u * id.x + 2u, vec4f(paint.splat[0], paint.splat[1], paint.splat[2], paint.splat[3]));
    write_four(4u * id.x + 3u, vec4f(paint.splat[4], paint.splat[5], paint.splat[6], paint.splat[7]));
}

fn write_four(index: u32, values: vec4f) {
    for (var lane = 0u; lane < 4u; lane++) {
        results[4u * index + lane] = bitcast<u32>(values[lane]);
    }
}
