import talweg::hash::{hash2, unit_float};

// `ember` only fades after a death, for the picture's sake.
struct State { alive: u32, ember: f32 }

fn start(c: Cell) -> State {
    return State(u32(unit_float(hash2(c.index, c.seed)) < 0.35), 0.0);
}

fn alive_in_row(dy: i32) -> u32 {
    return state_at(-1, dy).alive + state_at(0, dy).alive + state_at(1, dy).alive;
}

fn update(c: Cell) -> State {
    let own = state_at(0, 0);
    let neighbours = alive_in_row(-1) + alive_in_row(0) + alive_in_row(1) - own.alive;
    let alive = u32(neighbours == 3u || (neighbours == 2u && own.alive == 1u));
    return State(alive, max(f32(alive), 0.8 * own.ember));
}
