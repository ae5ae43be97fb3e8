// Droplet erosion. `droplets/reference.rs` is the same model, one droplet at a time.
//
// Thousands of droplets take each step together, in two dispatches. Planning reads the heights and notes what it wants
// changed; committing adds that to the heights. Nothing is read while it is written, and integer sums do not depend on
// their order, so the same seed gives the same bytes.
//
// The time goes on memory, and threads that run together all wait for the longest way through. So each dispatch touches
// only the part of a lane that it needs, and radius 0 has entry points with no loop on their usual way.

import talweg::hash::{hash_u32, unit_float};

// Heights and loads are integers, with this many steps to the land's relief.
const UNIT = 268435456.0;
const MARGIN = 16.0;
const ROAM = 4.0;
const SETTLE_RADIUS = 3;
const MAX_LOAD = 2.0;
const LANES_A_ROW = 1024u;
const TEXELS_A_LANE = 5u;

// Special values of `Droplet.age_steps`. A droplet that has reached the end of its life is settling.
const IDLE = -1.0;
const STALLED = 1e9;
// Values of `Stroke.kind`.
const NOTHING = 0u;
const BRUSHES = 1u;
const SETTLES = 2u;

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

struct Droplet {
    position: vec2f,
    heading: vec2f,
    speed: f32,
    water: f32,
    last_height: f32,
    age_steps: f32,
    load: i32,
    // All that this lane has cut.
    moved: f32,
}

// What planning leaves for committing.
struct Stroke {
    // For radius 0, the change at each corner of the cell. For settling, the load.
    changes: vec4i,
    position: vec2f,
    kind: u32,
}

struct Record {
    droplets_begun: u32,
    steps: u32,
    moved: f32,
    carried_off: f32,
}



@group(0) @binding(0) var<uniform> window: Window;
// `heights` and `new_heights` are one buffer, which planning reads and committing adds to.
@group(0) @binding(1) var<storage, read> heights: array<i32>;
@group(0) @binding(2) var<storage, read_write> new_heights: array<atomic<i32>>;
// What wide brushes want changed.
@group(0) @binding(3) var<storage, read_write> changes: array<atomic<i32>>;
// How many brushes overlap each square of a brush's size in this step, and in the next. The two swap after each step.
@group(0) @binding(4) var<storage, read_write> crowd: array<i32>;
@group(0) @binding(5) var<storage, read_write> next_crowd: array<atomic<i32>>;
@group(0) @binding(6) var<storage, read_write> records: array<Record>;
// Droplets begun, and lanes that have run out of them.
@group(0) @binding(7) var<storage, read_write> tally: array<atomic<u32>, 2>;
@group(0) @binding(8) var<storage, read> rain: array<f32>;
@group(0) @binding(9) var<storage, read> softness: array<f32>;

// Each lane's droplet and stroke, as the last planning left them and as this one does. A texel comes in one load, where
// some drivers load a buffer a word at a time.
@group(0) @binding(10) var lanes: texture_2d<u32>;
@group(0) @binding(11) var next_lanes: texture_storage_2d<rgba32uint, write>;

fn texel_of(lane: u32, part: u32) -> vec2u {
    return vec2u(lane % LANES_A_ROW, lane / LANES_A_ROW * TEXELS_A_LANE + part);
}

fn droplet_of(lane: u32) -> Droplet {
    let course = bitcast<vec4f>(textureLoad(lanes, texel_of(lane, 0u), 0));
    let vigour = bitcast<vec4f>(textureLoad(lanes, texel_of(lane, 1u), 0));
    let amounts = textureLoad(lanes, texel_of(lane, 2u), 0);
    return Droplet(course.xy, course.zw, vigour.x, vigour.y, vigour.z, vigour.w + IDLE, bitcast<i32>(amounts.x), bitcast<f32>(amounts.y));
}

fn stroke_of(lane: u32) -> Stroke {
    let place = textureLoad(lanes, texel_of(lane, 3u), 0);
    return Stroke(bitcast<vec4i>(textureLoad(lanes, texel_of(lane, 4u), 0)), bitcast<vec2f>(place.xy), place.z);
}

// Saves a lane. A new texture is all 0, so ages are stored with an offset that makes 0 stand for `IDLE`.
fn store(lane: u32, droplet: Droplet, stroke: Stroke) {
    let vigour = vec4f(droplet.speed, droplet.water, droplet.last_height, droplet.age_steps - IDLE);
    textureStore(next_lanes, texel_of(lane, 0u), bitcast<vec4u>(vec4f(droplet.position, droplet.heading)));
    textureStore(next_lanes, texel_of(lane, 1u), bitcast<vec4u>(vigour));
    textureStore(next_lanes, texel_of(lane, 2u), vec4u(bitcast<u32>(droplet.load), bitcast<u32>(droplet.moved), 0u, 0u));
    textureStore(next_lanes, texel_of(lane, 3u), vec4u(bitcast<vec2u>(stroke.position), stroke.kind, 0u));
    textureStore(next_lanes, texel_of(lane, 4u), bitcast<vec4u>(stroke.changes));
}

fn index_of(sample: vec2i) -> i32 {
    return (sample.y - window.first_row) * window.stride + sample.x;
}

// The indices of a cell's corners: north-west, north-east, south-west and south-east.
fn corners_of(position: vec2f) -> vec4i {
    return index_of(vec2i(position)) + vec4i(0, 1, window.stride, window.stride + 1);
}

fn heights_around(position: vec2f) -> vec4f {
    let at = corners_of(position);
    return vec4f(vec4i(heights[at.x], heights[at.y], heights[at.z], heights[at.w]));
}

// Returns the height in x, and the gradient in y and z.
fn ground_at(position: vec2f, around: vec4f) -> vec3f {
    let t = fract(position);
    let north = around.xy / UNIT;
    let down = around.zw / UNIT - north;
    let across = north + down * t.y;
    return vec3f(across.x + (across.y - across.x) * t.x, across.y - across.x, down.x + (down.y - down.x) * t.x);
}

// The up to four squares of `crowd` under a brush. A square that would repeat another is -1.
fn crowd_squares(position: vec2f, radius: i32) -> vec4i {
    let side = u32(2 * radius + 2);
    let corner = vec2u(vec2i(position) - radius - vec2i(0, window.first_row));
    let first = corner / side;
    let spills = corner != first * side;
    let stride = window.stride / 2 + 2;
    let squares = i32(first.y) * stride + i32(first.x) + vec4i(0, 1, stride, stride + 1);
    return select(vec4i(-1), squares, vec4(true, spills, all(spills)));
}

fn crowd_in(square: i32) -> i32 {
    if square < 0 {
        return 1;
    }
    return crowd[square];
}

fn join_crowd(square: i32) {
    if square >= 0 {
        atomicAdd(&next_crowd[square], 1);
    }
}

fn empty_crowd(square: i32) {
    if square >= 0 {
        crowd[square] = 0;
    }
}

// Each of the droplets that share a place gets its share of the room, so that together they cannot overshoot.
fn share_of_room(position: vec2f, radius: i32) -> f32 {
    let squares = crowd_squares(position, radius);
    return 1.0 / f32(max(max(crowd_in(squares.x), crowd_in(squares.y)), max(crowd_in(squares.z), crowd_in(squares.w))));
}

// Spreads `amount` over a cell's corners, moving none past `limit`.
fn lay_on_corners(position: vec2f, around: vec4f, amount: f32, limit: f32) -> vec4i {
    let t = fract(position);
    let tents = 1.0 - abs(vec4f(0.0, 1.0, 0.0, 1.0) - t.xxyy);
    var wanted = (amount * UNIT * tents.zzww) * tents.xyxy;
    if window.has_softness != 0u && amount < 0.0 {
        let at = corners_of(position);
        wanted *= vec4f(softness[at.x], softness[at.y], softness[at.z], softness[at.w]);
    }
    let room = (limit * UNIT - around) * share_of_room(position, 0);
    return vec4i(clamp(room, min(wanted, vec4f(0.0)), max(wanted, vec4f(0.0))));
}

// Spreads `amount` under a wide tent, moving no sample past `limit`. Returns the sum of what it has added to `changes`.
fn brush(position: vec2f, radius: i32, amount: f32, limit: f32) -> i32 {
    let corner = vec2i(position) - radius;
    let reach = f32(radius + 1);
    let centre = position - vec2f(corner);
    let scale = amount * UNIT / (reach * reach * reach * reach);
    let share = share_of_room(position, radius);
    let is_resisted = window.has_softness != 0u && amount < 0.0;
    var laid = 0;
    for (var y = 0; y < 2 * radius + 2; y++) {
        let row_scale = scale * (reach - abs(f32(y) - centre.y));
        let row = index_of(corner + vec2i(0, y));
        for (var x = 0; x < 2 * radius + 2; x++) {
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
    return laid;
}

// Takes one step. For radius 0, it returns the changes that it wants.
fn flow(droplet: ptr<function, Droplet>, lane: u32, radius: i32, is_wide: bool) -> vec4i {
    let model = window.model;
    let position = (*droplet).position;
    let around = heights_around(position);
    let here = ground_at(position, around);
    let push = (*droplet).heading * model.inertia - here.yz * (1.0 - model.inertia);
    let strength = length(push);
    let heading = push / strength;
    let next = position + heading;
    let is_stalled = strength < 1e-12;
    if is_stalled || any(next < vec2f(MARGIN - ROAM)) || any(next > window.cells + MARGIN + ROAM) {
        // Count the steps here, since this droplet's are not counted when it settles.
        records[lane].steps += u32((*droplet).age_steps) + 1u;
        records[lane].carried_off += select(f32((*droplet).load) / UNIT, 0.0, is_stalled);
        (*droplet).age_steps = select(IDLE, STALLED, is_stalled);
        return vec4i(0);
    }

    let next_height = ground_at(next, heights_around(next)).x;
    let drop = here.x - next_height;
    let load = f32((*droplet).load) / UNIT;
    let vigour = min(4.0 * (1.0 - (*droplet).age_steps / model.life_steps), 1.0) * f32(next_height > model.sea_level);
    let power = max(drop, model.least_slope) * (*droplet).speed * (*droplet).water;
    let capacity = min(power * model.capacity * vigour, MAX_LOAD);
    var amount = -min(min((capacity - load) * model.erosion, drop), model.deepest_cut);
    var limit = next_height;
    if drop < 0.0 {
        amount = min(-drop, load);
    } else if load > capacity {
        amount = (load - capacity) * model.deposition;
        limit = max((*droplet).last_height, here.x);
    }
    var wanted = vec4i(0);
    if is_wide {
        wanted.x = brush(position, radius, amount, limit);
    } else {
        wanted = lay_on_corners(position, around, amount, limit);
    }
    let laid = dot(wanted, vec4i(1));

    (*droplet).load -= laid;
    (*droplet).moved += f32(max(-laid, 0)) / UNIT;
    (*droplet).position = next;
    (*droplet).heading = heading;
    (*droplet).speed = sqrt(max((*droplet).speed * (*droplet).speed + drop * model.gravity, 0.0));
    (*droplet).water *= model.retention;
    (*droplet).last_height = here.x;
    (*droplet).age_steps += 1.0;
    return wanted;
}

// Starts this lane's next droplet, if there is one and it falls in this window.
fn begin_droplet(droplet: ptr<function, Droplet>, lane: u32) {
    let begun = records[lane].droplets_begun;
    let number = window.first_droplet + lane + begun * window.lanes;
    if number >= window.end_droplet + window.lanes {
        return;
    }
    records[lane].droplets_begun = begun + 1u;
    records[lane].moved = (*droplet).moved;
    atomicAdd(&tally[u32(number >= window.end_droplet)], 1u);
    let bits = hash_u32(number + hash_u32(window.model.seed));
    let position = vec2f(unit_float(bits), unit_float(hash_u32(bits))) * window.cells + MARGIN;
    if number >= window.end_droplet || position.y < window.own_rows.x || position.y >= window.own_rows.y {
        return;
    }
    *droplet = Droplet(position, vec2f(0.0), 1.0, 1.0, 0.0, 0.0, 0, (*droplet).moved);
    if window.has_rain != 0u {
        (*droplet).water = rain[index_of(vec2i(position + 0.5))];
    }
}

fn is_flowing(droplet: Droplet) -> bool {
    return droplet.age_steps != IDLE && droplet.age_steps < window.model.life_steps;
}

fn plan(lane: u32, radius: i32, is_wide: bool) {
    if lane >= window.lanes {
        return;
    }
    var droplet = droplet_of(lane);
    var stroke = Stroke(vec4i(droplet.load), droplet.position, NOTHING);
    if is_flowing(droplet) {
        stroke.kind = BRUSHES;
        stroke.changes = flow(&droplet, lane, radius, is_wide);
    } else if droplet.age_steps != IDLE {
        stroke.kind = SETTLES;
        records[lane].steps += u32(select(droplet.age_steps, 0.0, droplet.age_steps == STALLED));
        droplet.age_steps = IDLE;
    }
    if droplet.age_steps == IDLE {
        begin_droplet(&droplet, lane);
    }
    if is_flowing(droplet) {
        let squares = crowd_squares(droplet.position, radius);
        join_crowd(squares.x);
        join_crowd(squares.y);
        join_crowd(squares.z);
        join_crowd(squares.w);
    }
    store(lane, droplet, stroke);
}

// Spreads a dead droplet's load so wide that it leaves no spike.
fn settle(position: vec2f, radius: i32, load: i32) {
    let corner = vec2i(position) - radius;
    let reach = f32(radius + 1);
    let centre = position - vec2f(corner);
    let scale = f32(max(load, 0)) / (reach * reach * reach * reach);
    var left = load;
    for (var y = 0; y < 2 * radius + 2; y++) {
        let row_scale = scale * (reach - abs(f32(y) - centre.y));
        for (var x = 0; x < 2 * radius + 2; x++) {
            let change = i32(row_scale * (reach - abs(f32(x) - centre.x)));
            atomicAdd(&new_heights[index_of(corner + vec2i(x, y))], change);
            left -= change;
        }
    }
    // Rounding leaves a few units over.
    atomicAdd(&new_heights[index_of(vec2i(position))], left);
}

fn commit_brush(position: vec2f, radius: i32) {
    for (var y = -radius; y < radius + 2; y++) {
        let row = index_of(vec2i(position) + vec2i(0, y));
        for (var index = row - radius; index < row + radius + 2; index++) {
            // Of the lanes that touched a sample, only one takes its change.
            let change = atomicExchange(&changes[index], 0);
            if change != 0 {
                atomicAdd(&new_heights[index], change);
            }
        }
    }
}

fn commit(lane: u32, radius: i32, is_wide: bool) {
    if lane >= window.lanes {
        return;
    }
    let stroke = stroke_of(lane);
    if stroke.kind == SETTLES {
        settle(stroke.position, max(radius, SETTLE_RADIUS), stroke.changes.x);
    } else if stroke.kind == BRUSHES {
        if is_wide {
            commit_brush(stroke.position, radius);
        } else {
            let at = corners_of(stroke.position);
            atomicAdd(&new_heights[at.x], stroke.changes.x);
            atomicAdd(&new_heights[at.y], stroke.changes.y);
            atomicAdd(&new_heights[at.z], stroke.changes.z);
            atomicAdd(&new_heights[at.w], stroke.changes.w);
        }
        let squares = crowd_squares(stroke.position, radius);
        empty_crowd(squares.x);
        empty_crowd(squares.y);
        empty_crowd(squares.z);
        empty_crowd(squares.w);
    }
}

@compute @workgroup_size(64)
fn plan_narrow(@builtin(global_invocation_id) id: vec3u) {
    plan(id.x, 0, false);
}

@compute @workgroup_size(64)
fn commit_narrow(@builtin(global_invocation_id) id: vec3u) {
    commit(id.x, 0, false);
}

@compute @workgroup_size(64)
fn plan_wide(@builtin(global_invocation_id) id: vec3u) {
    plan(id.x, window.model.radius, true);
}

@compute @workgroup_size(64)
fn commit_wide(@builtin(global_invocation_id) id: vec3u) {
    commit(id.x, window.model.radius, true);
}
