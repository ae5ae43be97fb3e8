// The fields `bedding` and `hardness`. `rock/beds.rs` is the CPU reference.

import common::beds::{Beds, datum_at, hard_share_at};
import compute::extent::{extent, is_outside, index_of};

struct Strata {
    corner_meters: vec2f,
    down_dip: vec2f,
    dip_slope: f32,
    level_meters: f32,
    fold_height_meters: f32,
    fold_length_meters: f32,
    thickness_meters: f32,
    variation: f32,
    hard_share: f32,
    soft: f32,
    hard: f32,
    seed: u32,
}

@group(0) @binding(1) var<uniform> strata: Strata;
@group(0) @binding(2) var<storage, read> heights: array<f32>;
@group(0) @binding(3) var<storage, read_write> bedding: array<f32>;
@group(0) @binding(4) var<storage, read_write> result: array<f32>;

@compute @workgroup_size(64)
fn find_outcrops(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let place = strata.corner_meters + extent.cell_meters * vec2f(extent.first_sample + vec2i(id.xy));
    let beds = Beds(
        strata.down_dip,
        strata.dip_slope,
        strata.level_meters,
        strata.fold_height_meters,
        strata.fold_length_meters,
        strata.thickness_meters,
        strata.variation,
        strata.hard_share,
        strata.seed,
    );
    let meters = heights[at] - datum_at(beds, place);
    bedding[at] = meters;
    result[at] = mix(strata.soft, strata.hard, hard_share_at(beds, meters));
}
