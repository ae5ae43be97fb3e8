//! A whole scene as one zip archive, which is a file or the fragment of a link.

mod link;
mod packing;
mod unpacking;

pub use link::{LOCAL_SITE, is_link, link_to};
pub use packing::pack;
pub use unpacking::Shared;

/// The extension of an archive that is a file.
pub const EXTENSION: &str = "talweg";
const SCENE_NAME: &str = "scene.ron";
