//! Grids, where they lie, and the named fields that they hold. Internal to Talweg: no stable interface.
//!
//! This crate never knows scenes or wgpu.

mod bands;
mod displace;
mod domain;
mod field;
mod filters;
mod grid;
mod land;
mod layout;
mod patch;
mod probe;
mod pyramid;
mod region;
mod resample;
mod shared;
mod vectorised;
mod water_budget;
mod window_extent;
mod wrapping;

pub use bands::OldRows;
pub use domain::{Domain, Rebuild};
#[doc(hidden)]
pub use fearless_simd;
pub use field::{
    CANOPY, COVERS, DEPOSIT, FLOW, FieldId, FieldInfo, HARDNESS, HEIGHT, HOLE, ICE, LAKE, NON_FINITE, RIVER,
    RIVER_WATER, ROAD, SAND, SITE, SNOW, Scale, TURF, VELOCITY, WATER, WEAR,
};
pub use grid::{Grid, MAX_HEIGHT_METERS, ease};
#[doc(hidden)]
pub use inventory;
pub use land::Land;
pub use layout::{Dims, Lattice, Window};
pub use patch::Patch;
pub use probe::Probe;
pub use pyramid::{OVERVIEW_SIDES, is_too_thin, levels, overview_of};
pub use region::Region;
pub use resample::Interpolation;
pub use shared::{Remote, SharedGrid};
pub use water_budget::WaterBudget;
pub use window_extent::WindowExtent;
