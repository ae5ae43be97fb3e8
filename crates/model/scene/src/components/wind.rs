//! Wind.

use glam::Vec2;

use crate::component;

component! {
    /// Carries rain clouds and the `clouds` layer, and pushes what floats. Several add up.
    Wind as "wind" in Weather, OpenToSystems, Icon("wind") {
        /// Its speed to the east and to the south.
        velocity_meters_per_sec as "velocity": Vec2 = Vec2::new(5.0, 0.0), -1e6..=1e6, "m/s";
        /// How much it rises, drops and veers.
        gusts as "gusts": f32 = 0.3, 0..=1;
    }
}

impl Wind {
    /// The sum of `winds` or, if the sum is zero, a breeze from the west.
    pub fn prevailing(winds: impl Iterator<Item = Self>) -> Vec2 {
        let sum: Vec2 = winds.map(|wind| wind.velocity_meters_per_sec).sum();
        if sum.length() > 1e-6 { sum } else { Self::default().velocity_meters_per_sec }
    }
}
