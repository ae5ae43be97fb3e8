//! The night sky.

use talweg_scene::component;

component! {
    /// Stars and a moon, once the sun has set. The moon then casts the shadows. It needs the sky that follows the sun.
    Night as "night" in Weather, Single, Icon("moon") {
        /// The moon's compass bearing.
        moon_azimuth_degrees as "moon_azimuth": f32 = 140.0, -360..=360, "°";
        /// Its angle above the horizon.
        moon_elevation_degrees as "moon_elevation": f32 = 30.0, 0..=90, "°";
        /// The share of it that is lit: 1 is full, and 0 is no moon.
        moon_phase as "moon_phase": f32 = 0.8, 0..=1;
        /// Brightness of the stars.
        stars as "stars": f32 = 1.0, 0..=10;
    }
}

impl Night {
    /// How dark the night is: 0 as the sun's last light leaves the land, and 1 at full night.
    pub fn darkness(sun_elevation_degrees: f32) -> f32 {
        let t = ((-1.0 - sun_elevation_degrees) / 8.0).clamp(0.0, 1.0);
        t * (2.0 - t)
    }
}
