// What solvers, agents and systems have besides the built-in names, without importing it.

import super::state;

struct Dispatch {
    dims: vec2u,
    spacing_meters: vec2f,
    wind_meters_per_sec: vec2f,
    // The first row or agent of this dispatch, and the one after its last.
    first: u32,
    end: u32,
    agent_count: u32,
    step: u32,
    time_secs: f32,
    step_secs: f32,
    // Counts the dispatches since `faults` was last read.
    number: u32,
    reach: i32,
    border: u32,
    // The sea's, or far below any land.
    flood_level_meters: f32,
    wants_probe: u32,
    wants_moves: u32,
    // Unlike `flood_level_meters`, it holds with running water too.
    sea_level_meters: f32,
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
// The number of the first dispatch with a fault, and its two codes, which `faults.rs` explains. Each word holds the
// complement of the lowest value, or 0 for none.
@group(0) @binding(1) var<storage, read_write> faults: array<atomic<u32>>;
// What was passed to `probe` at each sample, with its bits in the order of the numbers; or 0.
@group(0) @binding(2) var<storage, read_write> probes: array<atomic<u32>>;
// Depth in x and, for running water, velocity in y and z. It has a grid of its own.
@group(0) @binding(3) var water_map: texture_2d<f32>;

/// What `water_at` gives.
struct WaterSample {
    /// In metres.
    depth: f32,
    /// Metres a second, east and south. Only running water has any.
    velocity: vec2f,
}

fn water_over(pos: vec2f, ground_meters: f32) -> WaterSample {
    let last = textureDimensions(water_map) - 1u;
    let at = state::on_terrain((pos - state::settings.corner_meters) / state::settings.size_meters) * vec2f(last);
    let corner = min(vec2u(at), last - 1u);
    let t = at - vec2f(corner);
    let north = mix(textureLoad(water_map, corner, 0), textureLoad(water_map, corner + vec2u(1u, 0u), 0), t.x);
    let south = mix(textureLoad(water_map, corner + vec2u(0u, 1u), 0), textureLoad(water_map, corner + 1u, 0), t.x);
    let found = mix(north, south, t.y);
    return WaterSample(max(found.x, dispatch.flood_level_meters - ground_meters), found.yz);
}

// Compilers may assume that no float is NaN, so the bits are tested.
fn is_unsound(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) == 0x7f800000u;
}

// Notes that this dispatch has a fault, and says whether no earlier one had.
fn is_first_fault() -> bool {
    return atomicMax(&faults[0], ~dispatch.number) <= ~dispatch.number;
}

// `number` counts from 1, and 0 is no fault.
fn report_unsound(index: u32, number: u32) {
    if number != 0u && is_first_fault() {
        atomicMax(&faults[1], ~(index * 32u + number - 1u));
    }
}

fn report_other(code: u32) {
    if is_first_fault() {
        atomicMax(&faults[2], ~code);
    }
}

fn has_probed() -> bool {
    return dispatch.wants_probe != 0u && state::probed != 0x7fc0beefu;
}

fn ordered_probe() -> u32 {
    return max(state::probed ^ select(0x80000000u, 0xffffffffu, state::probed >= 0x80000000u), 1u);
}

/// The scene's `wind` without its gusts, in metres a second to the east and south.
fn wind_at(pos: vec2f) -> vec2f {
    return dispatch.wind_meters_per_sec;
}

/// A place as `sample_map` takes it: from 0 to 1 across the terrain.
fn uv_at(pos: vec2f) -> vec2f {
    return (pos - state::settings.corner_meters) / state::settings.size_meters;
}
