//! Fog in the valleys, which `shaders/render/fog.wgsl` draws.

use talweg_scene::{Srgb, component};

component! {
    /// Fog that lies in the valleys.
    Fog as "fog" in Weather, OpenToSystems, Single, Icon("cloud-fog") {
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
