//! One tick of the clock: what the components' systems ask of the water and the light.

use glam::{DVec2, Vec2, Vec3};

use crate::Scene;
use crate::components::{self, Clouds, Sun, Terrain, Wind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    /// Shared evenly over a disc. Below 0, water is taken.
    CubicMetersPerSec(f32),
    /// At the middle of a disc, fading to none at its rim.
    MillimetersPerHour(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    /// From the terrain's middle.
    pub centre_meters: Vec2,
    pub radius_meters: f32,
    pub rate: Rate,
}

/// A rain cloud, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shower {
    /// From the terrain's middle.
    pub centre_meters: Vec2,
    pub radius_meters: f32,
    pub clearance_meters: f32,
}

/// Cubic metres since the start. The water that was added is the sum of the next three.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    pub added: f64,
    pub drained: f64,
    pub evaporated: f64,
    pub held: f64,
    /// Each spring's rate times the time.
    pub asked_of_springs: f64,
    /// The part of that which is not in `added`: the springs are off the terrain, or too weak to count beside its water.
    pub undelivered: f64,
    /// Of sediment, over an open edge.
    pub carried_off: f64,
}

impl Budget {
    /// What to tell the user, once more than rounding is missing.
    pub fn shortfall(&self) -> Option<String> {
        (self.undelivered > 1e-3 * self.asked_of_springs).then(|| {
            format!(
                "{:.4} m³ of the springs' water was not delivered: a spring lies off the terrain, or is too weak to count on cells this large beside water this deep",
                self.undelivered
            )
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tick {
    // What systems are told.
    pub time_secs: f64,
    pub size_meters: Vec2,
    pub pan_meters: Vec2,
    /// How far the air has moved so far.
    pub wind_travel_meters: DVec2,

    // What they answer.
    pub wind_meters_per_sec: Vec2,
    pub toward_sun: Option<Vec3>,
    pub sources: Vec<Source>,
    pub showers: Vec<Shower>,
}

impl Tick {
    /// Runs every system, in the order in which components are registered.
    pub fn run(scene: &Scene, time_secs: f64, wind_travel_meters: DVec2) -> Self {
        let Terrain { size_meters, pan_meters, .. } = scene.single().unwrap_or_default();
        let mut tick = Self { time_secs, size_meters, pan_meters, wind_travel_meters, ..Self::default() };
        use components::{blow, move_sun, pour, rain, swallow};
        [blow, move_sun, pour, swallow, rain].iter().for_each(|system| system(scene, &mut tick));
        tick
    }

    /// `position_meters` is as a scene gives it, pan included.
    pub fn add_source(&mut self, position_meters: Vec2, radius_meters: f32, rate: Rate) {
        self.sources.push(Source { centre_meters: position_meters - self.pan_meters, radius_meters, rate });
    }
}

impl Scene {
    /// A copy to draw from, with the sun and clouds as the systems have them. The document itself never changes.
    pub fn at_time(&self, time_secs: f32) -> Self {
        let mut scene = self.clone();
        if let Some(toward) = Tick::run(self, time_secs.into(), DVec2::ZERO).toward_sun {
            for sun in scene.world.query_mut::<&mut Sun>() {
                sun.azimuth_degrees = toward.x.atan2(-toward.z).to_degrees();
                // Below this the sky is as dark as it gets.
                sun.elevation_degrees = toward.y.clamp(-1.0, 1.0).asin().to_degrees().max(-10.0);
            }
        }
        // Gusts are left out, since a layer's travel is its speed times the time.
        let wind: Vec2 = self.all::<Wind>().iter().map(|wind| wind.velocity_meters_per_sec).sum();
        scene.world.query_mut::<&mut Clouds>().into_iter().for_each(|clouds| clouds.wind_meters_per_sec += wind);
        scene
    }
}
