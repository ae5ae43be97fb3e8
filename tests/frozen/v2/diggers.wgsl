struct Agent { pos: vec2f, heading: f32 }
struct Trace { height: f32 }

fn spawn(n: Now) -> Agent {
    return Agent(vec2f(0.0), f32(n.index));
}

fn behave(a: Agent, n: Now) -> Agent {
    emit(a.pos, Trace(-0.2 * n.dt - 0.001 * trace_at(a.pos).height));
    return Agent(a.pos + n.dt * (15.0 * vec2f(cos(a.heading), sin(a.heading)) + wind_at(a.pos)), a.heading + 0.02);
}
