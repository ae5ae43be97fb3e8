// What agents have without importing it. They declare `struct Agent` with a `pos`, `fn spawn(n: Now) -> Agent` and
// `fn behave(a: Agent, n: Now) -> Agent`; and `struct Trace`, if they emit.

import super::process::{WaterSample, dispatch, water_over, probes, has_probed, ordered_probe, report_other, report_unsound};
import super::state;
import user::{Agent, Trace, TRACE_NUMBERS, add_trace, blend_trace, blend_height, first_unsound};

// A sum holds 32 bits each side of the point. This leaves room for one step's worth more.
const MAX_SUM = 1073741824.0;
const TWO_TO_32 = 4294967296.0;

@group(0) @binding(4) var<storage, read_write> agents: array<Agent>;
// For each number of each sample's trace, a sum in fixed point, low half first. Whole numbers add up the same in any order.
@group(0) @binding(5) var<storage, read_write> sums: array<atomic<u32>>;
// The same as floats, as of the last step.
@group(0) @binding(6) var<storage, read_write> traces: array<f32>;
// Each agent's last move that went anywhere.
@group(0) @binding(7) var<storage, read_write> moves: array<vec2f>;

var<private> own_index: u32;
// 0, or which number of a trace could not be emitted, from 1.
var<private> unsound_trace: u32;

/// Which agent `spawn` or `behave` is asked about, and when.
struct Now {
    /// The agent's id. They start from 0 up to `count`, and each that is born gets a new one.
    index: u32,
    /// How many there are.
    count: u32,
    /// From 0.
    step: u32,
    seed: u32,
    /// Seconds since the first step began.
    time: f32,
    /// Seconds a step.
    dt: f32,
}

// The four samples around a place, and its share of each.
struct Corners {
    indices: vec4u,
    shares: vec4f,
}

fn corners_of(pos: vec2f) -> Corners {
    let cells = vec2f(dispatch.dims - 1u);
    let at = state::on_terrain((pos - state::settings.corner_meters) / state::settings.size_meters) * cells;
    let corner = min(vec2u(at), dispatch.dims - 2u);
    let t = at - vec2f(corner);
    let first = corner.y * dispatch.dims.x + corner.x;
    let shares = vec4f(1.0 - t.x, t.x, 1.0 - t.x, t.x) * vec4f(1.0 - t.y, 1.0 - t.y, t.y, t.y);
    var steps = vec2u(1u, dispatch.dims.x);
    if state::settings.wraps != 0u {
        // The last column and row repeat the first, which has their sums.
        steps -= select(vec2u(0u), steps * (dispatch.dims - 1u), corner + 2u == dispatch.dims);
    }
    return Corners(first + vec4u(0u, steps, steps.x + steps.y), shares);
}

fn add_to_sum(at: u32, value: f32) {
    // The size is split first, since a small negative number has no digits to spare for its distance from -1.
    let whole = floor(abs(value));
    let size = vec2u(u32(round((abs(value) - whole) * TWO_TO_32)), u32(whole));
    let halves = select(size, vec2u(0u - size.x, ~size.y + u32(size.x == 0u)), value < 0.0);
    let carry = u32(atomicAdd(&sums[2u * at], halves.x) + halves.x < halves.x);
    if halves.y + carry != 0u {
        atomicAdd(&sums[2u * at + 1u], halves.y + carry);
    }
}

fn add_number(corners: Corners, number: u32, value: f32) {
    if (bitcast<u32>(value) & 0x7fffffffu) > bitcast<u32>(f32(MAX_SUM)) {
        unsound_trace = number + 1u;
    } else if value != 0.0 {
        let at = corners.indices * TRACE_NUMBERS + number;
        let parts = corners.shares * value;
        add_to_sum(at.x, parts.x);
        add_to_sum(at.y, parts.y);
        add_to_sum(at.z, parts.z);
        add_to_sum(at.w, parts.w);
    }
}

fn blend_number(corners: Corners, number: u32) -> f32 {
    let at = corners.indices * TRACE_NUMBERS + number;
    return dot(corners.shares, vec4f(traces[at.x], traces[at.y], traces[at.z], traces[at.w]));
}

/// Shares each member among the four samples around `pos`, or the nearest on the edge. It shows from the next step.
fn emit(pos: vec2f, trace: Trace) {
    add_trace(corners_of(pos), trace);
}

/// All that had been emitted around `pos` when this step began.
fn trace_at(pos: vec2f) -> Trace {
    return blend_trace(corners_of(pos));
}

/// The land, with any `height` that has been emitted.
fn height_at(pos: vec2f) -> f32 {
    return below_at(pos) + blend_height(corners_of(pos));
}

/// The sea and lakes. While the agents are live in a scene with running water, the sea and that water as of the last tick.
fn water_at(pos: vec2f) -> WaterSample {
    return water_over(pos, height_at(pos));
}

fn enter(id: vec3u) -> bool {
    own_index = dispatch.first + id.x;
    return own_index < dispatch.end;
}

fn now() -> Now {
    return Now(own_index, dispatch.agent_count, dispatch.step, state::settings.seed, dispatch.time_secs, dispatch.step_secs);
}

fn current_agent() -> Agent {
    return agents[own_index];
}

// The same place on the terrain, if its edges wrap.
fn wrapped(pos: vec2f) -> vec2f {
    if state::settings.wraps == 0u {
        return pos;
    }
    return pos - floor((pos - state::settings.corner_meters) / state::settings.size_meters) * state::settings.size_meters;
}

fn store(result: Agent, start: vec2f, end: vec2f) {
    agents[own_index] = result;
    if dispatch.wants_moves != 0u && any(end != start) {
        moves[own_index] = end - start;
    }
    report_unsound(own_index, select(first_unsound(result), 16u + unsound_trace, unsound_trace != 0u));
    if has_probed() {
        let corners = corners_of(end);
        let is_east = corners.shares.y + corners.shares.w > 0.5;
        let is_south = corners.shares.z + corners.shares.w > 0.5;
        atomicMax(&probes[corners.indices[u32(is_east) + 2u * u32(is_south)]], ordered_probe());
    }
}

@compute @workgroup_size(64)
fn publish(@builtin(global_invocation_id) id: vec3u) {
    if id.x < dispatch.dims.x * TRACE_NUMBERS {
        let at = (dispatch.first + id.y) * dispatch.dims.x * TRACE_NUMBERS + id.x;
        var source = at;
        if state::settings.wraps != 0u {
            let lap = (dispatch.dims - 1u) * vec2u(TRACE_NUMBERS, 1u);
            source = (dispatch.first + id.y) % lap.y * dispatch.dims.x * TRACE_NUMBERS + id.x % max(lap.x, 1u);
        }
        let low = atomicLoad(&sums[2u * source]);
        // With both halves signed, a sum near 0 lies wholly in the low one and keeps its digits.
        let high = bitcast<i32>(atomicLoad(&sums[2u * source + 1u]) + (low >> 31u));
        traces[at] = f32(high) + f32(bitcast<i32>(low)) / TWO_TO_32;
        if abs(f32(high)) > MAX_SUM {
            report_other(at);
        }
    }
}
