//! Writing an export's files to the disk: all at once, or a tile at a time. Internal to Talweg: no stable interface.

mod level;
mod receipt;
mod records;
mod world;
mod write;

pub use records::{Written, write_export};
pub use world::{World, WorldPlan};
