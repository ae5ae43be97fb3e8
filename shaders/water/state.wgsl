// What the passes of running water share.
//
// Water and sediment are counted in whole quanta of depth. Whatever one sample loses, its neighbour or a tally gains,
// so the budgets close exactly, no depth is ever negative, and the order of additions cannot change a result.

import talweg::hash::{hash2, hash_u32, unit_float};

struct Tick {
    dims: vec2u,
    cell_meters: vec2f,
    wind_meters_per_sec: vec2f,
    quantum_meters: f32,
    // The sea's level, which is far below any land in a scene with no sea.
    sea_level_meters: f32,
    tick_secs: f32,
    // One of the sub-steps that the tick is divided into.
    step_secs: f32,
    number: u32,
    is_open: u32,
    rain_quanta: f32,
    evaporation_quanta: f32,
    erosion: f32,
    bank_slope: f32,
    // The quantum of sediment. Unlike `quantum_meters`, it does not change with how much water there is.
    soil_quantum_meters: f32,
    friction: f32,
    has_momentum: u32,
    // 1 if the last column and row lie next to the first.
    wraps: u32,
}

struct Cell {
    // What water stands on: the ground, or the sea where that is higher.
    bed_meters: f32,
    depth_quanta: u32,
}

// The faces that a sample shares with its neighbours to the east, in x, and to the south, in y.
struct Faces {
    meters_per_sec: vec2f,
    square_meters_per_sec: vec2f,
}

// The land as the stack made it.
struct Rock {
    height_meters: f32,
    hardness: f32,
}

struct Soil {
    // How far the ground has risen above `Rock.height_meters`.
    shift_quanta: i32,
    // Sediment in the water above.
    load_quanta: i32,
    wetness: f32,
}

@group(0) @binding(0) var<uniform> tick: Tick;
@group(0) @binding(1) var<storage, read_write> cells: array<Cell>;
@group(0) @binding(2) var<storage, read_write> faces: array<Faces>;
@group(0) @binding(3) var<storage, read> rocks: array<Rock>;
@group(0) @binding(4) var<storage, read_write> soils: array<Soil>;
// Counts of 64 bits, low half first. `Tallies` in `water/mod.rs` reads them.
@group(0) @binding(5) var<storage, read_write> tallies: array<atomic<u32>, 12>;

const ADDED = 0u;
const DRAINED = 2u;
const EVAPORATED = 4u;
const CARRIED_OFF = 6u;
const HELD = 8u;
const PACE = 10u;
const DEEPEST = 11u;

const GRAVITY = 9.81;
// No sample gives from more than this, and none takes once it has twice as much, so no depth can overflow.
const FULL_QUANTA = 0x40000000u;
// The most of its content that a sample gives through one face. Four of these are less than all.
const MAX_SHARE = 0.249;

fn tally(which: u32, quanta: u32) {
    if quanta != 0u && atomicAdd(&tallies[which], quanta) + quanta < quanta {
        atomicAdd(&tallies[which + 1u], 1u);
    }
}

fn index_of(sample: vec2u) -> u32 {
    return sample.y * tick.dims.x + sample.x;
}

// Brings a sample back that is at most one lap off the grid, if the grid wraps. A branch on that would double the
// loads of a software driver, which runs both sides.
fn wrapped(sample: vec2i) -> vec2i {
    let lap = vec2i(tick.dims * tick.wraps);
    return sample + select(vec2i(0), lap, sample < vec2i(0)) - select(vec2i(0), lap, sample >= lap);
}

// The indices of the samples to the east and south. At an edge, a sample is its own neighbour and nothing flows.
fn ahead_of(sample: vec2u) -> vec2u {
    let next = min(vec2u(wrapped(vec2i(sample) + 1)), tick.dims - 1u);
    return vec2u(index_of(vec2u(next.x, sample.y)), index_of(vec2u(sample.x, next.y)));
}

// The indices of the samples to the west and north. Past the edge it gives the last sample of all, through whose faces
// nothing flows.
fn behind(sample: vec2u) -> vec2u {
    let last = vec2u(wrapped(vec2i(sample) - 1));
    let indices = vec2u(index_of(vec2u(last.x, sample.y)), index_of(vec2u(sample.x, last.y)));
    return select(vec2u(tick.dims.x * tick.dims.y - 1u), indices, last < tick.dims);
}

fn is_on_rim(sample: vec2u) -> bool {
    return tick.wraps == 0u && (any(sample == vec2u(0u)) || any(sample + 1u == tick.dims));
}

fn meters(quanta: u32) -> f32 {
    return f32(quanta) * tick.quantum_meters;
}

fn ground_meters(index: u32) -> f32 {
    return rocks[index].height_meters + f32(soils[index].shift_quanta) * tick.soil_quantum_meters;
}

// Rounds up as often as the fraction says, so that a drizzle of less than a quantum a tick still falls.
fn dithered(quanta: f32, sample: vec2u, salt: u32) -> u32 {
    let whole = floor(min(quanta, f32(FULL_QUANTA)));
    let luck = unit_float(hash2(vec2i(sample), hash_u32(tick.number) ^ salt));
    return u32(whole) + u32(luck < quanta - whole);
}

// How much of `quanta` fits into a sample of this depth.
fn admitted(quanta: u32, depth_quanta: u32) -> u32 {
    return min(quanta, FULL_QUANTA - min(depth_quanta, FULL_QUANTA));
}

// The mean flow over the depth, and never faster than at a face, which keeps a nearly dry sample calm.
fn velocity_at(sample: vec2u) -> vec2f {
    let own = faces[index_of(sample)];
    let west = faces[behind(sample).x];
    let north = faces[behind(sample).y];
    let flow = 0.5 * (own.square_meters_per_sec + vec2f(west.square_meters_per_sec.x, north.square_meters_per_sec.y));
    let fastest = max(abs(own.meters_per_sec), abs(vec2f(west.meters_per_sec.x, north.meters_per_sec.y)));
    return clamp(flow / meters(max(cells[index_of(sample)].depth_quanta, 1u)), -fastest, fastest);
}
