//! Sites, lakes and roads, and what can be seen and walked to. Internal to Talweg: no stable interface.
//!
//! A site, a lake or a road is two operators. Its survey looks at the finished land on a grid of its own, and decides
//! on levels and lines. Its earthworks then follow from the survey and from each sample's own height, on any grid.

mod lake;
pub mod road;
mod sightline;
mod site;
mod survey;
mod walkable;

pub use site::{Pad, Site};
