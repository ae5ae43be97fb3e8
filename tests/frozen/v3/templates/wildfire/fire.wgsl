// Flames heat the samples around them, most of all downwind and uphill. A sample that is hot enough catches.

import talweg::hash::{hash2, unit_float};
import talweg::texture::{sample_map};

struct State {
    flame: f32,
    fuel: f32,
    heat: f32,
    soot: f32,
}

/// @map(fuel)
var fuel: texture_2d<f32>;

/// Where it is lit.
/// @range(-600, 600)
var<private> spark: vec2f = vec2f(-300.0, 130.0);

/// How fast heat passes from sample to sample.
/// @range(0, 10)
var<private> pace: f32 = 1.6;

fn heat_from(c: Cell, dx: i32, dy: i32) -> f32 {
    let way = -vec2f(f32(dx), f32(dy)) * c.spacing;
    let rise = c.below - below_at(c.pos - way);
    let push = (0.25 * dot(wind_at(c.pos), way) + 2.0 * rise) / length(way);
    return state_at(dx, dy).flame * exp(min(push, 3.0)) / length(way);
}

fn start(c: Cell) -> State {
    return State(0.0, sample_map(fuel, c.uv), 9.0 * f32(distance(c.pos, spark) < 2.0 * c.cell), 0.0);
}

fn update(c: Cell) -> State {
    var s = state_at(0, 0);
    let sides = heat_from(c, 1, 0) + heat_from(c, -1, 0) + heat_from(c, 0, 1) + heat_from(c, 0, -1);
    let corners = heat_from(c, 1, 1) + heat_from(c, -1, 1) + heat_from(c, 1, -1) + heat_from(c, -1, -1);
    s.heat += pace * c.dt * (sides + corners);

    let dampness = 0.3 + 2.5 * pow(unit_float(hash2(c.index, c.seed)), 2.0);
    s.flame = mix(s.flame, f32(s.heat > dampness) * sqrt(s.fuel), min(3.0 * c.dt, 1.0));
    s.fuel = max(s.fuel - 0.3 * c.dt * s.flame, 0.0);
    s.soot = min(s.soot + 2.0 * c.dt * s.flame, 1.0);
    return s;
}
