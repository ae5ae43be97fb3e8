// The three rules of boids: fly as your neighbours do, keep with them, and do not crowd them.
// Like a starling, each bird heeds the seven that are nearest.

import talweg::hash::{hash2, unit_float, unit_vec2};

struct Agent {
    pos: vec2f,
    velocity: vec2f,
    altitude: f32,
    lift: f32,
}

struct Bird {
    seen: bool,
    distance: f32,
    pos: vec2f,
    velocity: vec2f,
}

/// @near(self, 60)
var<private> neighbours: array<Bird, 7>;

/// Metres a second.
/// @range(5, 80)
var<private> speed: f32 = 32.0;

/// @range(0, 5)
var<private> alignment: f32 = 3.0;

/// The metres between birds that they find just right.
/// @range(1, 30)
var<private> spacing: f32 = 7.0;

/// Metres that they like to have below them.
/// @range(5, 200)
var<private> clearance: f32 = 45.0;

fn surface_at(pos: vec2f) -> f32 {
    return height_at(pos) + water_at(pos).depth;
}

fn spawn(n: Now) -> Agent {
    let pos = 400.0 * (unit_vec2(hash2(vec2i(i32(n.index)), n.seed)) - 0.5);
    return Agent(pos, vec2f(speed, 0.0), surface_at(pos) + clearance, clearance);
}

fn behave(a: Agent, n: Now) -> Agent {
    var steering = vec2f(0.0);
    for (var index = 0; index < 7 && neighbours[index].seen; index++) {
        let other = neighbours[index];
        let toward = (other.pos - a.pos) / max(other.distance, 0.01);
        steering += alignment / 7.0 * (other.velocity - a.velocity);
        steering += 8.0 * min(other.distance / spacing - 1.0, 1.0) * toward;
    }
    let roost = 90.0 * vec2f(sin(0.21 * n.time), sin(0.13 * n.time));
    steering += 0.09 * (roost - a.pos);
    steering += 120.0 * (unit_vec2(hash2(vec2i(vec2u(n.index, n.step / 8u)), n.seed)) - 0.5);
    let velocity = speed * normalize(a.velocity + n.dt * steering);
    let pos = a.pos + n.dt * velocity;

    // They climb for what lies two seconds ahead.
    let own_clearance = clearance * (1.0 + 0.6 * unit_float(hash2(vec2i(i32(n.index)), 1u)));
    let wanted = max(surface_at(pos), surface_at(pos + 2.0 * velocity)) + own_clearance;
    let altitude = max(mix(a.altitude, wanted, min(0.7 * n.dt, 1.0)), surface_at(pos) + 3.0);
    return Agent(pos, velocity, altitude, altitude - height_at(pos));
}
