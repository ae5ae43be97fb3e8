//! The meshes that stand on and around the land.

mod frame;
mod instances;
mod load;
mod models;
mod selection;

pub use frame::{DisplayFrame, FrameModel};
pub use instances::InstanceBatch;
pub use load::{ModelLibrary, load_mesh};
pub use models::GpuModel;
pub(crate) use selection::Viewpoint;
