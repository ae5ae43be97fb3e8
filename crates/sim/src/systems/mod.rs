//! Systems: plain functions over queries of the runtime world, called in the order below.

mod drawing;
mod motion;
mod water;
mod weather;

pub use drawing::{appearance_afloat, camera_mount};
use hecs::World;
use talweg_core::{Instances, Tick};
use talweg_fields::Land;

/// Whatever moves by itself does so before its children follow, and water is poured once all are in place.
pub const EACH_TICK: &[fn(&mut World, &mut Tick)] = &[
    weather::blow_wind,
    weather::move_sun,
    motion::follow_floaters,
    motion::drift_rain_clouds,
    motion::follow_parents,
    water::pour_springs,
    water::empty_drains,
    water::rain_from_clouds,
];

pub const DRAWN: &[fn(&World, &Land) -> Vec<Instances>] = &[drawing::floaters, drawing::rain_clouds, drawing::models];
