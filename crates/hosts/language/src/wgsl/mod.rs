//! Shaders.

mod complete;
mod describe;
mod shader;
mod source;
mod types;

pub use complete::KEYWORDS;
pub use shader::Shader;
