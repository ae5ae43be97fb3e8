// The fields `bedding` and `hardness`. `rock/beds.rs` is the CPU reference.

import compute::extent::{extent, is_outside, index_of, ease};
import talweg::hash::{hash_u32, unit_float};

const CONTACT_SHARE = 0.03;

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

fn datum_at(place: vec2f) -> f32 {
    let along = vec2f(dot(place, strata.down_dip), place.x * strata.down_dip.y - place.y * strata.down_dip.x);
    let turns = along * 6.2831853 / strata.fold_length_meters;
    let phase = 6.0 * unit_float(hash_u32(strata.seed));
    let fold = sin(turns.x + 0.6 * sin(0.31 * turns.y + phase)) * (0.85 + 0.15 * cos(0.43 * turns.y));
    let folding = select(0.0, strata.fold_height_meters / 2.0 * fold, strata.fold_height_meters > 0.0);
    return strata.level_meters - strata.dip_slope * along.x + folding;
}

fn random(bed: i32, salt: u32) -> f32 {
    return 2.0 * unit_float(hash_u32(hash_u32(strata.seed ^ salt) ^ bitcast<u32>(bed))) - 1.0;
}

fn top_of(bed: i32) -> f32 {
    return strata.thickness_meters * (f32(bed) + select(0.4 * strata.variation * random(bed, 1u), 0.0, bed == 0));
}

@compute @workgroup_size(64)
fn find_outcrops(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let place = strata.corner_meters + extent.cell_meters * vec2f(extent.first_sample + vec2i(id.xy));
    let meters = heights[at] - datum_at(place);
    let contact = CONTACT_SHARE * strata.thickness_meters;
    let nearest = i32(clamp(round((meters - contact) / strata.thickness_meters), -1e9, 1e9));
    let bed = nearest + i32(meters - contact > top_of(nearest));
    let top = top_of(bed);
    let base = top - min(strata.hard_share * (1.0 + 0.5 * strata.variation * random(bed, 2u)), 1.0) * (top - top_of(bed - 1));
    bedding[at] = meters;
    result[at] = mix(strata.soft, strata.hard, select(0.0, ease(1.0 - max(base - meters, meters - top) / contact), base < top));
}
