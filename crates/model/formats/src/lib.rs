//! Heightmaps, images and models in; maps, pictures and meshes out. Internal to Talweg: no stable interface.
//!
//! This crate never knows wgpu. Errors are clauses, which the caller places at the file that is to blame.

mod animation;
mod exr_layer;
mod geo;
mod glb_builder;
mod grids;
mod heightmap;
mod image_set;
mod images;
mod land_mesh;
mod model;
mod model_file;
mod mosaic;
mod reading;
mod usd;

pub use animation::{Animation, AnimationFormat};
pub use geo::{GeoKeys, GeoReference};
pub use grids::{EXR, GridFormat, Raster};
pub use heightmap::{
    Dem, HEIGHTMAP_EXTENSIONS, HeightmapFile, Heights, PlacedHeightmap, Sidecars, Survey, Unit, is_heightmap,
};
pub use image_set::{MapKind, choose_maps, pack_image_set};
pub use images::{
    Channels, Pixels, decode_image, decode_panorama, decode_picture, encode_linear_picture, encode_picture,
};
pub use land_mesh::{LandMesh, MeshError, PaintedMesh, write_meshes};
pub use model::{decode_gltf, gltf_parts};
pub use model_file::write_objects;
pub use mosaic::join_pictures;
pub use usd::{UsdWriter, tuple};
