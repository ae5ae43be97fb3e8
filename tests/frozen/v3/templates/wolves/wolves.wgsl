// A hungry wolf runs down the nearest deer. Many may reach one deer, and only one of them eats.

import super::meadow::{MEADOW_RADIUS, anywhere, chance, direction, steered};

struct Agent {
    pos: vec2f,
    way: vec2f,
    energy: f32,
    // Seconds until it hunts again.
    rest: f32,
}

struct Prey { seen: bool, key: u32, distance: f32, pos: vec2f }

/// @near(deer, 4)
var<private> prey: array<Prey, 1>;

/// Metres a second, in a chase.
/// @range(0, 12)
var<private> speed: f32 = 6.0;

/// The energy that a wolf uses in a second. A deer gives 0.2.
/// @range(0, 0.1)
var<private> hunger: f32 = 0.02;

fn spawn(n: Now) -> Agent {
    return Agent(anywhere(chance(n, 4u)), direction(chance(n, 5u).x), 0.3 + 0.7 * chance(n, 5u).y, 0.0);
}

fn behave(a: Agent, n: Now) -> Agent {
    let hunts = prey[0].seen && a.rest <= 0.0;
    let chase = select(vec2f(0.0), 3.0 * (prey[0].pos - a.pos), hunts);
    let way = steered(a.way, a.pos, chase + 4.0 * (chance(n, 6u) - 0.5), n.dt);
    var next = Agent(a.pos + select(2.5, speed, hunts) * n.dt * way, way, a.energy - hunger * n.dt, a.rest - n.dt);

    if claimed().happened {
        next.energy += 0.2;
        next.rest = 4.0;
    } else if hunts && prey[0].distance < 1.5 {
        claim(prey[0].key);
    }
    if next.energy < 0.0 {
        die();
        // Once the pack is small, a stranger from the forest takes the place of each that starves.
        if n.count < 20u {
            birth(Agent(MEADOW_RADIUS * direction(chance(n, 7u).y), way, 0.5, 0.0));
        }
    } else if next.energy > 1.0 {
        next.energy = 0.3 + 0.4 * chance(n, 7u).x;
        birth(Agent(a.pos, -way, 1.0 - next.energy, 4.0));
    }
    return next;
}
