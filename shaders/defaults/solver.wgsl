struct State { height: f32 }

fn start(c: Cell) -> State {
    return State(c.below);
}

fn update(c: Cell) -> State {
    return state_at(0, 0);
}
