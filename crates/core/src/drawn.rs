//! What the runtime world hands to the renderer.

use std::ops::Range;

use glam::Vec2;

use crate::components::{Clouds, Hull, Sea, Sky, Sun, Terrain};
use crate::{Bits, Srgb};

/// The settings that every picture reads, as they are at one moment.
#[derive(Clone, Debug, Hash)]
pub struct Scenery {
    pub terrain: Terrain,
    pub sun: Option<Sun>,
    pub sky: Option<Sky>,
    pub sea: Option<Sea>,
    pub clouds: Option<Clouds>,
}

crate::gpu_struct! {
    #[wgsl("water/floaters", Pose)]
    #[derive(Debug, Default, PartialEq)]
    pub struct Pose {
        /// From the terrain's middle.
        pub xz_meters: Vec2,
        pub height_meters: f32,
        /// Clockwise from east.
        pub heading_radians: f32,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModelId {
    Hull(Hull),
    RainCloud,
    /// As a `mesh` field spells it.
    Mesh(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Appearance {
    pub model: ModelId,
    pub size_meters: Bits<f32>,
    pub colour: Srgb,
    /// Added to each copy's height and heading.
    pub lift_meters: Bits<f32>,
    pub turn_radians: Bits<f32>,
}

impl Appearance {
    pub fn plain(model: ModelId, size_meters: f32, colour: Srgb) -> Self {
        Self { model, size_meters: Bits(size_meters), colour, lift_meters: Bits(0.0), turn_radians: Bits(0.0) }
    }
}

#[derive(Clone, Debug, Hash)]
pub enum Poses {
    Listed(Vec<Bits<Pose>>),
    /// In the water's own buffer, which stays on the GPU.
    Afloat(Range<u32>),
}

/// Copies that are drawn at once.
#[derive(Clone, Debug, Hash)]
pub struct Instances {
    pub appearance: Appearance,
    pub poses: Poses,
}
