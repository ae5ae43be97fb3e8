// What a solver has without importing it. It declares `struct State`, `fn start(c: Cell) -> State`, and one or more
// passes like `fn update(c: Cell) -> State`.

import super::process::{WaterSample, dispatch, water_over, probes, has_probed, ordered_probe, report_other, report_unsound};
import super::state;
import user::{State, first_unsound};

// In the order of `Border`.
const WRAP = 1u;
const ZERO = 2u;

@group(0) @binding(4) var<storage, read> before: array<State>;
@group(0) @binding(5) var<storage, read_write> after: array<State>;

// Copied from `dispatch` before any branch, within which a software driver would load them anew for each thread.
var<private> dims: vec2i;
var<private> reach: i32;
var<private> border: u32;
var<private> lap_samples: vec2i;
var<private> laps_a_sample: vec2f;
var<private> here: vec2i;
// Where the result goes. On the last column or row of a terrain that wraps, `here` is the first, which that repeats.
var<private> own_index: u32;
// The last offset that was past the reach, or else none.
var<private> too_far: vec2i;

/// The sample that `start` or a pass is asked about.
struct Cell {
    /// x and z in metres, plus pan.
    pos: vec2f,
    /// 0 to 1 across the terrain.
    uv: vec2f,
    /// Metres between samples, the larger way.
    cell: f32,
    /// Seconds since the first step began.
    time: f32,
    seed: u32,
    /// Its column and row, from the north-west.
    index: vec2i,
    samples: vec2i,
    /// Metres between samples each way.
    spacing: vec2f,
    /// The height of the land as it came in.
    below: f32,
    /// Seconds a step.
    dt: f32,
    /// From 0.
    step: u32,
    /// Far below any land, in a scene without a sea.
    sea_level: f32,
    /// Whether the terrain has `wrap`, and so no edge.
    wraps: bool,
}

/// The state after the last pass, `dx` samples east and `dy` south. Neither may be past the solver's `reach`.
fn state_at(dx: i32, dy: i32) -> State {
    let offset = vec2i(dx, dy);
    too_far = select(too_far, offset, (max(dx, dy) > reach) | (min(dx, dy) < -reach));
    let wanted = here + offset;
    // A software driver runs both sides of a branch, and divides integers a thread at a time. A float counts the laps
    // exactly, since the middle of a sample is far from any whole lap.
    let laps = vec2i(floor((vec2f(wanted) + 0.5) * laps_a_sample));
    let at = clamp(select(wanted, wanted - laps * lap_samples, border == WRAP), vec2i(0), dims - 1);
    var found = before[at.y * dims.x + at.x];
    if (border == ZERO) & any(at != wanted) {
        found = State();
    }
    return found;
}

/// The sea and lakes. While the solver is live in a scene with running water, the sea and that water as of the last tick.
fn water_at(pos: vec2f) -> WaterSample {
    return water_over(pos, below_at(pos));
}

fn enter(id: vec3u) -> bool {
    dims = vec2i(dispatch.dims);
    reach = dispatch.reach;
    let wraps = state::settings.wraps != 0u;
    border = select(dispatch.border, WRAP, wraps);
    lap_samples = dims - i32(wraps);
    laps_a_sample = 1.0 / vec2f(lap_samples);
    here = vec2i(vec2u(id.x, dispatch.first + id.y));
    own_index = u32(here.y * dims.x + here.x);
    here = select(here, vec2i(0), here == lap_samples);
    return id.x < dispatch.dims.x;
}

fn current_cell() -> Cell {
    var c: Cell;
    c.index = here;
    c.samples = vec2i(dispatch.dims);
    c.uv = vec2f(here) / vec2f(dispatch.dims - 1u);
    c.pos = state::settings.corner_meters + c.uv * state::settings.size_meters;
    c.spacing = dispatch.spacing_meters;
    c.cell = max(c.spacing.x, c.spacing.y);
    c.below = textureLoad(state::heights_below, here, 0).x;
    c.time = dispatch.time_secs;
    c.dt = dispatch.step_secs;
    c.step = dispatch.step;
    c.seed = state::settings.seed;
    c.sea_level = dispatch.sea_level_meters;
    c.wraps = state::settings.wraps != 0u;
    return c;
}

fn store(result: State) {
    let index = own_index;
    after[index] = result;
    let unsound = first_unsound(result);
    if unsound != 0u || any(too_far != vec2i(0)) || has_probed() {
        report_unsound(index, unsound);
        if any(too_far != vec2i(0)) {
            let biased = vec2u(clamp(too_far, vec2i(-32767), vec2i(32766)) + 32768);
            report_other((biased.x << 16u) | biased.y);
        }
        if has_probed() {
            atomicStore(&probes[index], ordered_probe());
        }
    }
}
