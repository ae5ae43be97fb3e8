// Arithmetic on whole grids. `grid_ops.rs` says what `numbers` are for each kernel.

import super::extent::{extent, is_outside, index_of, index_near, sample_count, share_of, ordered, WORKGROUP_SIZE, HUGE};
import super::taps::{Taps, taps_at};

// The grid that is resampled.
struct Resampling {
    dims: vec2i,
    first_sample: vec2i,
    map_dims: vec2i,
    interpolation: u32,
}

@group(0) @binding(1) var<uniform> numbers: vec4f;
@group(0) @binding(2) var<uniform> source: Resampling;
@group(0) @binding(3) var<storage, read> first: array<f32>;
@group(0) @binding(4) var<storage, read> second: array<f32>;
@group(0) @binding(5) var<storage, read_write> result: array<f32>;
@group(0) @binding(6) var<storage, read_write> words: array<u32>;
// The lowest value and the highest, as `ordered` gives them. The lowest has its bits flipped, so that both start from
// 0.
@group(0) @binding(7) var<storage, read_write> extremes: array<atomic<u32>>;

@compute @workgroup_size(64)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    result[index_of(id)] = numbers.x;
}

@compute @workgroup_size(64)
fn shift_and_scale(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = (first[at] + numbers.x) * numbers.y;
}

@compute @workgroup_size(64)
fn clamp_between(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = clamp(first[at], numbers.x, numbers.y);
}

@compute @workgroup_size(64)
fn weighted_sum(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = first[at] * numbers.x + second[at] * numbers.y;
}

@compute @workgroup_size(64)
fn multiply(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = first[at] * second[at];
}

@compute @workgroup_size(64)
fn take_greater(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    result[at] = max(first[at], second[at]);
}

fn column_at(id: vec3u, x: i32) -> vec3f {
    return vec3f(first[index_near(id, vec2i(x, -1))], first[index_near(id, vec2i(x, 0))], first[index_near(id, vec2i(x, 1))]);
}

@compute @workgroup_size(64)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let weights = vec3f(1.0, 2.0, 1.0);
    let columns = vec3f(dot(column_at(id, -1), weights), dot(column_at(id, 0), weights), dot(column_at(id, 1), weights));
    result[index_of(id)] = dot(columns, weights) / 16.0;
}

@compute @workgroup_size(64)
fn shrink(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let lowest = min(min(column_at(id, -1), column_at(id, 0)), column_at(id, 1));
    result[index_of(id)] = min(min(lowest.x, lowest.y), lowest.z);
}

fn taps_along(axis: i32, sample: i32) -> Taps {
    let cells = vec2u(vec2i(source.map_dims[axis], extent.map_dims[axis]) - 1);
    let own = u32(extent.first_sample[axis] + sample);
    // The product overflows on the largest maps. A float finds the quotient to within one, and the wrapped remainder is exact.
    let guess = min(u32(f32(own) * f32(cells.x) / f32(cells.y)), cells.x - 1u);
    let remainder = bitcast<i32>(own * cells.x - guess * cells.y);
    let correction = i32(remainder >= i32(cells.y) && guess + 1u < cells.x) - i32(remainder < 0);
    let t = f32(remainder - correction * i32(cells.y)) / f32(cells.y);
    let taps = taps_at(i32(guess) + correction, t, source.map_dims[axis], source.interpolation);
    return Taps(clamp(taps.indices - source.first_sample[axis], vec4i(0), vec4i(source.dims[axis] - 1)), taps.weights);
}

fn down_column(column: i32, down: Taps) -> f32 {
    let at = down.indices * source.dims.x + column;
    return dot(vec4f(first[at.x], first[at.y], first[at.z], first[at.w]), down.weights);
}

@compute @workgroup_size(64)
fn resample(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let across = taps_along(0, i32(id.x));
    let down = taps_along(1, i32(id.y));
    let x = across.indices;
    let columns = vec4f(down_column(x.x, down), down_column(x.y, down), down_column(x.z, down), down_column(x.w, down));
    result[index_of(id)] = dot(columns, across.weights);
}

// Samples `first` bilinearly at each pair of coordinates, from 0 to 1, in `second`. `numbers.xy` is the size of `first`
// in cells.
@compute @workgroup_size(64)
fn sample_each(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let position = saturate(vec2f(second[2u * id.x], second[2u * id.x + 1u])) * numbers.xy;
    let corner = floor(min(position, numbers.xy - 1.0));
    let north = u32(corner.y) * u32(numbers.x + 1.0) + u32(corner.x);
    let south = north + u32(numbers.x + 1.0);
    let rows = mix(vec2f(first[north], first[south]), vec2f(first[north + 1u], first[south + 1u]), position.x - corner.x);
    result[id.x] = mix(rows.x, rows.y, position.y - corner.y);
}

@compute @workgroup_size(64)
fn find_range(@builtin(global_invocation_id) id: vec3u) {
    let share = share_of(id, sample_count());
    var found = vec2u(0u);
    for (var at = share.x; at < share.y; at += WORKGROUP_SIZE) {
        let bits = ordered(first[at]);
        found = max(found, vec2u(~bits, bits));
    }
    atomicMax(&extremes[0], found.x);
    atomicMax(&extremes[1], found.y);
}

@compute @workgroup_size(64)
fn find_block_ranges(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    let at = index_of(id);
    let side = u32(numbers.x);
    let dims = vec2u(numbers.yz);
    let end = min((id.xy + 1u) * side + 1u, dims);
    var range = vec2f(HUGE, -HUGE);
    for (var y = id.y * side; y < end.y; y++) {
        for (var x = id.x * side; x < end.x; x++) {
            let value = first[y * dims.x + x];
            range = vec2f(min(range.x, value), max(range.y, value));
        }
    }
    result[2u * at] = range.x;
    result[2u * at + 1u] = range.y;
}

@compute @workgroup_size(64)
fn pad_rows(@builtin(global_invocation_id) id: vec3u) {
    if is_outside(id) {
        return;
    }
    words[id.y * u32(numbers.x) + id.x] = bitcast<u32>(first[index_of(id)]);
}
