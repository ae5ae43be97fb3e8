// Deer graze, flee, and have a fawn when they are well fed.

import talweg::texture::{sample_map};
import super::meadow::{anywhere, chance, direction, steered};

struct Agent {
    pos: vec2f,
    way: vec2f,
    energy: f32,
}

// Square metres of grass.
struct Trace { eaten: f32 }

struct Wolf { seen: bool, pos: vec2f }

/// @near(wolves, 3)
var<private> wolf: array<Wolf, 1>;

/// @map(grass.cover)
var grass: texture_2d<f32>;

/// Metres a second, in flight.
/// @range(0, 12)
var<private> speed: f32 = 4.0;

fn spawn(n: Now) -> Agent {
    return Agent(anywhere(chance(n, 0u)), direction(chance(n, 1u).x), 0.3 + 0.7 * chance(n, 1u).y);
}

fn behave(a: Agent, n: Now) -> Agent {
    let flight = select(vec2f(0.0), 0.5 * (a.pos - wolf[0].pos), wolf[0].seen);
    let way = steered(a.way, a.pos, flight + 6.0 * (chance(n, 2u) - 0.5), n.dt);
    var next = Agent(a.pos + select(2.0, speed, wolf[0].seen) * n.dt * way, way, a.energy);

    let bite = sample_map(grass, uv_at(a.pos)) * n.dt;
    emit(a.pos, Trace(1.2 * bite));
    next.energy += 0.06 * bite - 0.015 * n.dt;
    if claimed_by().happened || next.energy < 0.0 {
        die();
    } else if next.energy > 1.0 {
        next.energy = 0.3 + 0.4 * chance(n, 3u).x;
        birth(Agent(a.pos, -way, 1.0 - next.energy));
    }
    return next;
}
