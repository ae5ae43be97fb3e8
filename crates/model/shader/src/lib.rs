//! From users' WGSL files to checked naga modules. Internal to Talweg: no stable interface.
//!
//! This crate never knows wgpu or egui.

mod check;
mod component;
mod contract;
mod cost;
mod given;
mod hints;
mod library;
mod link;
mod meeting;
mod parameters;
mod process;
mod record;
mod reference;
mod returns;
mod shader;
mod systems;
mod usage;

pub use check::{Program, Unchecked};
pub use component::{Component, ComponentOrigin, MAX_COMPONENTS};
pub use hints::TextureSource;
pub use library::Library;
pub use link::{linked_name, tokens, with_source_names};
pub use meeting::{NEIGHBOUR_WORDS, Near, OWN_WORDS};
pub use parameters::{MAX_PARAMETERS, MAX_TEXTURES, Parameter, ParameterBits, TextureParameter, VALUE_SLOTS};
pub use process::ProcessLayout;
pub use record::{Member, Number, Part, Record};
pub use reference::{Chapter, reference};
pub use shader::{LoopFault, ShaderSources, UserShader, engine_shader};
pub use systems::{Argument, Lookup, ROW_HEAD_WORDS, System, SystemsLayout, built_in_structs};
pub use usage::Usage;
