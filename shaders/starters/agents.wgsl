// Agents: many small things that each follow a rule. These walk downhill and leave footprints.
// Add a `model` component to see them, tick `live`, and press Play.

import talweg::hash::{hash2, unit_vec2};

// Up to 16 numbers for each. It needs `pos`. A model follows `lift`, `size` and `colour`, if they are here.
struct Agent {
    pos: vec2f,
    velocity: vec2f,
}

// What they add to the ground. Each is a field, as `@map(agents.footprints)`. One named `height` is added to the land.
struct Trace {
    footprints: f32,
}

/// They start in a square this wide, in metres.
/// @range(0, 4000)
var<private> spread: f32 = 800.0;

/// Metres a second.
/// @range(0, 20)
var<private> speed: f32 = 3.0;

fn spawn(n: Now) -> Agent {
    return Agent((unit_vec2(hash2(vec2i(i32(n.index), 0), n.seed)) - 0.5) * spread, vec2f(0.0));
}

fn behave(a: Agent, n: Now) -> Agent {
    // They can also sense `trace_at`, `water_at` and `wind_at`.
    let downhill = height_at(a.pos) - vec2f(height_at(a.pos + vec2f(1.0, 0.0)), height_at(a.pos + vec2f(0.0, 1.0)));
    let wanted = a.velocity + speed * downhill;
    let velocity = wanted * speed / max(length(wanted), speed + 1e-6);
    emit(a.pos, Trace(n.dt));
    return Agent(a.pos + n.dt * velocity, velocity);
}
