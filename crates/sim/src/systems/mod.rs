//! Systems: plain functions over queries of the runtime world, called in the order below.
//!
//! A system may run more than once for the same moment, so it works from the `Tick` and accumulates nothing.

mod drawing;
mod floaters_and_parents;
mod routes;
mod water;
mod weather;

pub use drawing::{appearance_afloat, camera_mount};
use hecs::World;
pub use routes::route_of;
use talweg_core::{Instances, Tick};
use talweg_fields::Land;

/// The systems of one tick, in order. Whatever moves by itself does so before its children follow, and water is poured
/// once everything is in place.
pub const EACH_TICK: &[fn(&mut World, &mut Tick)] = &[
    weather::blow_wind,
    weather::move_sun,
    floaters_and_parents::follow_floaters,
    weather::drift_rain_clouds,
    routes::follow_routes,
    floaters_and_parents::follow_parents,
    water::pour_springs,
    water::empty_drains,
    water::rain_from_clouds,
];

pub const DRAWN: &[fn(&World, &Land) -> Vec<Instances>] = &[drawing::floaters, drawing::rain_clouds, drawing::models];
