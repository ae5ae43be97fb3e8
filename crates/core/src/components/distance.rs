//! What lies far off or hangs in the air.

use crate::{Srgb, component};

component! {
    /// Carries the land on to the horizon, in pictures only. What lies past the edge is made of reflections of the terrain.
    Horizon as "horizon" in Dressing, Single {
        /// How high the far land stands, as a share of the terrain's own relief. At 0 it sinks to a plain, or under the sea.
        relief as "relief": f32 = 1.0, 0..=2;
    }
}

component! {
    /// Fog that lies in the valleys.
    Fog as "fog" in Weather, Single {
        /// From the lowest land, or the sea, to its top. 0 means a fifth of the way to the highest land.
        depth_meters as "depth": f32 = 0.0, 0..=100_000, "m";
        /// The distance at which it hides half of what is behind it. 0 means its depth.
        visibility_meters as "visibility": f32 = 0.0, 0..=1_000_000, "m";
        /// How much its top billows and breaks up.
        billows as "billows": f32 = 0.5, 0..=1;
        /// Multiplies the light that falls on it.
        colour as "colour": Srgb = Srgb::WHITE;
    }
}

component! {
    /// Stars and a moon, once the sun has set. The moon then casts the shadows. It needs the sky that follows the sun.
    Night as "night" in Weather, Single {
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
