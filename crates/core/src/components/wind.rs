//! Wind.

use std::f64::consts::TAU;

use glam::Vec2;

use crate::{Scene, Tick, component};

component! {
    /// Carries rain clouds and the `clouds` layer, and pushes what floats. Several add up.
    Wind as "wind" in Weather {
        /// Its speed to the east and to the south.
        velocity_meters_per_sec as "velocity": Vec2 = Vec2::new(5.0, 0.0), -1e6..=1e6, "m/s";
        /// How much it rises, drops and veers.
        gusts as "gusts": f32 = 0.3, 0..=1;
    }
}

pub(crate) fn blow(scene: &Scene, tick: &mut Tick) {
    // Periods with no common multiple, so that the pattern does not show.
    let swing = |period_secs: f64| (TAU * tick.time_secs / period_secs).sin() as f32;
    let gust = Vec2::new(0.6 * swing(7.3) + 0.4 * swing(19.1), 0.5 * swing(31.7));
    for wind in scene.all::<Wind>() {
        tick.wind_meters_per_sec += wind.velocity_meters_per_sec.rotate(Vec2::X + wind.gusts * gust);
    }
}
