// The three rules of boids: fly as your neighbours do, keep with them, and do not crowd them.
// Each bird takes back what it emitted in the last step, so the trace always says who is near and how they fly.

import talweg::hash::{hash2, unit_float, unit_vec2};

struct Agent {
    pos: vec2f,
    velocity: vec2f,
    altitude: f32,
    lift: f32,
}

struct Trace {
    birds: f32,
    velocity: vec2f,
}

/// Metres a second.
/// @range(5, 80)
var<private> speed: f32 = 32.0;

/// @range(0, 5)
var<private> alignment: f32 = 3.0;

/// The birds around one sample that they find just right.
/// @range(1, 100)
var<private> company: f32 = 12.0;

/// Metres that they like to have below them.
/// @range(5, 200)
var<private> clearance: f32 = 45.0;

fn surface_at(pos: vec2f) -> f32 {
    return height_at(pos) + water_at(pos).depth;
}

fn birds_toward(pos: vec2f, offset: vec2f) -> f32 {
    return trace_at(pos + offset).birds - trace_at(pos - offset).birds;
}

fn spawn(n: Now) -> Agent {
    let pos = 400.0 * (unit_vec2(hash2(vec2i(i32(n.index)), n.seed)) - 0.5);
    emit(pos, Trace(1.0, vec2f(speed, 0.0)));
    return Agent(pos, vec2f(speed, 0.0), surface_at(pos) + clearance, clearance);
}

fn behave(a: Agent, n: Now) -> Agent {
    let near = trace_at(a.pos);
    let crowd = max(near.birds, 1.0);
    let thicker = vec2f(birds_toward(a.pos, vec2f(16.0, 0.0)), birds_toward(a.pos, vec2f(0.0, 16.0))) / (crowd + 5.0);
    let roost = 90.0 * vec2f(sin(0.21 * n.time), sin(0.13 * n.time));
    var steering = alignment * (near.velocity / crowd - a.velocity);
    steering += 25.0 * clamp(1.0 - crowd / company, -1.0, 1.0) * thicker;
    steering += 0.09 * (roost - a.pos);
    steering += 120.0 * (unit_vec2(hash2(vec2i(vec2u(n.index, n.step / 8u)), n.seed)) - 0.5);
    let velocity = speed * normalize(a.velocity + n.dt * steering);
    let pos = a.pos + n.dt * velocity;

    // They climb for what lies two seconds ahead.
    let own_clearance = clearance * (1.0 + 0.6 * unit_float(hash2(vec2i(i32(n.index)), 1u)));
    let wanted = max(surface_at(pos), surface_at(pos + 2.0 * velocity)) + own_clearance;
    let altitude = max(mix(a.altitude, wanted, min(0.7 * n.dt, 1.0)), surface_at(pos) + 3.0);

    emit(a.pos, Trace(-1.0, -a.velocity));
    emit(pos, Trace(1.0, velocity));
    return Agent(pos, velocity, altitude, altitude - height_at(pos));
}
