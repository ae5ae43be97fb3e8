//! The wind and the sun.

use glam::{Vec2, Vec3};
use hecs::World;
use talweg_exact::ExactMath;
use talweg_scene::components::{Daylight, Sun, Wind};

use crate::{Tick, system};

/// The sun's lowest elevation. By then the sky is as dark as it gets.
const LOWEST_SUN_DEGREES: f32 = -10.0;

system!(Weather: blow_wind);

fn blow_wind(world: &mut World, tick: &mut Tick) {
    // Periods with no common multiple, so that the pattern does not show.
    let swing = |period_secs: f64| (std::f64::consts::TAU * tick.time_secs / period_secs).exact_sin() as f32;
    let gust = Vec2::new(0.6 * swing(7.3) + 0.4 * swing(19.1), 0.5 * swing(31.7));
    for wind in world.query_mut::<&Wind>() {
        tick.wind_meters_per_sec += wind.velocity_meters_per_sec.rotate(Vec2::X + wind.gusts * gust);
    }
}

system!(Weather: move_sun);

fn move_sun(world: &mut World, tick: &mut Tick) {
    let Some(&Daylight { hour, day_secs, latitude_degrees }) = world.query_mut::<&Daylight>().into_iter().next() else {
        return;
    };
    let days = if day_secs > 0.0 { (tick.time_secs / f64::from(day_secs)).fract() as f32 } else { 0.0 };
    let (west, height) = (std::f32::consts::TAU * (hour / 24.0 + days - 0.5)).exact_sin_cos();
    let (south, up) = latitude_degrees.to_radians().exact_sin_cos();
    let toward = Vec3::new(-west, height * up, height * south);
    for sun in world.query_mut::<&mut Sun>() {
        sun.azimuth_degrees = toward.x.exact_atan2(-toward.z).to_degrees();
        sun.elevation_degrees = toward.y.clamp(-1.0, 1.0).exact_asin().to_degrees().max(LOWEST_SUN_DEGREES);
    }
}
