//! A clear sky, from sunlight scattered once by air and dust, plus an even glow for the light scattered again.

use glam::Vec3;
use talweg_exact::ExactMath;
use talweg_scene::components::direction_from;

/// Optical depths straight up through the whole atmosphere, for red, green and blue.
const AIR: Vec3 = Vec3::new(0.046, 0.108, 0.265);
const DUST: f32 = 0.024;
const OZONE: Vec3 = Vec3::new(0.012, 0.028, 0.0015);
/// How strongly dust scatters forward.
const DUST_ASYMMETRY: f32 = 0.76;
const STEPS: usize = 6;
/// Brings the sky's light to about a quarter of a default sun's.
const BRIGHTNESS: f32 = 1.35;

/// How many atmospheres a ray crosses on its way out, given the sine of its elevation: about 35 at the horizon.
fn air_mass(sine: f32) -> f32 {
    1.0 / (0.5 * sine + (0.25 * sine * sine + 0.0008).sqrt())
}

fn transmittance(atmospheres: f32) -> Vec3 {
    (-(AIR + DUST + OZONE) * atmospheres).map(f32::exact_exp)
}

/// The sun's colour at the ground, relative to its colour overhead.
pub fn sun_tint(elevation_degrees: f32) -> Vec3 {
    let sine = elevation_degrees.to_radians().exact_sin();
    transmittance(air_mass(sine.max(0.0)) - 1.0) * (sine * 60.0 + 1.0).clamp(0.0, 1.0)
}

/// The glow of the air at night, without the moon itself or the stars.
pub fn night_sky(direction: Vec3, moon_phase: f32) -> Vec3 {
    let overhead = Vec3::new(0.003, 0.006, 0.016);
    let horizon = Vec3::new(0.014, 0.022, 0.04);
    overhead.lerp(horizon, (-6.0 * direction.y.abs()).exact_exp()) * (0.45 + 0.55 * moon_phase)
}

/// The light from `direction`, with the sun in the north.
pub fn procedural_sky(direction: Vec3, sun_elevation_degrees: f32) -> Vec3 {
    let sun = direction_from(0.0, sun_elevation_degrees);
    let toward_sun = direction.dot(sun);
    let g = DUST_ASYMMETRY;
    let air_phase = 0.75 * (1.0 + toward_sun * toward_sun);
    let dust_phase = (1.0 - g * g) / (1.0 + g * g - 2.0 * g * toward_sun).exact_powf(1.5);

    // The low sky is taken from a little higher up, as the eye seldom stands at sea level.
    let view_mass = air_mass(direction.y.max(0.0) + 0.02);
    let extinction = AIR + DUST + OZONE;
    let mut light = Vec3::ZERO;
    for step in 0..STEPS {
        // Each step holds an equal share of the air's mass, so the air above it is what is left.
        let below = step as f32 / STEPS as f32;
        let above = 1.0 - (step as f32 + 0.5) / STEPS as f32;
        let sunlight = transmittance(air_mass(sun.y + 0.03 * (1.0 - above)) * above);
        let glow = transmittance(air_mass(sun.y + 0.1) * 0.35) * Vec3::new(0.42, 0.62, 0.95) * (0.5 + sun.y).max(0.0);
        let scattered = sunlight * (AIR * air_phase + DUST * dust_phase) + glow * (AIR + DUST);
        light +=
            transmittance(view_mass * below) * scattered / extinction * (1.0 - transmittance(view_mass / STEPS as f32));
    }
    // Light that has been scattered many times pales the horizon.
    let pallor = 0.5 * (-7.0 * direction.y.max(0.0)).exact_exp();
    light = light.lerp(
        Vec3::new(0.95, 1.05, 1.2)
            * sun_tint(sun_elevation_degrees + 8.0).map(|tint| tint.exact_powf(0.4))
            * light.max_element()
            * 1.25,
        pallor,
    );
    // Below the horizon there is no land to show, so the haze deepens to slate.
    let depth = (-direction.y * 2.6).clamp(0.0, 1.0);
    let slate = Vec3::splat(light.element_sum() / 3.0) * Vec3::new(0.085, 0.12, 0.175);
    light.lerp(slate, 1.0 - (1.0 - depth).exact_powi(3)) * BRIGHTNESS * 0.25
}
