// What a shader of systems has without importing it, besides the built-in components that follow.

import super::process::{WaterSample, dispatch, water_over};
import super::state;

// The words of each variable that has `@entity`.
@group(0) @binding(5) var<storage, read> looked_up: array<u32>;
// How many are spawned, and then for each its spawner, its number among that spawner's, its original and its place.
@group(0) @binding(6) var<storage, read_write> spawns: array<atomic<u32>>;

var<private> own_id: u32;
var<private> spawn_count: u32;
var<private> despawns: bool;

/// Where an entity is. Any entity with a `position` has one.
struct Place {
    /// x and z in metres, plus pan.
    pos: vec2f,
    /// Radians, clockwise from east.
    heading: f32,
}

/// Which entity a system is asked about, and when.
struct Now {
    /// A number that no other entity has.
    index: u32,
    /// How many entities the system runs for.
    count: u32,
    /// The tick, from 0.
    step: u32,
    seed: u32,
    /// Seconds on the clock when the tick began.
    time: f32,
    /// Seconds a tick.
    dt: f32,
}

/// An entity of the scene, as `@entity` finds it.
struct Entity {
    /// Whether it is enabled, and has not despawned.
    exists: bool,
    // Which variable it is, from 1.
    number: u32,
}

/// Adds a copy of an entity, as the scene has it, once this system has run. The original is usually disabled.
fn spawn(original: Entity, place: Place) {
    // The index must not overflow, however many are asked for.
    let at = 1u + min(atomicAdd(&spawns[0], 1u), 1u << 27u) * 6u;
    atomicStore(&spawns[at], own_id);
    atomicStore(&spawns[at + 1u], spawn_count);
    atomicStore(&spawns[at + 2u], original.number);
    atomicStore(&spawns[at + 3u], bitcast<u32>(place.pos.x));
    atomicStore(&spawns[at + 4u], bitcast<u32>(place.pos.y));
    atomicStore(&spawns[at + 5u], bitcast<u32>(place.heading));
    spawn_count++;
}

/// Removes this entity from the running world, once this system has run.
fn despawn() {
    despawns = true;
}

/// The finished land.
fn height_at(pos: vec2f) -> f32 {
    return below_at(pos);
}

/// The sea and lakes or, in a scene with running water, the sea and that water as of the last tick.
fn water_at(pos: vec2f) -> WaterSample {
    return water_over(pos, height_at(pos));
}

fn now() -> Now {
    return Now(own_id, dispatch.agent_count, dispatch.step, state::settings.seed, dispatch.time_secs, dispatch.step_secs);
}
