struct Agent { pos: vec2f }

fn spawn(n: Now) -> Agent {
    return Agent(vec2f(0.0));
}

fn behave(a: Agent, n: Now) -> Agent {
    return a;
}
