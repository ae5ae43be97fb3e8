//! The scene document and the height grid. Internal to Talweg: no stable interface.
//!
//! This crate never knows wgpu or egui.

mod assets;
mod compare;
pub mod components;
mod diagnostic;
pub mod disk;
mod edit;
pub mod file;
mod grid;
mod history;
mod job;
mod key;
mod land;
mod legend;
pub mod limits;
mod resample;
mod scene;
pub mod schema;
mod setting;
mod value;

pub use assets::{Image, Mesh, Panorama, Picture, Vertex, normal_pixel};
pub use compare::Conflict;
pub use diagnostic::{Diagnostic, Place, Severity, suggestion};
pub use edit::{Change, Edit, Slot};
pub use grid::{Dims, Grid, Lattice, Window};
pub use history::History;
pub use job::{CancelFlag, Cancelled};
pub use key::{Key, hash_u32, unit_float};
pub use land::Land;
pub use legend::Legend;
pub use scene::{Disabled, Name, Parameters, Role, Scene, ShaderFile};
pub use setting::Setting;
pub use value::{List, Srgb, Value};
