// Straight hillslopes between gullies. `hillslopes/mod.rs` is the CPU reference, and explains the model and its
// figures.

import compute::extent::{extent, is_outside, index_of, index_near, is_on_edge};
import compute::taps::{Taps, taps_around, CUBIC};
import talweg::hash::{hash_u32, unit_float};

const LOCAL_THRESHOLD_SHARE = 0.78;
const STEEPEST_THRESHOLD = 1.04;
const GULLIED_SLOPE = 0.127;
const CONCAVITY = 0.42;
const FILLING_PACE = 0.39;
const FOOTPRINT_CELLS = 0.375;
const NONE = 0xffffffffu;

struct Shaping {
    rounds: u32,
    vigour: f32,
    steepness: f32,
    gullied_slope_share: f32,
    hillslope_samples: f32,
    noise_cells: f32,
    creep: f32,
    filling: f32,
    rounding: f32,
    seed: u32,
}

// The size of a grid that is being coarsened, and the axis and stride to coarsen it by.
struct Footprint {
    dims: vec2i,
    axis: i32,
    stride: i32,
}

struct Octave {
    amplitude: f32,
    seed: u32,
}

@group(0) @binding(1) var<uniform> shaping: Shaping;
@group(0) @binding(2) var<uniform> footprint: Footprint;
@group(0) @binding(3) var<uniform> octave: Octave;
@group(0) @binding(4) var<storage, read> heights: array<f32>;
@group(0) @binding(5) var<storage, read_write> result: array<f32>;
@group(0) @binding(6) var<storage, read> mean_squared_slopes: array<f32>;
// The guide's share of the threshold slope, and its bending.
@group(0) @binding(7) var<storage, read> around: array<f32>;
@group(0) @binding(8) var<storage, read> bending: array<f32>;
@group(0) @binding(9) var<storage, read> noise: array<f32>;
@group(0) @binding(10) var<storage, read> mobility: array<f32>;
@group(0) @binding(11) var<storage, read> thresholds: array<f32>;
@group(0) @binding(12) var<storage, read> vigours: array<f32>;
@group(0) @binding(13) var<storage, read> receivers: array<u32>;
@group(0) @binding(14) var<storage, read> discharge: array<f32>;
// How far above its receiver each sample would stand.
@group(0) @binding(15) var<storage, read> rises: array<f32>;
// The heights after the last sweep.
@group(0) @binding(16) var<storage, read> estimate: array<f32>;
@group(0) @binding(17) var<storage, read> means: array<f32>;
@group(0) @binding(18) var<storage, read> east: array<f32>;
@group(0) @binding(19) var<storage, read> south: array<f32>;

@compute @workgroup_size(64)
fn random_lattice(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let sample = vec2u(extent.first_sample) + id.xy;
    result[at] = octave.amplitude * (2.0 * unit_float(hash_u32(hash_u32(octave.seed ^ (sample.y << 16u)) ^ sample.x)) - 1.0);
}

@compute @workgroup_size(64)
fn square_slopes(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let ahead = vec2f(heights[index_near(id, vec2i(1, 0))], heights[index_near(id, vec2i(0, 1))]);
    let behind = vec2f(heights[index_near(id, vec2i(-1, 0))], heights[index_near(id, vec2i(0, -1))]);
    let cells = min(vec2i(id.xy) + 1, extent.dims - 1) - max(vec2i(id.xy) - 1, vec2i(0));
    let gradient = (ahead - behind) / (vec2f(cells) * extent.cell_meters);
    result[at] = dot(gradient, gradient);
}

@compute @workgroup_size(64)
fn find_thresholds(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let local = sqrt(mean_squared_slopes[at]);
    // Some drivers work `tanh` out from powers that overflow.
    let wanted = min((around[at] + LOCAL_THRESHOLD_SHARE * local) / STEEPEST_THRESHOLD, 10.0);
    result[at] = shaping.steepness * max(STEEPEST_THRESHOLD * tanh(wanted), local) * exp(noise[at]);
}

@compute @workgroup_size(64)
fn find_vigours(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let slope = min(sqrt(mean_squared_slopes[at]), 4.0 * bending[at]);
    let ratio = min(slope / (GULLIED_SLOPE * shaping.gullied_slope_share), 1e6);
    result[at] = shaping.vigour * (1.0 - 1.0 / (1.0 + ratio * ratio * ratio)) * exp(noise[at]) * mobility[at];
}

@compute @workgroup_size(64)
fn roughen(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let sample = vec2u(extent.first_sample) + id.xy;
    let random = 2.0 * unit_float(hash_u32(hash_u32(shaping.seed ^ sample.y) ^ sample.x)) - 1.0;
    let meters = shaping.noise_cells * min(extent.cell_meters.x, extent.cell_meters.y);
    result[at] = heights[at] + meters * random * thresholds[at] * vigours[at];
}

@compute @workgroup_size(64)
fn find_rises(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let offset = abs(i32(receivers[at] - at));
    let step = vec2f(f32(offset != extent.dims.x), f32(offset != 1));
    let slope = thresholds[at] * pow(1.0 + discharge[at] / shaping.hillslope_samples, -CONCAVITY);
    result[at] = length(step * extent.cell_meters) * slope;
}

// One sweep of the implicit step. A sample takes only a share of its receiver's error, so the error dies away
// geometrically.
@compute @workgroup_size(64)
fn draw_toward_slopes(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    var height = heights[at];
    if receivers[at] != NONE {
        let goal = estimate[receivers[at]] + rises[at];
        let pace = vigours[at] * select(1.0, FILLING_PACE, goal > height);
        height += (goal - height) * pace / (1.0 + pace);
    }
    result[at] = height;
}

@compute @workgroup_size(64)
fn creep(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let change = (means[at] - heights[at]) * select(shaping.rounding, shaping.filling, means[at] > heights[at]);
    let share = min(shaping.creep * (0.5 + vigours[at] / 3.0), 0.7) * mobility[at];
    result[at] = heights[at] + select(change * share, 0.0, is_on_edge(id));
}

fn along_row(row: i32, across: Taps) -> f32 {
    let at = row * extent.dims.x + across.indices;
    return dot(vec4f(heights[at.x], heights[at.y], heights[at.z], heights[at.w]), across.weights);
}

@compute @workgroup_size(64)
fn warp(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let place = vec2f(id.xy);
    let room = min(min(place, vec2f(extent.dims - 1) - place) / 2.0, vec2f(1.0));
    let source = place + vec2f(east[at], south[at]) * min(0.7 * vigours[at], 1.0) * room;
    let across = taps_around(source.x, extent.dims.x, CUBIC);
    let down = taps_around(source.y, extent.dims.y, CUBIC);
    let y = down.indices;
    result[at] = dot(vec4f(along_row(y.x, across), along_row(y.y, across), along_row(y.z, across), along_row(y.w, across)), down.weights);
}

@compute @workgroup_size(64)
fn take_footprint_means(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let step = select(footprint.dims.x, 1, footprint.axis == 0);
    let coarse = i32(id.xy[footprint.axis]);
    let middle = i32(id.y) * footprint.dims.x + i32(id.x) + coarse * (footprint.stride - 1) * step;
    let reach = select(footprint.stride, 0, coarse == 0 || coarse == extent.dims[footprint.axis] - 1);
    var sums = vec2f(0.0);
    for (var offset = -reach; offset <= reach; offset++) {
        let deviations = f32(offset) / f32(footprint.stride) / FOOTPRINT_CELLS;
        sums += exp(-0.5 * deviations * deviations) * vec2f(heights[middle + offset * step] - heights[middle], 1.0);
    }
    result[at] = heights[middle] + sums.x / sums.y;
}
