//! The components that the editor or the renderer knows by name. Any crate can declare more with `component!`.

mod climate;
mod daylight;
mod distance;
mod drain;
mod dressing;
mod erosion;
mod exchange;
mod floater;
mod land;
mod model;
mod nature;
mod process;
mod rain_cloud;
mod raster;
mod river;
mod rock;
mod sculpt;
mod simulation;
mod spring;
mod view;
mod wind;

pub use climate::*;
pub use daylight::*;
pub use distance::*;
pub use drain::*;
pub use dressing::*;
pub use erosion::*;
pub use exchange::*;
pub use floater::*;
pub use land::*;
pub use model::*;
pub use nature::*;
pub use process::*;
pub use rain_cloud::*;
pub use raster::*;
pub use river::*;
pub use rock::*;
pub use sculpt::*;
pub use simulation::*;
pub use spring::*;
pub use view::*;
pub use wind::*;

use crate::schema::{ComponentKind, Described};

/// The components that every scene has. One that a file leaves out is added with its defaults, named after its kind.
pub const IMPLIED: &[&ComponentKind] = &[Terrain::KIND, Sun::KIND, Sky::KIND, Camera::KIND];
