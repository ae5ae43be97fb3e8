// Lava is a Bingham fluid: it flows only where it is thicker than its strength can hold on that slope. As it cools it
// grows stronger, so it builds its own banks. Change a number and save: the flow carries on under the new rule.

struct State {
    // Of the surface, whether molten or not.
    height: f32,
    // Metres of each.
    molten: f32,
    rock: f32,
    // 1 at the vent, and 0 when cold.
    heat: f32,
    // What lights the slopes nearby.
    light: f32,
}

/// Metres a second that well up at the vent.
/// @range(0, 40)
var<private> supply: f32 = 8.0;

/// The vent's x and z.
/// @range(-1000, 1000)
var<private> vent: vec2f = vec2f(0.0, 25.0);

/// The share of its heat that a metre of lava loses in a second.
/// @range(0, 2)
var<private> cooling: f32 = 0.22;

/// The metres that cold lava can hold on a slope of 1.
/// @range(0, 10)
var<private> strength: f32 = 3.0;

// The metres that go from one sample to another in a step. Both work out the same number, so none is lost.
fn outflow(source: State, sink: State, distance: f32, dt: f32) -> f32 {
    let drop = max(source.height - sink.height, 1e-4);
    let held = strength * (1.05 - source.heat) * distance / drop;
    let wanted = 30.0 * dt * source.heat * max(source.molten - held, 0.0) * drop / (distance * distance);
    return min(wanted, min(source.molten, drop) / 8.0);
}

// What is gained from a neighbour: lava, its heat, and light.
fn exchange(c: Cell, dx: i32, dy: i32) -> vec3f {
    let own = state_at(0, 0);
    let other = state_at(dx, dy);
    let distance = length(vec2f(f32(dx), f32(dy)) * c.spacing);
    let gained = outflow(other, own, distance, c.dt);
    let lost = outflow(own, other, distance, c.dt);
    return vec3f(gained - lost, gained * other.heat - lost * own.heat, other.light / 8.0);
}

fn start(c: Cell) -> State {
    return State(c.below, 0.0, 0.0, 0.0, 0.0);
}

fn update(c: Cell) -> State {
    let own = state_at(0, 0);
    let sides = exchange(c, 1, 0) + exchange(c, -1, 0) + exchange(c, 0, 1) + exchange(c, 0, -1);
    let gain = sides + exchange(c, 1, 1) + exchange(c, -1, 1) + exchange(c, 1, -1) + exchange(c, -1, -1);
    let erupted = supply * c.dt * f32(distance(c.pos, vent) < 25.0);
    let lava = max(own.molten + gain.x + erupted, 0.0);

    let quenching = select(1.0, 10.0, own.height < 0.0);
    let mixed = saturate((own.molten * own.heat + gain.y + erupted) / max(lava, 1e-4));
    let heat = mixed * exp(-quenching * cooling * c.dt / (lava + 0.3));
    let frozen = lava * min(c.dt, 1.0) * saturate(1.0 - heat / 0.35);
    let light = mix(gain.z, heat * heat * saturate(lava), 0.02);
    return State(c.below + own.rock + lava, lava - frozen, own.rock + frozen, heat, light);
}
