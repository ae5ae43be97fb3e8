// Save this file while the scene plays: the new rules take over, and the water and the gate stay as they are.

/// Rides on the water.
/// @component
struct Floating {
    /// Metres below the surface.
    /// @range(0, 3) @default(0.5)
    draught: f32,
}

/// Turns on in deep water, and off again in shallow.
/// @component
struct Switch {
    /// @range(0, 8) @default(4)
    on_at: f32,
    /// @range(0, 8) @default(2)
    off_at: f32,
    is_on: bool,
}

/// Follows the switch called `float`.
/// @component
struct Gate {
    /// Seconds from shut to open.
    /// @range(0.5, 30) @default(4)
    travel: f32,
    /// @range(0, 1)
    opening: f32,
}

/// One end of the culvert under the dam.
/// @component
struct Pipe {
    /// Cubic metres a second, with the gate open.
    /// @range(0, 400) @default(170)
    full_rate: f32,
}

/// Sails to and fro, while it is afloat.
/// @component
struct Ferry {
    here: vec2f,
    there: vec2f,
    /// @range(0, 10) @default(3)
    speed: f32,
    is_returning: bool,
}

/// @entity(float)
var<private> float_switch: Switch;

/// @entity(gate)
var<private> sluice: Gate;

/// @system
fn ride_water(floating: Floating, place: Place, model: ptr<function, Model>) {
    (*model).lift = max(water_at(place.pos).depth - floating.draught, 0.0);
}

/// @system
fn flip_switches(level: ptr<function, Switch>, place: Place) {
    (*level).is_on = water_at(place.pos).depth > select((*level).on_at, (*level).off_at, (*level).is_on);
}

/// @system
fn move_gates(gate: ptr<function, Gate>, model: ptr<function, Model>, n: Now) {
    (*gate).opening = saturate((*gate).opening + select(-n.dt, n.dt, float_switch.is_on) / (*gate).travel);
    (*model).lift = 4.0 * (*gate).opening;
}

/// @system
fn take_in(pipe: Pipe, drain: ptr<function, Drain>) {
    (*drain).rate = pipe.full_rate * sluice.opening;
}

/// @system
fn let_out(pipe: Pipe, spring: ptr<function, Spring>) {
    (*spring).rate = pipe.full_rate * sluice.opening;
}

/// @system
fn sail(ferry: ptr<function, Ferry>, floating: Floating, place: ptr<function, Place>, n: Now) {
    let to_go = select((*ferry).there, (*ferry).here, (*ferry).is_returning) - (*place).pos;
    let way = vec2f(cos((*place).heading), sin((*place).heading));
    if length(to_go) < 5.0 {
        (*ferry).is_returning = !(*ferry).is_returning;
    } else if water_at((*place).pos).depth > floating.draught {
        (*place).heading += n.dt * clamp(atan2(way.x * to_go.y - way.y * to_go.x, dot(way, to_go)), -0.7, 0.7);
        (*place).pos += n.dt * (*ferry).speed * way;
    }
}
