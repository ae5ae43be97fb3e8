//! Images and meshes in; maps and pictures out. Internal to Talweg: no stable interface.
//!
//! This crate never knows wgpu. Errors are clauses, which the caller places at the file that is to blame.

mod grids;
mod images;
mod meshes;

pub use grids::GridFormat;
pub use images::{decode_panorama, decode_picture, write_picture};
pub use meshes::decode_gltf;
