//! The components that the editor has tools for, or that several features read. Every other component is declared
//! beside the code that gives it meaning.

mod daylight;
mod exchange;
mod land;
mod model;
mod raster;
mod region;
mod sculpt;
mod systems;
mod view;
mod wind;

pub use daylight::*;
pub use exchange::*;
pub use land::*;
pub use model::*;
pub use raster::*;
pub use region::*;
pub use sculpt::*;
pub use systems::{Marker, Systems};
pub use view::*;
pub use wind::*;

use crate::schema::{ComponentKind, Described};

/// The components that every scene has. One that a file leaves out is added with its defaults, named after its kind.
pub const IMPLIED: &[&ComponentKind] = &[Terrain::KIND, Sun::KIND, Sky::KIND, Camera::KIND];
