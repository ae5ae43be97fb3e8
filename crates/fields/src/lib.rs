//! Grids, where they lie, and the named fields that they hold. Internal to Talweg: no stable interface.
//!
//! This crate never knows scenes or wgpu.

mod grid;
mod land;
mod probe;
mod resample;

pub use grid::{Dims, Grid, Lattice, Window, ease};
pub use land::Land;
pub use probe::Probe;
