//! Wind.

use glam::Vec2;

use crate::component;

component! {
    /// Carries rain clouds and the `clouds` layer, and pushes what floats. Several add up.
    Wind as "wind" in Weather {
        /// Its speed to the east and to the south.
        velocity_meters_per_sec as "velocity": Vec2 = Vec2::new(5.0, 0.0), -1e6..=1e6, "m/s";
        /// How much it rises, drops and veers.
        gusts as "gusts": f32 = 0.3, 0..=1;
    }
}
