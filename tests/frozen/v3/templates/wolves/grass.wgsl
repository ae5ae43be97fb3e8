// Grass grows back, and loses what the deer have eaten since the last step.

import talweg::texture::{sample_map};

struct State {
    cover: f32,
    lost: f32,
}

/// @map(deer.eaten)
var eaten: texture_2d<f32>;

/// The share of bare ground that grows over in a second.
/// @range(0, 0.1)
var<private> growth: f32 = 0.009;

fn start(c: Cell) -> State {
    return State(0.8, 0.0);
}

fn update(c: Cell) -> State {
    let s = state_at(0, 0);
    let lost = sample_map(eaten, c.uv) / (c.cell * c.cell);
    return State(max(s.cover + growth * c.dt * (1.0 - s.cover) - (lost - s.lost), 0.0), lost);
}
