//! One tick of the clock: what the systems ask of the water.

use glam::{DVec2, Vec2};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    /// A flow that is spread evenly over a disc. A negative flow takes water away.
    CubicMetersPerSec(f32),
    /// The rainfall at the middle of a disc. It fades to none at the rim.
    MillimetersPerHour(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    /// The centre of the disc, measured from the terrain's middle.
    pub centre_meters: Vec2,
    pub radius_meters: f32,
    pub rate: Rate,
}

impl std::hash::Hash for Source {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let Self { centre_meters, radius_meters, rate } = *self;
        let (Rate::CubicMetersPerSec(amount) | Rate::MillimetersPerHour(amount)) = rate;
        (std::mem::discriminant(&rate), talweg_core::Bits([centre_meters.x, centre_meters.y, radius_meters, amount]))
            .hash(state);
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tick {
    // Inputs to the systems.
    pub time_secs: f64,
    pub size_meters: Vec2,
    pub pan_meters: Vec2,
    /// How far the air has moved so far.
    pub wind_travel_meters: DVec2,

    // Outputs of the systems.
    pub wind_meters_per_sec: Vec2,
    pub sources: Vec<Source>,
}

impl Tick {
    /// Adds a source of water. `position_meters` is as a scene gives it, pan included.
    pub fn add_source(&mut self, position_meters: Vec2, radius_meters: f32, rate: Rate) {
        self.sources.push(Source { centre_meters: position_meters - self.pan_meters, radius_meters, rate });
    }
}
