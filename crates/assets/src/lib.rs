//! The shaders, images, models and heightmaps that a scene names. Internal to Talweg: no stable interface.
//!
//! `AssetReader` reads them and needs no GPU. A `Loader` puts them on one, and reuses whatever has not changed.

mod asset_reader;
mod bound_shader;
mod brush_image;
mod heightmap;
mod loader;
mod memo;
mod placed_heightmap;
mod textures;
mod workload;

pub use asset_reader::{Asset, AssetReader, ModelFile, NamedField, baking_pass_of, pass_of};
pub use bound_shader::{BoundShader, TextureInput, UserBinder, UserInputs};
pub use brush_image::decode_brush_image;
pub use heightmap::{HeightmapFile, Heights};
pub use loader::{Findings, Loader, ShaderPass, engine_modules};
pub use memo::Memo;
pub use placed_heightmap::PlacedHeightmap;
pub use textures::{coarser_levels, field_texture, mipmapped_texture, picture_texture};
