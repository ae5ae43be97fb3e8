// Droplet erosion. `droplets/reference.rs` is the same model, one droplet at a time.
//
// Thousands of droplets take each step together, in two dispatches. `plan` reads the heights and adds what it wants
// changed to `changes`; `commit` moves that into the heights. Nothing is read while it is written, and integer sums
// do not depend on their order, so the same seed gives the same bytes.

import talweg::hash::{hash_u32, unit_float};

// Heights and loads are integers: this many to the land's relief.
const UNIT = 268435456.0;
const MARGIN = 16.0;
const ROAM = 4.0;
const SETTLE_RADIUS = 3;
const MAX_LOAD = 2.0;

const IDLE = 0u;
const FLOWING = 1u;
const SETTLING = 2u;

struct Model {
    inertia: f32,
    capacity: f32,
    erosion: f32,
    deposition: f32,
    gravity: f32,
    retention: f32,
    least_slope: f32,
    deepest_cut: f32,
    life_steps: f32,
    sea_level: f32,
    radius: i32,
    seed: u32,
}

// Some rows of the padded grid, and the droplets that fall on them.
struct Window {
    model: Model,
    cells: vec2f,
    stride: i32,
    first_row: i32,
    // Droplets that fall outside these rows belong to another window.
    own_rows: vec2f,
    first_droplet: u32,
    end_droplet: u32,
    lanes: u32,
    has_rain: u32,
    has_softness: u32,
}

struct Lane {
    position: vec2f,
    heading: vec2f,
    speed: f32,
    water: f32,
    last_height: f32,
    age_steps: f32,
    load: i32,
    phase: u32,
    droplets_begun: u32,
    // The square of `changes` that the last `plan` wrote to; no side if none.
    touched_side: i32,
    touched_corner: vec2i,
    // The brush that this lane has entered in `crowd`, if `is_counted`.
    counted_corner: vec2i,
    is_counted: u32,
    steps: u32,
    moved: f32,
    carried_off: f32,
}

@group(0) @binding(0) var<uniform> window: Window;
@group(0) @binding(1) var<storage, read_write> heights: array<i32>;
@group(0) @binding(2) var<storage, read_write> changes: array<atomic<i32>>;
// How many brushes overlap each square of a brush's size.
@group(0) @binding(3) var<storage, read_write> crowd: array<atomic<i32>>;
@group(0) @binding(4) var<storage, read_write> lanes: array<Lane>;
// Droplets begun, and lanes that have run out of them.
@group(0) @binding(5) var<storage, read_write> tally: array<atomic<u32>, 2>;
@group(0) @binding(6) var<storage, read> rain: array<f32>;
@group(0) @binding(7) var<storage, read> softness: array<f32>;

fn index_of(sample: vec2i) -> i32 {
    return (sample.y - window.first_row) * window.stride + sample.x;
}

// The height in x and the gradient in y and z.
fn ground_at(position: vec2f) -> vec3f {
    let index = index_of(vec2i(position));
    let t = fract(position);
    let north = vec2f(vec2i(heights[index], heights[index + 1])) / UNIT;
    let south = vec2f(vec2i(heights[index + window.stride], heights[index + window.stride + 1])) / UNIT;
    let across = north + (south - north) * t.y;
    let down = south - north;
    return vec3f(across.x + (across.y - across.x) * t.x, across.y - across.x, down.x + (down.y - down.x) * t.x);
}

// The up to four squares of `crowd` under the brush at `corner`. Those that repeat another are -1.
fn crowd_squares(corner: vec2i) -> vec4i {
    let side = 2 * window.model.radius + 2;
    let local = corner - vec2i(0, window.first_row);
    let first = local / side;
    let spills = local != first * side;
    let stride = window.stride / side + 2;
    let squares = first.y * stride + first.x + vec4i(0, 1, stride, stride + 1);
    return select(vec4i(-1), squares, vec4(true, spills, all(spills)));
}

fn count_in_crowd(corner: vec2i, change: i32) {
    let squares = crowd_squares(corner);
    for (var i = 0; i < 4; i++) {
        if squares[i] >= 0 {
            atomicAdd(&crowd[squares[i]], change);
        }
    }
}

fn crowd_at(corner: vec2i) -> i32 {
    let squares = crowd_squares(corner);
    var most = 1;
    for (var i = 0; i < 4; i++) {
        if squares[i] >= 0 {
            most = max(most, atomicLoad(&crowd[squares[i]]));
        }
    }
    return most;
}

// Spreads `amount` over the brush, moving no sample past `limit`, and takes what was laid from the load. Each of
// the droplets that share a place gets its share of the room, so that together they cannot overshoot either.
fn brush(lane: ptr<function, Lane>, radius: i32, amount: f32, limit: f32, sharers: i32) {
    let corner = vec2i((*lane).position) - radius;
    let side = 2 * radius + 2;
    let reach = f32(radius + 1);
    let centre = (*lane).position - vec2f(corner);
    let scale = amount * UNIT / (reach * reach * reach * reach);
    let share = 1.0 / f32(sharers);
    let is_resisted = window.has_softness != 0u && amount < 0.0;
    var laid = 0;
    for (var y = 0; y < side; y++) {
        let row_scale = scale * (reach - abs(f32(y) - centre.y));
        let row = index_of(corner + vec2i(0, y));
        for (var x = 0; x < side; x++) {
            var wanted = row_scale * (reach - abs(f32(x) - centre.x));
            if is_resisted {
                wanted *= softness[row + x];
            }
            let room = (limit * UNIT - f32(heights[row + x])) * share;
            let change = i32(clamp(room, min(wanted, 0.0), max(wanted, 0.0)));
            if change != 0 {
                atomicAdd(&changes[row + x], change);
                laid += change;
            }
        }
    }
    (*lane).load -= laid;
    (*lane).moved += f32(max(-laid, 0)) / UNIT;
    (*lane).touched_corner = corner;
    (*lane).touched_side = side;
}

fn flow(lane: ptr<function, Lane>) {
    let model = window.model;
    let here = ground_at((*lane).position);
    let push = (*lane).heading * model.inertia - here.yz * (1.0 - model.inertia);
    let strength = length(push);
    (*lane).steps += 1u;
    if strength < 1e-12 {
        (*lane).phase = SETTLING;
        return;
    }
    let heading = push / strength;
    let next = (*lane).position + heading;
    if any(next < vec2f(MARGIN - ROAM)) || any(next > window.cells + MARGIN + ROAM) {
        (*lane).carried_off += f32((*lane).load) / UNIT;
        (*lane).phase = IDLE;
        return;
    }

    let next_height = ground_at(next).x;
    let drop = here.x - next_height;
    let load = f32((*lane).load) / UNIT;
    let vigour = min(4.0 * (1.0 - (*lane).age_steps / model.life_steps), 1.0) * f32(next_height > model.sea_level);
    let power = max(drop, model.least_slope) * (*lane).speed * (*lane).water;
    let capacity = min(power * model.capacity * vigour, MAX_LOAD);
    var amount = -min(min((capacity - load) * model.erosion, drop), model.deepest_cut);
    var limit = next_height;
    if drop < 0.0 {
        amount = min(-drop, load);
    } else if load > capacity {
        amount = (load - capacity) * model.deposition;
        limit = max((*lane).last_height, here.x);
    }
    brush(lane, model.radius, amount, limit, crowd_at((*lane).counted_corner));

    (*lane).position = next;
    (*lane).heading = heading;
    (*lane).speed = sqrt(max((*lane).speed * (*lane).speed + drop * model.gravity, 0.0));
    (*lane).water *= model.retention;
    (*lane).last_height = here.x;
    (*lane).age_steps += 1.0;
    if (*lane).age_steps >= model.life_steps {
        (*lane).phase = SETTLING;
    }
}

// Takes up this lane's next droplet, if it has one and it falls in this window.
fn begin_droplet(lane: ptr<function, Lane>, lane_index: u32) {
    let droplet = window.first_droplet + lane_index + (*lane).droplets_begun * window.lanes;
    if droplet >= window.end_droplet + window.lanes {
        return;
    }
    (*lane).droplets_begun += 1u;
    atomicAdd(&tally[u32(droplet >= window.end_droplet)], 1u);
    let bits = hash_u32(droplet + hash_u32(window.model.seed));
    let position = vec2f(unit_float(bits), unit_float(hash_u32(bits))) * window.cells + MARGIN;
    if droplet >= window.end_droplet || position.y < window.own_rows.x || position.y >= window.own_rows.y {
        return;
    }
    (*lane).position = position;
    (*lane).heading = vec2f(0.0);
    (*lane).speed = 1.0;
    (*lane).water = 1.0;
    if window.has_rain != 0u {
        (*lane).water = rain[index_of(vec2i(position + 0.5))];
    }
    (*lane).last_height = 0.0;
    (*lane).age_steps = 0.0;
    (*lane).load = 0;
    (*lane).phase = FLOWING;
}

@compute @workgroup_size(64)
fn plan(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= window.lanes {
        return;
    }
    var lane = lanes[id.x];
    lane.touched_side = 0;
    if lane.phase == FLOWING {
        flow(&lane);
    } else if lane.phase == SETTLING {
        brush(&lane, max(window.model.radius, SETTLE_RADIUS), f32(lane.load) / UNIT, 7.0, 1);
        // Rounding leaves a few units over.
        atomicAdd(&changes[index_of(vec2i(lane.position))], lane.load);
        lane.phase = IDLE;
    }
    if lane.phase == IDLE {
        begin_droplet(&lane, id.x);
    }
    lanes[id.x] = lane;
}

@compute @workgroup_size(64)
fn commit(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= window.lanes {
        return;
    }
    let lane = lanes[id.x];
    for (var y = 0; y < lane.touched_side; y++) {
        let row = index_of(lane.touched_corner + vec2i(0, y));
        for (var index = row; index < row + lane.touched_side; index++) {
            // Of the lanes that touched a sample, only one takes its change, so only one writes its height.
            let change = atomicExchange(&changes[index], 0);
            if change != 0 {
                heights[index] += change;
            }
        }
    }
    if lane.is_counted != 0u {
        count_in_crowd(lane.counted_corner, -1);
    }
    let corner = vec2i(lane.position) - window.model.radius;
    if lane.phase == FLOWING {
        count_in_crowd(corner, 1);
    }
    lanes[id.x].counted_corner = corner;
    lanes[id.x].is_counted = u32(lane.phase == FLOWING);
}
