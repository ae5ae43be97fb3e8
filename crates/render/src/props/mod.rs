//! The meshes that stand on and around the land.

mod afloat;
mod frame;
mod models;
mod scatter;

pub use frame::FrameModel;
pub use models::Model;
pub use scatter::{Copy, InstanceBatch};
