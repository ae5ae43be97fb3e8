//! A road's line, as its survey has laid it out.

use glam::{Vec3, Vec3Swizzles};
use talweg_graph::Checkpoint;
use talweg_scene::Outline;

/// What a road runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footing {
    Ground,
    Bridge,
    Tunnel,
}

impl Footing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ground => "ground",
            Self::Bridge => "bridge",
            Self::Tunnel => "tunnel",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Station {
    /// The middle of the road's surface, with x and z as shaders see them.
    pub position: Vec3,
    pub footing: Footing,
    /// The height of the land that the road was laid over.
    pub ground_meters: f32,
}

impl Station {
    pub fn distance_meters(&self, other: &Self) -> f32 {
        self.position.xz().distance(other.position.xz())
    }

    pub fn grade_to(&self, other: &Self) -> f32 {
        (other.position.y - self.position.y) / self.distance_meters(other).max(1e-9)
    }
}

pub struct Route {
    pub stations: Vec<Station>,
    pub width_meters: f32,
    /// How far from the road's edge its cuttings and embankments may go.
    pub(super) limit_meters: f32,
    /// Why there are no stations, if no way was found.
    pub(super) failure: Option<String>,
    outline: Outline,
}

impl Route {
    /// The radius of a road's outline as a local edit, in widths.
    pub(super) const OUTLINE_WIDTHS: f32 = 0.5;

    pub(super) fn new(width_meters: f32, limit_meters: f32) -> Self {
        Self { stations: Vec::new(), width_meters, limit_meters, failure: None, outline: Outline::default() }
    }

    pub(super) fn failed(self, cause: String) -> Self {
        Self { failure: Some(cause), ..self }
    }

    pub(super) fn set_stations(&mut self, stations: Vec<Station>) {
        let line = stations.iter().map(|station| station.position.xz()).collect();
        self.outline = Outline::line(line, Self::OUTLINE_WIDTHS * self.width_meters);
        self.stations = stations;
    }

    /// The runs of stations that have one footing.
    pub fn stretches(&self) -> impl Iterator<Item = &[Station]> {
        self.stations.chunk_by(|station, next| station.footing == next.footing)
    }

    pub fn length_meters(&self) -> f32 {
        self.stations.windows(2).map(|ends| ends[0].distance_meters(&ends[1])).sum()
    }
}

impl Checkpoint for Route {
    fn size_bytes(&self) -> usize {
        size_of_val(&*self.stations)
    }

    fn outline(&self) -> Option<&Outline> {
        Some(&self.outline)
    }
}
