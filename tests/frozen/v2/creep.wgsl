struct State { height: f32, age: u32 }

fn start(c: Cell) -> State {
    return State(c.below, 0u);
}

fn update(c: Cell) -> State {
    let own = state_at(0, 0);
    let around = state_at(2, 0).height + state_at(-2, 0).height + state_at(0, 1).height + state_at(0, -1).height;
    return State(own.height + 0.1 * c.dt * (around - 4.0 * own.height) - water_at(c.pos).depth * 0.01, own.age + 1u);
}
