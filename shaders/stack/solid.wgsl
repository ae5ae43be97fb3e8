// Runs a solid's shader at each of a list of points. `Query` in `sampler.rs` fills `maps`.

import contract::state;
import super::strip::{strip, maps, results};

// The list starts with the box's size and the cell. Each point then has its position, the land's distance, and its place
// in the box.
const FIRST_POINT = 4u;
const FLOATS_A_POINT = 7u;

fn vector_at(at: u32) -> vec3f {
    return vec3f(maps[at], maps[at + 1u], maps[at + 2u]);
}

@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= strip.dims.x {
        return;
    }
    let at = FIRST_POINT + id.x * FLOATS_A_POINT;
    let position = vector_at(at);
    var p: Point3;
    p.pos = position + vec3f(strip.offset_meters.x, 0.0, strip.offset_meters.y);
    p.land = maps[at + 3u];
    p.local = vector_at(at + 4u);
    p.size = vector_at(0u);
    p.cell = maps[3];
    p.uv = position.xz / strip.size_meters + 0.5;
    p.sea_level = strip.sea_level_meters;
    p.seed = state::settings.seed;
    state::atlas = strip.atlas;
    state::own_uv = p.uv;
    results[id.x] = bitcast<u32>(user::run(p));
}
