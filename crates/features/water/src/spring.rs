//! Springs.

use glam::Vec2;
use hecs::World;
use talweg_runtime::{Place, Rate, Tick, system};
use talweg_scene::component;

component! {
    /// Pours water onto the land.
    Spring as "spring" in Water, OpenToSystems, Placed, RunsWater, Needs("simulation"), SizedFor(1000.0), Icon("droplets") {
        /// Its x and z. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// The water comes up evenly within this distance.
        radius_meters as "radius": f32 = 8.0, 0..=1_000_000, "m";
        /// How much it gives.
        cubic_meters_per_sec as "rate": f32 = 20.0, 0..=1_000_000, "m³/s";
    }
}

system!(Pour: pour_springs);

fn pour_springs(world: &mut World, tick: &mut Tick) {
    for (spring, place) in world.query_mut::<(&Spring, &Place)>() {
        tick.add_source(
            place.transform.xz_meters,
            spring.radius_meters,
            Rate::CubicMetersPerSec(spring.cubic_meters_per_sec),
        );
    }
}
