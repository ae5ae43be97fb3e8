//! Turning a scene's files into pipelines and textures, and reusing whatever has not changed. Internal to Talweg: no
//! stable interface.

mod bound_shader;
mod loader;
mod memo;
mod strokes;
mod textures;
mod workload;

pub use bound_shader::{BoundShader, TextureInput, UserBinder, UserInputs};
pub use loader::{Findings, Loader, ShaderPass, engine_modules};
pub use memo::Memo;
pub use textures::{coarser_levels, field_texture, mipmapped_texture, picture_texture};
