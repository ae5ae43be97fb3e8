// What a picture needs of a live process, made without reading its state back. `live/device_frame.rs` drives these
// kernels; `state.rs` and `agents.rs` have the CPU references.

import compute::extent::{WORKGROUP_SIZE, extent, index_of, is_outside, ordered};

// Where one number lies in each record. `stride` and `offset` are in words.
struct Member {
    dims: vec2u,
    stride: u32,
    offset: u32,
    kind: u32,
    // Where `add_up_columns` puts the sum in `result`.
    total_index: u32,
}

// The offset of each member that an agent is drawn by, or `ABSENT`.
struct AgentLayout {
    land_dims: vec2u,
    land_size_meters: vec2f,
    land_offset_meters: vec2f,
    count: u32,
    stride: u32,
    position: u32,
    lift: u32,
    size: u32,
    colour: u32,
}

// The kinds of scalar, in the order of the Rust enum `Number`. A float needs no conversion.
const SIGNED = 1u;
const UNSIGNED = 2u;
const ABSENT = 0xffffffffu;
const TAU = 6.283185307179586;

@group(0) @binding(1) var<uniform> member: Member;
@group(0) @binding(2) var<uniform> agents: AgentLayout;
@group(0) @binding(3) var<storage, read> records: array<u32>;
@group(0) @binding(4) var<storage, read> values: array<f32>;
@group(0) @binding(5) var<storage, read> moves: array<vec2f>;
@group(0) @binding(6) var<storage, read_write> result: array<f32>;
// A `Pose` for each agent. They are words, since a styled heading may have the bits of a NaN.
@group(0) @binding(7) var<storage, read_write> poses: array<vec4u>;
@group(0) @binding(8) var<storage, read_write> highest: atomic<u32>;

fn member_at(sample: vec2u) -> f32 {
    let bits = records[(sample.y * member.dims.x + sample.x) * member.stride + member.offset];
    let whole = select(f32(bitcast<i32>(bits)), f32(bits), member.kind == UNSIGNED);
    return select(bitcast<f32>(bits), whole, member.kind >= SIGNED);
}

// The member as a grid, from the nearest sample.
@compute @workgroup_size(WORKGROUP_SIZE)
fn extract(@builtin(global_invocation_id) id: vec3u) {
    if !is_outside(id) {
        let cells = vec2u(extent.dims) - 1u;
        result[index_of(id)] = member_at((2u * id.xy * (member.dims - 1u) + cells) / (2u * cells));
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn sum_each_column(@builtin(global_invocation_id) id: vec3u) {
    if !is_outside(id) {
        var sum = 0.0;
        for (var row = 0u; row < member.dims.y; row++) {
            sum += member_at(vec2u(id.x, row));
        }
        result[id.x] = sum;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn add_up_columns(@builtin(global_invocation_id) id: vec3u) {
    if !is_outside(id) {
        var sum = 0.0;
        for (var column = 0u; column < member.dims.x; column++) {
            sum += values[column];
        }
        result[member.total_index] = sum;
    }
}

fn agent_float(agent: u32, offset: u32, part: u32, otherwise: f32) -> f32 {
    if offset == ABSENT {
        return otherwise;
    }
    return bitcast<f32>(records[agent * agents.stride + offset + part]);
}

// `values` has the land's heights.
fn ground_meters(xz_meters: vec2f) -> f32 {
    let cells = vec2f(agents.land_dims - 1u);
    let position = saturate(xz_meters / agents.land_size_meters + 0.5) * cells;
    let corner = floor(min(position, cells - 1.0));
    let share = position - corner;
    let north_west = u32(corner.y) * agents.land_dims.x + u32(corner.x);
    let south_west = north_west + agents.land_dims.x;
    let north = mix(values[north_west], values[north_west + 1u], share.x);
    let south = mix(values[south_west], values[south_west + 1u], share.x);
    return mix(north, south, share.y);
}

fn level_of(share: f32, highest_level: f32) -> u32 {
    return u32(saturate(share) * highest_level + 0.5);
}

// The GPU version of `Pose::styled`.
fn style_bits(last_move: vec2f, scale: f32, tint: vec3f) -> u32 {
    // WGSL leaves `atan2` undefined where its second argument is 0.
    let radians = select(atan2(last_move.y, last_move.x), sign(last_move.y) * TAU / 4.0, last_move.x == 0.0);
    let heading = bitcast<u32>(i32(round(radians / TAU * 256.0))) & 255u;
    let size = select(0u, 1u + level_of(log2(max(scale, 1e-9)) / 8.0 + 0.5, 254.0), scale > 0.0);
    let root = sqrt(max(tint, vec3f(0.0)));
    let colour = level_of(root.r, 31.0) | (level_of(root.g, 63.0) << 5u) | (level_of(root.b, 31.0) << 11u);
    return heading | (size << 8u) | (colour << 16u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn pose_agents(@builtin(global_invocation_id) id: vec3u) {
    let agent = index_of(id);
    if is_outside(id) || agent >= agents.count {
        return;
    }
    let position = vec2f(agent_float(agent, agents.position, 0u, 0.0), agent_float(agent, agents.position, 1u, 0.0));
    let xz_meters = position - agents.land_offset_meters;
    let height_meters = ground_meters(xz_meters) + agent_float(agent, agents.lift, 0u, 0.0);
    let tint = vec3f(
        agent_float(agent, agents.colour, 0u, 1.0),
        agent_float(agent, agents.colour, 1u, 1.0),
        agent_float(agent, agents.colour, 2u, 1.0),
    );
    let style = style_bits(moves[agent], agent_float(agent, agents.size, 0u, 1.0), tint);
    poses[agent] = vec4u(bitcast<vec2u>(xz_meters), bitcast<u32>(height_meters), style);
    atomicMax(&highest, ordered(height_meters));
}
