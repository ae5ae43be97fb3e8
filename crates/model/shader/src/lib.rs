//! From users' WGSL files to checked naga modules. Internal to Talweg: no stable interface.
//!
//! This crate never knows wgpu or egui.

mod check;
mod contract;
mod cost;
mod hints;
mod library;
mod link;
mod parameters;
mod process;
mod record;
mod reference;
mod returns;
mod shader;
mod usage;

pub use check::{Program, Unchecked};
pub use hints::TextureSource;
pub use library::Library;
pub use link::{linked_name, tokens, with_source_names};
pub use parameters::{MAX_PARAMETERS, MAX_TEXTURES, Parameter, ParameterBits, TextureParameter, VALUE_SLOTS};
pub use process::ProcessLayout;
pub use record::{Member, Number, Part, Record};
pub use reference::{Chapter, reference};
pub use shader::{LoopFault, ShaderSources, UserShader, engine_shader};
pub use usage::Usage;
