// Each drop rolls downhill a sample at a time. It takes up soil while it can carry more, and leaves it as it slows or dries.

import talweg::hash::{hash2, unit_vec2};

struct Agent {
    pos: vec2f,
    way: vec2f,
    water: f32,
    load: f32,
}

struct Trace {
    // Added to the land.
    height: f32,
    water: f32,
}

/// The terrain's, in metres.
/// @range(10, 5000)
var<private> size: f32 = 512.0;

/// Metres a step. It should be about the distance between samples.
/// @range(0.1, 10)
var<private> stride: f32 = 1.33;

/// How much a drop can carry, for each metre that it falls in a step.
/// @range(0, 10)
var<private> capacity: f32 = 4.5;

/// @range(0, 1)
var<private> inertia: f32 = 0.3;

/// The share of a drop that dries at each step.
/// @range(0.005, 0.1)
var<private> evaporation: f32 = 0.02;

fn spawn(n: Now) -> Agent {
    return Agent(size * (unit_vec2(hash2(vec2i(vec2u(n.index, n.step)), n.seed)) - 0.5), vec2f(0.0), 1.0, 0.0);
}

fn fall_along(pos: vec2f, offset: vec2f) -> f32 {
    return height_at(pos - offset) - height_at(pos + offset);
}

fn behave(a: Agent, n: Now) -> Agent {
    let downhill = vec2f(fall_along(a.pos, vec2f(stride, 0.0)), fall_along(a.pos, vec2f(0.0, stride))) / stride;
    let way = normalize(mix(downhill, a.way, inertia) + 1e-6);
    let pos = a.pos + stride * way;
    if a.water < 0.15 || any(abs(pos) > vec2f(0.5 * size)) {
        return spawn(n);
    }
    let fall = height_at(a.pos) - height_at(pos);
    let spare = capacity * max(fall, 0.0) * a.water - a.load;
    // It never digs below where it is going, which would leave a pit.
    let taken = select(0.1 * spare, min(0.05 * spare, 0.5 * fall), spare > 0.0);
    emit(a.pos, Trace(-taken, a.water));
    return Agent(pos, way, a.water * (1.0 - evaporation), a.load + taken);
}
