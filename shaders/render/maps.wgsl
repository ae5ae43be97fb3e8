// Packs the texels of `maps` in `scene.wgsl` from fields that are on the device. `pack_maps` in `ground.rs` is the CPU
// version.

import compute::extent::{is_outside, index_of, index_near};

@group(0) @binding(1) var<storage, read> heights: array<f32>;
@group(0) @binding(2) var<storage, read> flow: array<f32>;
@group(0) @binding(3) var<storage, read> wear: array<f32>;
@group(0) @binding(4) var<storage, read> deposit: array<f32>;
@group(0) @binding(5) var<storage, read> lakes: array<f32>;
@group(0) @binding(6) var texels: texture_storage_2d<rgba16float, write>;

fn lake_above_ground(id: vec3u) -> f32 {
    let at = index_of(id);
    if lakes[at] > 0.0 {
        return lakes[at];
    }
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let other = index_near(id, vec2i(neighbour % 3, neighbour / 3) - 1);
        if lakes[other] > 0.0 {
            return min(heights[other] + lakes[other] - heights[at], 0.0);
        }
    }
    return 0.0;
}

@compute @workgroup_size(64)
fn pack_maps(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let flow_stops = select(0.0, log2(max(flow[at], 1e-12)), flow[at] > 0.0);
    textureStore(texels, id.xy, vec4f(flow_stops, min(wear[at], 6e4), min(deposit[at], 6e4), lake_above_ground(id)));
}
