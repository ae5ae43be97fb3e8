//! Everything that a scene file can put on an entity.

mod dressing;
mod erosion;
mod exchange;
mod land;
mod view;

pub use dressing::{Clouds, Frame, Scatter};
pub use erosion::{Droplets, Fluvial, Thermal};
pub use exchange::{Blend, Encoding, Engine, Export, Heightmap};
pub use land::{Layer, Mask, Sea, Shading, Terrain};
pub use view::{Backdrop, Camera, Sky, Sun, ToneMapping, direction_from};

use crate::schema::{ComponentKind, Described};

pub const ALL: &[&ComponentKind] = &[
    Terrain::KIND,
    Layer::KIND,
    Heightmap::KIND,
    Fluvial::KIND,
    Thermal::KIND,
    Droplets::KIND,
    Mask::KIND,
    Sea::KIND,
    Sun::KIND,
    Sky::KIND,
    Camera::KIND,
    Frame::KIND,
    Clouds::KIND,
    Scatter::KIND,
    Export::KIND,
];

/// The steps that shape the land, and those that erode it.
pub(crate) const SHAPING: &[&ComponentKind] = &[Layer::KIND, Heightmap::KIND];
pub(crate) const ERODING: &[&ComponentKind] = &[Fluvial::KIND, Thermal::KIND, Droplets::KIND];

/// A scene that leaves one of these out gets it with its defaults, named after its kind.
pub(crate) const IMPLIED: &[&ComponentKind] = &[Terrain::KIND, Sun::KIND, Sky::KIND, Camera::KIND];

/// At most one of each of these is enabled in a scene.
pub(crate) const SINGLE: &[&ComponentKind] =
    &[Terrain::KIND, Sea::KIND, Sun::KIND, Sky::KIND, Camera::KIND, Frame::KIND, Clouds::KIND, Export::KIND];
