//! What users' systems need of a scene.

use glam::Vec2;

use crate::{Role, component};

component! {
    /// Runs its shader's systems on each tick of the clock, and declares that shader's components.
    Systems as "systems" in Process, SeedsRuns, Shader(Role::SYSTEMS), Icon("cpu") {
        /// The length of a tick. With running water, the water's own is used.
        tick_secs as "dt": f32 = 0.1, 0.0001..=1e9, "s";
        /// Chooses the library's noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

component! {
    /// A place and no more. An entity that has only your own components is one.
    Marker as "marker" in Process, Placed, Icon("map-pin") {
        /// Its x and z. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
    }
}
