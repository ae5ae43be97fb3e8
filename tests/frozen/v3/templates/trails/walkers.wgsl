// Each walker heads for a camp, shuns slopes, and is drawn to ground that others have worn. So paths merge.

import talweg::hash::{hash2, unit_float, unit_vec2};

struct Agent {
    pos: vec2f,
    way: vec2f,
    colour: vec3f,
    camp: u32,
}

struct Trace { worn: f32 }

/// @range(2, 12)
var<private> camps: u32 = 6u;

/// How far they go out of their way for a path.
/// @range(0, 4)
var<private> habit: f32 = 1.2;

/// How far they go out of their way for level ground.
/// @range(0, 20)
var<private> laziness: f32 = 4.0;

fn place_of(camp: u32) -> vec2f {
    let angle = 6.2832 * f32(camp) / f32(camps) + 0.3;
    return (55.0 + 35.0 * unit_float(hash2(vec2i(i32(camp)), 1u))) * vec2f(cos(angle), sin(angle));
}

// Of a step from `start` to `end`.
fn appeal(start: vec2f, end: vec2f) -> f32 {
    let slope = (height_at(end) - height_at(start)) / distance(start, end);
    return habit * 0.2 * log(1.0 + 4.0 * trace_at(end).worn) - laziness * slope * slope;
}

fn spawn(n: Now) -> Agent {
    let chance = unit_vec2(hash2(vec2i(i32(n.index)), n.seed));
    let coat = 0.3 + 0.27 * cos(6.2832 * (chance.x + vec3f(0.0, 0.33, 0.67)));
    return Agent(place_of(n.index % camps) + 12.0 * (chance - 0.5), vec2f(1.0, 0.0), coat, n.index % camps);
}

fn behave(a: Agent, n: Now) -> Agent {
    var next = a;
    let chance = hash2(vec2i(vec2u(n.index, n.step)), n.seed);
    if distance(a.pos, place_of(a.camp)) < 3.0 {
        next.camp = (a.camp + 1u + chance % (camps - 1u)) % camps;
    }
    let goal = normalize(place_of(next.camp) - a.pos);
    let side = vec2f(-goal.y, goal.x);
    let glance = 1.0 + 7.0 * unit_float(chance * 31u);
    let lean = appeal(a.pos, a.pos + glance * (goal + side)) - appeal(a.pos, a.pos + glance * (goal - side));
    next.way = mix(a.way, normalize(goal + clamp(2.0 * lean, -1.5, 1.5) * side), min(2.0 * n.dt, 1.0));
    next.pos += (4.0 + 0.25 * f32(n.index % 9u)) * n.dt * next.way;
    emit(next.pos, Trace(n.dt));
    return next;
}
