// Runs a sky shader for each pixel of a small panorama, which lights the land. `painted_sky.rs` fills `maps`.

import super::strip::{strip, maps, results};

// The list starts with the sun's direction, its light and a pixel's width. Each pixel then has its direction and its light.
const FIRST_PIXEL = 7u;
const FLOATS_A_PIXEL = 6u;

fn vector_at(at: u32) -> vec3f {
    return vec3f(maps[at], maps[at + 1u], maps[at + 2u]);
}

@compute @workgroup_size(64)
fn bake(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= strip.dims.x {
        return;
    }
    let at = FIRST_PIXEL + id.x * FLOATS_A_PIXEL;
    let light = user::run(SkyRay(vector_at(at), vector_at(at + 3u), vector_at(0u), vector_at(3u), strip.time_secs, maps[6]));
    results[3u * id.x] = bitcast<u32>(light.r);
    results[3u * id.x + 1u] = bitcast<u32>(light.g);
    results[3u * id.x + 2u] = bitcast<u32>(light.b);
}
