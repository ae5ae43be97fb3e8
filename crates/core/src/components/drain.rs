//! Drains.

use glam::Vec2;

use crate::component;

component! {
    /// Takes water off the land.
    Drain as "drain" in Water, Placed {
        /// Its x and z. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// It draws evenly from within this distance.
        radius_meters as "radius": f32 = 8.0, 0..=1_000_000, "m";
        /// What it takes when it is wholly under water.
        cubic_meters_per_sec as "rate": f32 = 20.0, 0..=1_000_000, "m³/s";
    }
}
