//! The scene document and the height grid. Internal to Talweg: no stable interface.
//!
//! This crate never knows wgpu or egui.

mod assets;
mod compare;
pub mod components;
mod diagnostic;
pub mod disk;
mod edit;
mod eye;
pub mod file;
mod grid;
mod history;
mod job;
mod key;
mod land;
mod legend;
pub mod limits;
mod points;
mod probe;
mod ramp;
mod resample;
mod scene;
pub mod schema;
mod setting;
mod stroke;
mod text_file;
mod tick;
mod value;

pub use assets::{Image, Mesh, Panorama, Picture, Vertex, normal_pixel};
pub use compare::Conflict;
pub use diagnostic::{Diagnostic, Place, Severity, suggestion};
pub use edit::{Change, Edit, Slot};
pub use eye::{Bounds, Eye};
pub use grid::{Dims, Grid, Lattice, Window, ease};
pub use hecs::Entity;
pub use history::History;
pub use job::{CancelFlag, Cancelled};
pub use key::{Key, hash_u32, unit_float};
pub use land::Land;
pub use legend::Legend;
pub use points::Points;
pub use probe::Probe;
pub use ramp::{Curve, Gradient, MAX_STOPS};
pub use scene::{Disabled, Name, Parameters, Role, Scene, ShaderFile};
pub use setting::Setting;
pub use stroke::{Brush, Stroke, Strokes};
pub use text_file::TextFile;
pub use tick::{Budget, Rate, Shower, Source, Tick};
pub use value::{List, Srgb, Value};
