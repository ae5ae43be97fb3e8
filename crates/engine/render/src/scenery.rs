//! The sun, sky, sea and air of a picture.

use glam::{Vec2, Vec3};
use hecs::World;
use talweg_core::Bits;
use talweg_scene::components::{Sea, Sky, Sun, Terrain, Wind, direction_from};
use talweg_scene::schema::Described;

use crate::horizon::Horizon;
use crate::sky::{Clouds, Environment, Fog, Night};

/// The light of a full moon, as a dark-adapted eye sees it.
const MOONLIGHT: Vec3 = Vec3::new(0.2, 0.28, 0.44);

/// The settings that every picture reads, as they are at one moment.
#[derive(Clone, Debug, Hash)]
pub struct Scenery {
    pub terrain: Terrain,
    pub sun: Option<Sun>,
    pub sky: Option<Sky>,
    pub sea: Option<Sea>,
    pub clouds: Option<Clouds>,
    pub fog: Option<Fog>,
    pub night: Option<Night>,
    pub horizon: Option<Horizon>,
    /// The wind's speed toward the east and toward the south.
    pub wind_meters_per_sec: Bits<Vec2>,
}

impl Scenery {
    /// Reads the runtime world, once its systems have run.
    pub fn of(world: &World) -> Self {
        // Gusts are left out, since a layer's travel is its speed times the time.
        let wind: Vec2 = world.query::<&Wind>().iter().map(|wind| wind.velocity_meters_per_sec).sum();
        let with_wind = |clouds: Clouds| Clouds { wind_meters_per_sec: clouds.wind_meters_per_sec + wind, ..clouds };
        Self {
            terrain: single(world).unwrap_or_default(),
            sun: single(world),
            sky: single(world),
            sea: single(world),
            clouds: single(world).map(with_wind),
            fog: single(world),
            night: single(world),
            horizon: single(world),
            wind_meters_per_sec: Bits(wind),
        }
    }

    /// The direction of the sun, or at night of the moon, and its light.
    pub fn sunlight(&self, environment: &Environment) -> (Vec3, Vec3) {
        if let Some((night, darkness)) = self.night_now().filter(|_| environment.is_procedural) {
            let toward_moon = direction_from(night.moon_azimuth_degrees, night.moon_elevation_degrees);
            return (toward_moon, MOONLIGHT * night.moon_phase * darkness);
        }
        let sun = self.sun.clone().unwrap_or(Sun { intensity: 0.0, ..Sun::default() });
        (sun.direction(), sun.colour.linear() * sun.intensity * environment.sun_tint)
    }

    /// How far the sky's panorama is turned, clockwise.
    pub fn sky_turn_degrees(&self, environment: &Environment) -> f32 {
        if environment.is_procedural {
            return self.sun.clone().unwrap_or_default().azimuth_degrees;
        }
        self.sky.as_ref().map_or(0.0, |sky| sky.rotation_degrees)
    }

    /// The night, if it has begun, and how dark it is.
    pub fn night_now(&self) -> Option<(&Night, f32)> {
        let darkness = Night::darkness(self.sun.as_ref()?.elevation_degrees);
        self.night.as_ref().filter(|_| darkness > 0.0).map(|night| (night, darkness))
    }
}

fn single<T: Described>(world: &World) -> Option<T> {
    world.query::<&T>().iter().next().cloned()
}
