// The young leave home, and walk until they find room by the water. They join a small village, or else found one.
// From then on they fell trees, and visit the village that they came from.

import talweg::hash::{hash2, unit_vec2};

struct Agent {
    pos: vec2f,
    way: vec2f,
    home: vec2f,
    birthplace: vec2f,
    goal: vec2f,
    is_settled: u32,
}

struct Trace {
    worn: f32,
    built: f32,
    felled: f32,
}

struct Person { seen: bool, home: vec2f, is_settled: u32 }

/// @near(self, 150)
var<private> others: array<Person, 32>;

/// The least metres between villages.
/// @range(40, 150)
var<private> room: f32 = 130.0;

/// @range(6, 390)
var<private> most_people: u32 = 150u;

fn chance(n: Now, salt: u32) -> vec2f {
    return unit_vec2(hash2(vec2i(vec2u(n.index, n.step)), 4u * n.seed + salt));
}

fn within(radius: f32, chance: vec2f) -> vec2f {
    return radius * sqrt(chance.x) * vec2f(cos(6.2832 * chance.y), sin(6.2832 * chance.y));
}

// Walkers like a path, and keep out of the water.
fn appeal(pos: vec2f) -> f32 {
    return 0.25 * log(1.0 + trace_at(pos).worn) + 3.0 * min(height_at(pos) - 1.5, 0.0);
}

fn is_good_site(pos: vec2f, look: vec2f) -> bool {
    return height_at(pos) > 2.7 && water_at(pos + look).depth > 0.0;
}

fn spawn(n: Now) -> Agent {
    let pos = vec2f(-300.0, 40.0) + within(10.0, chance(n, 0u));
    return Agent(pos, vec2f(1.0, 0.0), pos, vec2f(-390.0, 60.0), pos, 0u);
}

fn settled(a: Agent, n: Now) -> Agent {
    var next = a;
    var is_free = distance(a.pos, a.birthplace) > room;
    // Stumps tell of a village whose people are all away.
    for (var look = 0u; look < 4u; look++) {
        is_free = is_free && trace_at(a.pos + within(30.0, chance(n, look))).felled == 0.0;
    }
    for (var index = 0; index < 32 && others[index].seen; index++) {
        let other = others[index];
        if other.is_settled != 0u && distance(other.home, a.birthplace) > 1.0 && distance(other.home, a.pos) < 20.0 {
            return Agent(a.pos, a.way, other.home, a.birthplace, a.pos, 1u);
        }
        is_free = is_free && (other.is_settled == 0u || distance(other.home, a.pos) > room);
    }
    if is_free && is_good_site(a.pos, within(60.0, chance(n, 1u))) {
        return Agent(a.pos, a.way, a.pos, a.birthplace, a.pos, 1u);
    }
    next.goal = select(a.goal, within(300.0, chance(n, 2u)), distance(a.pos, a.goal) < 20.0 || chance(n, 3u).x < 0.01 * n.dt);
    return next;
}

fn behave(a: Agent, n: Now) -> Agent {
    var next = a;
    if a.is_settled == 0u {
        next = settled(a, n);
    } else if distance(a.pos, a.home) < 20.0 {
        emit(a.home + within(26.0, chance(n, 0u)), Trace(0.0, n.dt, 0.0));
        emit(a.home + within(75.0 * chance(n, 2u).x, chance(n, 1u)), Trace(0.0, 0.0, n.dt));
        next.goal = select(a.goal, select(a.home + within(15.0, chance(n, 0u)), a.birthplace, chance(n, 2u).y < 0.15), distance(a.pos, a.goal) < 4.0);
        if n.count < most_people && chance(n, 3u).y < 0.04 * n.dt {
            birth(Agent(a.pos, a.way, a.home, a.home, a.pos, 0u));
        }
    } else if distance(a.pos, a.goal) < 4.0 {
        next.goal = a.home;
    }

    let ahead = normalize(next.goal - a.pos + 1e-3);
    let side = vec2f(-ahead.y, ahead.x);
    let glance = 2.0 + 12.0 * chance(n, 1u).y;
    let lean = appeal(a.pos + glance * (ahead + side)) - appeal(a.pos + glance * (ahead - side));
    next.way = mix(a.way, normalize(ahead + clamp(2.0 * lean, -3.0, 3.0) * side), min(1.5 * n.dt, 1.0));
    next.pos += 5.0 * n.dt * next.way;
    emit(next.pos, Trace(n.dt * f32(a.is_settled), 0.0, 0.0));
    return next;
}
