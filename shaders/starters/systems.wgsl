// Give an entity this component in the inspector, under Add component, and press Play.

/// Goes round in a circle.
/// @component
struct Rover {
    /// Metres a second.
    /// @range(0, 100) @default(20)
    speed: f32,
    /// Radians a second.
    /// @range(-2, 2) @default(0.4)
    turning: f32,
}

// A system runs each tick, for every entity that has all of its components. What it takes by pointer is written back.
/// @system
fn rove(rover: Rover, place: ptr<function, Place>, n: Now) {
    (*place).heading += rover.turning * n.dt;
    (*place).pos += rover.speed * n.dt * vec2f(cos((*place).heading), sin((*place).heading));
}
