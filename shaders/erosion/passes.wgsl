// What erosion passes do with a finished level. `operator.rs` and `amplify.rs` are the CPU reference.

import compute::extent::{is_outside, index_of, ease};

const HARD_MARGIN = 0.04;
const SHORE_LIMITS = vec2f(-0.8, 2.0);

@group(0) @binding(1) var<uniform> sea_level_meters: f32;
@group(0) @binding(2) var<storage, read> hardness: array<f32>;
@group(0) @binding(3) var<storage, read> heights: array<f32>;
@group(0) @binding(4) var<storage, read> base: array<f32>;
@group(0) @binding(5) var<storage, read_write> result: array<f32>;

@compute @workgroup_size(64)
fn find_freedom(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = ease((1.0 - hardness[at]) / HARD_MARGIN);
}

@compute @workgroup_size(64)
fn keep_shore(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let limits = SHORE_LIMITS * max(base[at] - sea_level_meters, 0.0);
    result[at] = clamp(heights[at] - base[at], limits.x, limits.y);
}
