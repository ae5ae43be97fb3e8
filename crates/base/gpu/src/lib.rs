//! The wgpu device, and the chores around it. Internal to Talweg: no stable interface.
//!
//! This crate never knows scenes.

mod bindings;
#[cfg(target_family = "wasm")]
mod browser;
mod budgets;
mod device;
mod error;
mod lazy;
mod panics;
mod profile;
mod readback;
mod resources;

pub use bindings::{Binding, begin_compute};
#[cfg(target_family = "wasm")]
pub use browser::block_on;
pub use budgets::SubmissionBudget;
pub use device::Gpu;
pub use error::{GpuError, NO_ADAPTER};
pub use lazy::LazyGpu;
pub use panics::is_panic_expected;
#[cfg(not(target_family = "wasm"))]
pub use pollster::block_on;
pub use resources::whole_view;
