//! Erosion, rock, rivers and flow routing, on the CPU and in compute passes. Internal to Talweg: no stable interface.
//!
//! This crate never knows the renderer.

mod amplify;
mod context;
mod dams;
pub mod drainage;
pub mod droplets;
mod flow;
pub mod fluvial;
mod hillslopes;
mod kernels;
mod level;
mod noise;
mod on_device;
mod operator;
mod packed;
pub mod river;
mod rock;
mod small_hills;
mod smooth;
pub mod thermal;

pub use context::{MaskSource, Masks, PassContext};
pub use flow::fills_hollows;
pub use kernels::{Backend, GpuKernels};
pub use level::Level;
pub use on_device::OnDevice;
