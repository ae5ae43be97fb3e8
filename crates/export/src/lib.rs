//! Maps, meshes and engine folders. Internal to Talweg: no stable interface.
//!
//! An `ExportRequest` is planned into an `ExportPlan`. The plan and the finished land are baked into a `BakedExport`,
//! which writes the files. A `World` bakes and writes one tile at a time.

mod baked;
mod colours;
mod content;
mod engines;
mod importer;
mod items;
mod lists;
mod outline;
mod placed_model;
mod plan;
mod receipt;
mod records;
mod request;
mod rivers;
mod scatter;
mod tiling;
mod water;
mod world;
mod write;

pub use baked::BakedExport;
use content::Content;
pub use outline::outline;
pub use plan::ExportPlan;
pub use records::Written;
pub use request::ExportRequest;
use tiling::Tiling;
pub use world::{World, WorldPlan};
