//! Rock in three dimensions. Internal to Talweg: no stable interface.
//!
//! A solid is a signed distance within a part of space. The samples of the land under that are a *hole*, which a closed
//! mesh, a *piece*, fills. A piece runs on under the land around its hole, so the two need share no vertex. Pieces are
//! always made on the CPU, and have the same bytes on every machine.

mod build;
mod components;
mod contour;
mod enclosure;
mod extent;
mod floors;
mod land_distance;
mod mesh;
mod path;
mod piece;
mod placed_grid;
mod plan;
mod sampler;
mod space;
mod vertex;

pub use build::{Solids, SolidsCache};
pub use piece::Piece;
pub use plan::{SolidsPlan, may_have_solids};
