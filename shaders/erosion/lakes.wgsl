// The water that stands in hollows. `Drainage::lake_depths` is the CPU reference.

import compute::extent::{is_outside, index_of};

const NONE = 0xffffffffu;

// A hollow that is nowhere as deep as this stays dry.
@group(0) @binding(1) var<uniform> least_depth_meters: f32;
@group(0) @binding(2) var<storage, read> heights: array<f32>;
@group(0) @binding(3) var<storage, read> levels: array<f32>;
@group(0) @binding(4) var<storage, read> receivers: array<u32>;
// The greatest depth of the lake that each sample is part of.
@group(0) @binding(5) var<storage, read> deepest: array<f32>;
@group(0) @binding(6) var<storage, read_write> wet_links: array<u32>;
@group(0) @binding(7) var<storage, read_write> result: array<f32>;

@compute @workgroup_size(64)
fn link_wet_samples(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = levels[at] - heights[at];
    wet_links[at] = select(NONE, receivers[at], levels[at] > heights[at]);
}

@compute @workgroup_size(64)
fn keep_deep_lakes(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = select(0.0, levels[at] - heights[at], deepest[at] >= least_depth_meters);
}
