//! Rain clouds.

use glam::Vec2;

use crate::component;

component! {
    /// A shower that travels with the wind. When it has left one side of the terrain, it comes in at the other.
    RainCloud as "rain_cloud" in Water, Placed {
        /// Its x and z when the clock is at 0. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// The rain fades out at this distance.
        radius_meters as "radius": f32 = 100.0, 0.001..=1_000_000, "m";
        /// Under its middle. A real cloudburst is 100, which takes hours to raise a river.
        mm_per_hour as "rain": f32 = 3000.0, 0..=1_000_000, "mm/h";
        /// How far it is drawn above the highest land.
        clearance_meters as "clearance": f32 = 60.0, -100_000..=100_000, "m";
    }
}
