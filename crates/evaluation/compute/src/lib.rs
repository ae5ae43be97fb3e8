//! Grids on the graphics device, and compute passes over them. Internal to Talweg: no stable interface.
//!
//! `Kernels` are the entry points of one shader, and take their buffers by the names that it gives them. A `Recorder` runs
//! them, in submissions that stay short.

mod device_grid;
mod grid_ops;
mod kernels;
mod recorder;
mod textures;

pub use device_grid::{Device, DeviceGrid};
pub use grid_ops::float_of_ordered;
pub use kernels::{Kernels, Resource};
pub use recorder::{Dispatch, Launcher, Recorder};
pub use textures::map_texture;
