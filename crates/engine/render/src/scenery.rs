//! The sun, sky, sea and air of a picture.

use glam::Vec2;
use hecs::World;
use talweg_core::Bits;
use talweg_scene::components::{Sea, Sky, Sun, Terrain, Wind};
use talweg_scene::schema::Described;

use crate::horizon::Horizon;
use crate::sky::{Clouds, Fog, Night};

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

    /// The night, if it has begun, and how dark it is.
    pub fn night_now(&self) -> Option<(&Night, f32)> {
        let darkness = Night::darkness(self.sun.as_ref()?.elevation_degrees);
        self.night.as_ref().filter(|_| darkness > 0.0).map(|night| (night, darkness))
    }
}

fn single<T: Described>(world: &World) -> Option<T> {
    world.query::<&T>().iter().next().cloned()
}
