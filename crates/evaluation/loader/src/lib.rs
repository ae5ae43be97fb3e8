//! Turning a scene's files into pipelines and textures, and reusing whatever has not changed. Internal to Talweg: no
//! stable interface.

mod bound_shader;
mod loader;
mod memo;
mod portable;
mod strokes;
mod textures;
mod user_image;
mod workload;

pub use bound_shader::{BoundShader, TextureInput, UserBinder, UserInputs};
pub use loader::{Findings, Loader, ShaderPass, engine_modules};
pub use memo::Memo;
pub use portable::{CpuInputs, LoopWatch, Portable, compile_on, grid_resource, uniform_resource};
pub use textures::{coarser_levels, field_texture, mipmapped_texture, picture_texture};
pub use user_image::UserImage;
