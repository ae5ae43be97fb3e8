//! Finding and reading the shaders, images, models and heightmaps that a scene names. Internal to Talweg: no stable
//! interface.

mod advice;
mod asset_reader;
mod brush_image;
mod image_set;
mod sandbox;
mod settings;

pub use advice::advice;
pub use asset_reader::{Asset, AssetReader, ModelFile, NamedField};
pub use brush_image::decode_brush_image;
pub use image_set::ImageSetFiles;
pub use sandbox::declared_components;
