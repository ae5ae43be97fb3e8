//! The time of day.

use crate::component;

component! {
    /// Moves the sun as it does at an equinox, in place of the sun's own azimuth and elevation.
    Daylight as "daylight" in Weather, Single, Icon("sun") {
        /// The time of day when the clock is at 0. The sun rises at 6.
        hour as "hour": f32 = 9.0, 0..=24, "h";
        /// How long a whole day takes. 0 holds the hour.
        day_secs as "day_length": f32 = 600.0, 0..=1_000_000, "s";
        /// North of the equator.
        latitude_degrees as "latitude": f32 = 45.0, -90..=90, "°";
    }
}
