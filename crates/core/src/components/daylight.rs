//! The time of day.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::{Scene, Tick, component};

component! {
    /// Moves the sun as it does at an equinox, in place of the sun's own azimuth and elevation.
    Daylight as "daylight" in Weather, Single {
        /// The time of day when the clock is at 0. The sun rises at 6.
        hour as "hour": f32 = 9.0, 0..=24, "h";
        /// How long a whole day takes. 0 holds the hour.
        day_secs as "day_length": f32 = 600.0, 0..=1_000_000, "s";
        /// North of the equator.
        latitude_degrees as "latitude": f32 = 45.0, -90..=90, "°";
    }
}

pub(crate) fn move_sun(scene: &Scene, tick: &mut Tick) {
    for Daylight { hour, day_secs, latitude_degrees } in scene.all() {
        let days = if day_secs > 0.0 { (tick.time_secs / f64::from(day_secs)).fract() as f32 } else { 0.0 };
        let (west, height) = (TAU * (hour / 24.0 + days - 0.5)).sin_cos();
        let (south, up) = latitude_degrees.to_radians().sin_cos();
        tick.toward_sun = Some(Vec3::new(-west, height * up, height * south));
    }
}
