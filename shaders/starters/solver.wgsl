// A solver: a rule that every sample follows, step after step. This one lets soil creep downhill.
// Tick `live` and press Play to watch it. A save then changes the rule and keeps the state.

// Up to 16 numbers for each sample. Each is a field that Show lists, and that other shaders read with
// `@map(solver.moved)`. One named `height` is the land from here on.
struct State {
    height: f32,
    moved: f32,
}

/// How much of a difference in height evens out at each step. Past 0.25 it blows up.
/// @range(0, 0.25)
var<private> creep: f32 = 0.1;

fn start(c: Cell) -> State {
    // `c` also has `pos`, `index`, `spacing`, `time`, `dt` and more.
    return State(c.below, 0.0);
}

// Every function named `update` or `update_something` is a pass. A step runs them in this file's order.
fn update(c: Cell) -> State {
    let own = state_at(0, 0);
    let around = state_at(1, 0).height + state_at(-1, 0).height + state_at(0, 1).height + state_at(0, -1).height;
    let change = creep * (around - 4.0 * own.height);
    return State(own.height + change, own.moved + abs(change));
}
