//! What goes into maps, meshes and engine folders. Internal to Talweg: no stable interface.
//!
//! An `ExportRequest` is planned into an `ExportPlan`. The plan and the finished land are baked into a `BakedExport`,
//! whose files a host writes.

pub mod baked;
mod colours;
mod content;
pub mod items;
pub mod level;
pub mod lists;
pub mod manifest;
mod outline;
mod painter;
mod placed_model;
pub mod placement;
mod plan;
mod request;
pub mod rivers;
pub mod roads;
pub mod scatter;
mod setting;
mod solids;
pub mod stage;
pub mod targets;
mod tiling;
pub mod water;

pub use baked::BakedExport;
pub use content::{Content, HoleMask};
pub use outline::outline;
pub use plan::ExportPlan;
pub use request::ExportRequest;
pub use tiling::Tiling;
