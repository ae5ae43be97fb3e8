// Carrying values along flow paths by pointer jumping, in as many rounds as the longest path's length has bits.
//
// Each round doubles how far every link leads. Sums are of whole numbers, so the order of threads does not show.

import compute::extent::{is_outside, index_of, sample_count, share_of, ordered, float_of, WORKGROUP_SIZE};

struct Round {
    number: u32,
    // When gathering from upstream, whether values are added. Otherwise the greatest is kept.
    adds: u32,
    // When gathering from upstream, the fixed-point steps to a unit. When taking from downstream, the share of a value
    // that comes through a link of this round.
    scale: f32,
}

const NONE = 0xffffffffu;

@group(0) @binding(1) var<uniform> round: Round;
// For each round, whether the one before left anything to do.
@group(0) @binding(2) var<storage, read_write> is_needed: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read> links: array<u32>;
@group(0) @binding(4) var<storage, read_write> next_links: array<u32>;
@group(0) @binding(5) var<storage, read> values: array<f32>;
@group(0) @binding(6) var<storage, read_write> result: array<f32>;
@group(0) @binding(7) var<storage, read_write> totals: array<u32>;
@group(0) @binding(8) var<storage, read_write> arrived: array<u32>;
@group(0) @binding(9) var<storage, read_write> sent: array<atomic<u32>>;
// A sample's value is the greater of its floor, and its offset plus the scaled value at the end of its link.
@group(0) @binding(10) var<storage, read> floors: array<f32>;
@group(0) @binding(11) var<storage, read> offsets: array<f32>;
@group(0) @binding(12) var<storage, read_write> next_floors: array<f32>;
@group(0) @binding(13) var<storage, read_write> next_offsets: array<f32>;

fn share_of_round(id: vec3u) -> vec2u {
    return share_of(id, select(0u, sample_count(), round.number == 0u || atomicLoad(&is_needed[round.number]) != 0u));
}

@compute @workgroup_size(64)
fn to_totals(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    totals[at] = select(ordered(values[at]), u32(values[at] * round.scale + 0.5), round.adds != 0u);
}

@compute @workgroup_size(64)
fn from_totals(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = select(float_of(totals[at]), f32(totals[at]) / round.scale, round.adds != 0u);
}

@compute @workgroup_size(64)
fn gather_from_upstream(@builtin(global_invocation_id) id: vec3u) {
    let share = share_of_round(id);
    var has_sent = false;
    for (var at = share.x; at < share.y; at += WORKGROUP_SIZE) {
        let total = select(max(totals[at], arrived[at]), totals[at] + arrived[at], round.adds != 0u);
        totals[at] = total;
        arrived[at] = 0u;
        var link = links[at];
        if link != NONE {
            if round.adds != 0u {
                atomicAdd(&sent[link], total);
            } else {
                atomicMax(&sent[link], total);
            }
            link = links[link];
            has_sent = true;
        }
        next_links[at] = link;
    }
    if has_sent {
        atomicStore(&is_needed[round.number + 1u], 1u);
    }
}

// The last round that runs only copies, so the result is in both sets of grids.
@compute @workgroup_size(64)
fn take_from_downstream(@builtin(global_invocation_id) id: vec3u) {
    let share = share_of_round(id);
    var has_taken = false;
    for (var at = share.x; at < share.y; at += WORKGROUP_SIZE) {
        var link = links[at];
        var own = vec2f(floors[at], offsets[at]);
        if link != NONE {
            own = vec2f(max(own.x, own.y + round.scale * floors[link]), own.y + round.scale * offsets[link]);
            link = links[link];
            has_taken = true;
        }
        next_links[at] = link;
        next_floors[at] = own.x;
        next_offsets[at] = own.y;
    }
    if has_taken {
        atomicStore(&is_needed[round.number + 1u], 1u);
    }
}
