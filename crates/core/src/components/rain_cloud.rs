//! Rain clouds.

use glam::Vec2;

use crate::{Rate, Scene, Shower, Tick, component};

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

pub(crate) fn rain(scene: &Scene, tick: &mut Tick) {
    for RainCloud { position_meters, radius_meters, mm_per_hour, clearance_meters } in scene.all() {
        let lap = (tick.size_meters + 2.0 * radius_meters).as_dvec2();
        let carried = (position_meters - tick.pan_meters).as_dvec2() + tick.wind_travel_meters;
        let centre_meters = ((carried + lap / 2.0).rem_euclid(lap) - lap / 2.0).as_vec2();
        tick.add_source(centre_meters + tick.pan_meters, radius_meters, Rate::MillimetersPerHour(mm_per_hour));
        tick.showers.push(Shower { centre_meters, radius_meters, clearance_meters });
    }
}
