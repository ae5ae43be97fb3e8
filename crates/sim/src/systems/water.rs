//! What adds water to the land, and what takes it.

use hecs::World;
use talweg_core::components::{Drain, RainCloud, Spring};
use talweg_core::{Rate, Tick};

use crate::components::Place;

pub fn pour_springs(world: &mut World, tick: &mut Tick) {
    for (spring, place) in world.query_mut::<(&Spring, &Place)>() {
        tick.add_source(
            place.transform.xz_meters,
            spring.radius_meters,
            Rate::CubicMetersPerSec(spring.cubic_meters_per_sec),
        );
    }
}

pub fn empty_drains(world: &mut World, tick: &mut Tick) {
    for (drain, place) in world.query_mut::<(&Drain, &Place)>() {
        tick.add_source(
            place.transform.xz_meters,
            drain.radius_meters,
            Rate::CubicMetersPerSec(-drain.cubic_meters_per_sec),
        );
    }
}

pub fn rain_from_clouds(world: &mut World, tick: &mut Tick) {
    for (cloud, place) in world.query_mut::<(&RainCloud, &Place)>() {
        tick.add_source(place.transform.xz_meters, cloud.radius_meters, Rate::MillimetersPerHour(cloud.mm_per_hour));
    }
}
