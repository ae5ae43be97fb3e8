//! The yearly weather.

use crate::component;

component! {
    /// Sets the fields `temperature`, `rain`, `rainfall` and `sunlight`. Without one, the land is taken to be 1,600 m high.
    Climate as "climate" in Weather, Single {
        /// North of the equator. It sets the sun's path, and the temperature at sea level: 27 °C at 0°, and 9 °C at 45°.
        latitude_degrees as "latitude": f32 = 45.0, -90..=90, "°";
        /// Added to that temperature.
        warmth_kelvin as "warmth": f32 = 0.0, -60..=60, "K";
        /// How much colder it is a kilometre up.
        lapse_kelvin_per_km as "lapse": f32 = 6.5, 0..=10_000, "K/km";
        /// In a year, on average over the map.
        rainfall_mm as "rainfall": f32 = 900.0, 0..=12_000, "mm";
        /// How much wetter the side that faces the `wind` is than the lee. At 0, rain is even.
        shadow as "shadow": f32 = 1.0, 0..=4;
    }
}
