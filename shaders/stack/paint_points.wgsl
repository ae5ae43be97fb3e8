// Runs a colour shader at each vertex of a solid, for an export. `solids.rs` fills `maps`.

import contract::state;
import super::strip::{strip, maps, results};

// Each vertex has its position, its normal, its footprint, and the land's flow, wear and deposit.
const FLOATS_A_VERTEX = 10u;

@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= strip.dims.x {
        return;
    }
    let at = id.x * FLOATS_A_VERTEX;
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
    results[4u * id.x] = bitcast<u32>(paint.albedo.r);
    results[4u * id.x + 1u] = bitcast<u32>(paint.albedo.g);
    results[4u * id.x + 2u] = bitcast<u32>(paint.albedo.b);
    results[4u * id.x + 3u] = bitcast<u32>(paint.roughness);
}
