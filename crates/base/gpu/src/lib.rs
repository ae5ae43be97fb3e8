//! The wgpu device, and the chores around it. Internal to Talweg: no stable interface.
//!
//! This crate never knows scenes.

mod bindings;
mod budgets;
mod device;
mod error;
mod lazy;
mod panics;
mod profile;
mod readback;
mod resources;

pub use bindings::{Binding, begin_compute};
pub use budgets::SubmissionBudget;
pub use device::Gpu;
pub use error::{GpuError, NO_ADAPTER};
pub use lazy::LazyGpu;
pub use panics::is_panic_expected;
pub use resources::whole_view;
