// Where water goes. `drainage/receivers.rs` and `drainage/hollows.rs` are the CPU reference, and explain the method.
//
// Threads race, but only toward the one answer, so the same heights give the same bytes.

import compute::extent::{extent, is_outside, index_of, is_on_edge, sample_count, share_of, ordered, WORKGROUP_SIZE};
import talweg::hash::{hash_u32, unit_float};

struct Routing {
    sea_level_meters: f32,
    seed: u32,
}

// The receiver of an outlet. A pit is its own receiver.
const NONE = 0xffffffffu;
// The label of all that reaches an outlet. It is the index of the map's corner, which is an outlet.
const OPEN = 0u;
const IS_PIT = 0x80000000u;
// Each pass of `find_basins` makes every label lead at least `LEAPS + 1` times as far.
const LEAPS = 15;
// The words of `progress`.
const LISTED = 0;
const HAS_PASSES = 1;
const IS_DONE = 2;

@group(0) @binding(1) var<uniform> routing: Routing;
@group(0) @binding(2) var<storage, read> heights: array<f32>;
@group(0) @binding(3) var<storage, read_write> receivers: array<u32>;
// The pit that each sample drains to. For a pit, the pit that its group of basins drains to.
@group(0) @binding(4) var<storage, read_write> labels: array<atomic<u32>>;
// The pits, and the samples that have a neighbour in another basin, in any order.
@group(0) @binding(5) var<storage, read_write> listed: array<u32>;
@group(0) @binding(6) var<storage, read_write> progress: array<atomic<u32>>;
// The height of each group's lowest pass, indexed by the group's pit, with the bits flipped so that 0 is none. Ties go
// by a hash, and then by heading.
@group(0) @binding(7) var<storage, read_write> lowest_heights: array<atomic<u32>>;
// The hash that breaks ties between a group's lowest passes. Once a pass is chosen, this holds the group beyond it.
@group(0) @binding(8) var<storage, read_write> lowest_hashes: array<atomic<u32>>;
@group(0) @binding(9) var<storage, read_write> lowest_passes: array<atomic<u32>>;

// The step to the neighbour at `heading`, which counts clockwise from east.
fn step_of(heading: i32) -> vec2i {
    let turns = (vec2i(heading) + vec2i(2, 0)) & vec2i(7);
    return select(select(vec2i(-1), vec2i(1), turns < vec2i(4)), vec2i(0), (turns & vec2i(3)) == vec2i(0));
}

fn neighbour_of(sample: u32, heading: i32) -> u32 {
    let step = step_of(heading);
    return u32(i32(sample) + step.y * extent.dims.x + step.x);
}

fn weight_toward(sample: u32, heading: i32) -> f32 {
    let drop = heights[sample] - heights[neighbour_of(sample, heading)];
    let slope = clamp(drop * (1.0 / length(vec2f(step_of(heading)) * extent.cell_meters)), 0.0, 1e6);
    return (slope * slope) * (slope * slope);
}

// Running sums of the weights of four headings.
fn running_weights(sample: u32, first_heading: i32, so_far: f32) -> vec4f {
    let first = so_far + weight_toward(sample, first_heading);
    let second = first + weight_toward(sample, first_heading + 1);
    let third = second + weight_toward(sample, first_heading + 2);
    return vec4f(first, second, third, third + weight_toward(sample, first_heading + 3));
}

@compute @workgroup_size(64)
fn choose_receivers(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    if is_on_edge(id) || heights[at] <= routing.sea_level_meters {
        receivers[at] = NONE;
        atomicStore(&labels[at], OPEN);
        return;
    }
    let low = running_weights(at, 0, 0.0);
    let high = running_weights(at, 4, low.w);
    let sample = vec2u(extent.first_sample) + id.xy;
    let draw = unit_float(hash_u32(hash_u32(hash_u32(routing.seed) ^ sample.y) + sample.x - 1u)) * high.w;
    let heading = dot(vec4i(low <= vec4f(draw)) + vec4i(high <= vec4f(draw)), vec4i(1));
    receivers[at] = select(neighbour_of(at, heading), at, heading == 8);
    atomicStore(&labels[at], receivers[at]);
}

@compute @workgroup_size(64)
fn find_basins(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    var label = atomicLoad(&labels[at]);
    for (var leap = 0; leap < LEAPS; leap++) {
        let further = atomicLoad(&labels[label]);
        if further == label {
            break;
        }
        label = further;
    }
    atomicStore(&labels[at], label);
}

fn labels_ahead(sample: u32) -> vec4u {
    return vec4u(
        atomicLoad(&labels[neighbour_of(sample, 0)]),
        atomicLoad(&labels[neighbour_of(sample, 1)]),
        atomicLoad(&labels[neighbour_of(sample, 2)]),
        atomicLoad(&labels[neighbour_of(sample, 3)]),
    );
}

@compute @workgroup_size(64)
fn list_borders(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    // The edge is all one basin, so a step that wraps from one side to the other finds nothing.
    if at + u32(extent.dims.x) + 1u >= sample_count() {
        return;
    }
    let is_pit = receivers[at] == at;
    if is_pit || any(labels_ahead(at) != vec4u(atomicLoad(&labels[at]))) {
        listed[atomicAdd(&progress[LISTED], 1u)] = at | select(0u, IS_PIT, is_pit);
    }
}

fn group_of(sample: u32) -> u32 {
    return atomicLoad(&labels[atomicLoad(&labels[sample])]);
}

// A thread's share of `listed`, which is empty once all groups have reached the outlets.
fn share_of_list(id: vec3u) -> vec2u {
    return share_of(id, select(atomicLoad(&progress[LISTED]), 0u, atomicLoad(&progress[IS_DONE]) != 0u));
}

// Offers a pass to a group. `criterion` is what is compared: 0 for the height, 1 for the hash, and 2 for the heading.
fn offer(group: u32, criterion: u32, height: u32, sample: u32, heading: i32) {
    if group == OPEN {
        return;
    } else if criterion == 0u {
        atomicMax(&lowest_heights[group], height);
    } else if atomicLoad(&lowest_heights[group]) != height {
        return;
    } else if criterion == 1u {
        atomicMax(&lowest_hashes[group], ~hash_u32(sample));
    } else if atomicLoad(&lowest_hashes[group]) == ~hash_u32(sample) {
        atomicMax(&lowest_passes[group], ~(4u * sample + u32(heading)));
    }
}

// Offers each pass in `share` of `listed` to the groups on both sides, and returns whether there were any.
fn offer_passes(share: vec2u, criterion: u32) -> bool {
    var has_passes = false;
    for (var item = share.x; item < share.y; item += WORKGROUP_SIZE) {
        let sample = listed[item] & ~IS_PIT;
        if criterion == 0u && sample != listed[item] {
            atomicStore(&lowest_hashes[sample], 0u);
        }
        let own = group_of(sample);
        for (var heading = 0; heading < 4; heading++) {
            let other = neighbour_of(sample, heading);
            let beyond = group_of(other);
            if beyond != own {
                let height = ~ordered(max(heights[sample], heights[other]));
                offer(own, criterion, height, sample, heading);
                offer(beyond, criterion, height, sample, heading);
                has_passes = true;
            }
        }
    }
    return has_passes;
}

@compute @workgroup_size(64)
fn find_lowest_passes(@builtin(global_invocation_id) id: vec3u) {
    if offer_passes(share_of_list(id), 0u) {
        atomicStore(&progress[HAS_PASSES], 1u);
    }
}

@compute @workgroup_size(64)
fn break_ties(@builtin(global_invocation_id) id: vec3u) {
    if atomicLoad(&progress[HAS_PASSES]) != 0u {
        offer_passes(share_of(id, atomicLoad(&progress[LISTED])), 1u);
    } else if id.x == 0u {
        atomicStore(&progress[IS_DONE], 1u);
    }
}

@compute @workgroup_size(64)
fn choose_passes(@builtin(global_invocation_id) id: vec3u) {
    offer_passes(share_of_list(id), 2u);
}

// Each group sends its water over its pass, and reverses the path from there to its pit.
@compute @workgroup_size(64)
fn spill(@builtin(global_invocation_id) id: vec3u) {
    let share = share_of_list(id);
    for (var item = share.x; item < share.y; item += WORKGROUP_SIZE) {
        let pit = listed[item] & ~IS_PIT;
        if pit == listed[item] || atomicLoad(&labels[pit]) != pit {
            continue;
        }
        let chosen = atomicLoad(&lowest_passes[pit]);
        let ends = vec2u(~chosen / 4u, neighbour_of(~chosen / 4u, i32(~chosen % 4u)));
        var way = select(ends.yx, ends, group_of(ends.x) == pit);
        let beyond = group_of(way.y);
        // Of two groups that have chosen the same pass, one stays as it is.
        let stays = beyond != OPEN && atomicLoad(&lowest_passes[beyond]) == chosen && beyond < pit;
        atomicStore(&lowest_hashes[pit], select(beyond, pit, stays));
        while !stays && way.x != way.y {
            let former = receivers[way.x];
            receivers[way.x] = way.y;
            way = vec2u(former, way.x);
        }
    }
}

@compute @workgroup_size(64)
fn merge_groups(@builtin(global_invocation_id) id: vec3u) {
    let share = share_of_list(id);
    for (var item = share.x; item < share.y; item += WORKGROUP_SIZE) {
        let pit = listed[item] & ~IS_PIT;
        if pit == listed[item] {
            continue;
        }
        let first = atomicLoad(&labels[pit]);
        var root = first;
        while root != OPEN {
            let beyond = atomicLoad(&lowest_hashes[root]);
            if beyond == root {
                break;
            }
            // Shorten the path for other threads that come this way.
            atomicStore(&lowest_hashes[first], beyond);
            root = beyond;
        }
        atomicStore(&labels[pit], root);
        atomicStore(&lowest_heights[pit], 0u);
        atomicStore(&lowest_passes[pit], 0u);
    }
    if id.x == 0u {
        atomicStore(&progress[HAS_PASSES], 0u);
    }
}
