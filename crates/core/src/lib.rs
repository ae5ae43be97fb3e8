//! Components, the world that holds them, edits and undo. Internal to Talweg: no stable interface.
//!
//! This crate never knows wgpu or egui.

mod assets;
pub mod camera;
mod compare;
pub mod components;
mod diagnostic;
pub mod disk;
mod drawn;
mod edit;
mod eye;
mod field_type;
mod gpu_struct;
mod hierarchy;
mod history;
mod job;
mod key;
mod legend;
pub mod limits;
pub mod plants;
mod points;
mod ramp;
mod random;
pub mod scatter;
mod scene;
pub mod schema;
mod setting;
mod spelling;
mod stroke;
mod text_file;
mod tick;
mod upgrade;
mod value;

pub use assets::{Image, Mesh, Panorama, Picture, Vertex, normal_pixel};
pub use compare::Conflict;
pub use diagnostic::{Diagnostic, Place, Severity, suggestion};
pub use drawn::{Appearance, Instances, ModelId, Pose, Poses, Scenery};
pub use edit::{Change, Edit, Slot};
pub use eye::{Bounds, Eye};
pub use gpu_struct::GpuStruct;
pub use hecs::Entity;
pub use hierarchy::{Mount, Transform};
pub use history::History;
pub use job::{CancelFlag, Cancelled};
pub use key::{Bits, Key, Keyed};
pub use legend::Legend;
pub use points::{Points, nearest_on_piece};
pub use ramp::{Curve, Gradient, MAX_STOPS};
pub use random::{hash_u32, unit_float};
pub use scene::{Disabled, Name, Parameters, Parent, Role, Scene, ShaderFile, VERSION};
pub use setting::Setting;
pub use stroke::{Brush, Stroke, Strokes};
pub use text_file::TextFile;
pub use tick::{Budget, Rate, Source, Tick};
pub use upgrade::Upgrade;
pub use value::{List, Srgb, Value};
