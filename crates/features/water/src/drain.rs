//! Drains.

use glam::Vec2;
use hecs::World;
use talweg_runtime::{Place, Rate, Tick, system};
use talweg_scene::component;

component! {
    /// Takes water off the land.
    Drain as "drain" in Water, OpenToSystems, Placed, RunsWater, Needs("simulation"), SizedFor(1000.0), Icon("droplets") {
        /// Its x and z. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// It draws evenly from within this distance.
        radius_meters as "radius": f32 = 8.0, 0..=1_000_000, "m";
        /// What it takes when it is wholly under water.
        cubic_meters_per_sec as "rate": f32 = 20.0, 0..=1_000_000, "m³/s";
    }
}

system!(Drain: empty_drains);

fn empty_drains(world: &mut World, tick: &mut Tick) {
    for (drain, place) in world.query_mut::<(&Drain, &Place)>() {
        tick.add_source(
            place.transform.xz_meters,
            drain.radius_meters,
            Rate::CubicMetersPerSec(-drain.cubic_meters_per_sec),
        );
    }
}
