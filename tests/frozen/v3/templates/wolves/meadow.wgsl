// What deer and wolves share.

import talweg::hash::{hash2, unit_vec2};

/// The animals keep within this many metres of the middle.
const MEADOW_RADIUS = 165.0;

// Two numbers from 0 to 1, for this agent in this step.
fn chance(n: Now, salt: u32) -> vec2f {
    return unit_vec2(hash2(vec2i(vec2u(n.index, n.step)), 8u * n.seed + salt));
}

fn direction(turns: f32) -> vec2f {
    return vec2f(cos(6.2832 * turns), sin(6.2832 * turns));
}

fn anywhere(chance: vec2f) -> vec2f {
    return MEADOW_RADIUS * sqrt(chance.x) * direction(chance.y);
}

// Turns `way` toward `wish`, and away from the forest.
fn steered(way: vec2f, pos: vec2f, wish: vec2f, dt: f32) -> vec2f {
    let inward = -pos * max(length(pos) - MEADOW_RADIUS, 0.0) / MEADOW_RADIUS;
    return normalize(way + dt * (wish + inward) + 1e-6);
}
