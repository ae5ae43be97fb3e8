//! Erosion, flow routing and running water, on the CPU and in compute passes. Internal to Talweg: no stable interface.
//!
//! This crate never knows the renderer.

pub mod drainage;
pub mod droplets;
pub mod fluvial;
mod kernels;
mod levels;
mod site;
mod smooth;
pub mod thermal;
pub mod water;

pub use kernels::{Backend, GpuKernels};
pub use levels::{Level, is_too_thin, levels};
pub use site::{ErosionError, Masks, Site, Weather};
