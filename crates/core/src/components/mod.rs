//! Everything that a scene file can put on an entity.

use crate::schema::{ComponentKind, Described};

/// Declares each file, and lists its components.
macro_rules! register {
    ($($file:ident: $($component:ident),+;)+) => {
        $(mod $file;)+
        $(pub use $file::*;)+

        /// Systems run in this order.
        pub const ALL: &[&ComponentKind] = &[$($($component::KIND),+),+];
    };
}

register! {
    land: Terrain, Layer, Mask, Sea;
    sculpt: Sculpt, Spline;
    exchange: Heightmap, Export;
    erosion: Fluvial, Thermal, Droplets;
    view: Sun, Sky, Camera;
    dressing: Frame, Clouds, Scatter;
    simulation: Simulation;
    wind: Wind;
    daylight: Daylight;
    spring: Spring;
    drain: Drain;
    rain_cloud: RainCloud;
    floater: Floater;
}

/// A scene that leaves one of these out gets it with its defaults, named after its kind.
pub(crate) const IMPLIED: &[&ComponentKind] = &[Terrain::KIND, Sun::KIND, Sky::KIND, Camera::KIND];
