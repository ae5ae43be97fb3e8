//! The solvers and agents that users write. Internal to Talweg: no stable interface.
//!
//! Each is a step of the stack, which leaves a `ProcessState`. `LiveProcesses` goes on from there with the clock.

mod agents;
mod components;
mod cover;
mod device_state;
mod exact_run;
mod faults;
mod live;
mod nature;
mod operator;
mod passes;
mod plan;
mod runner;
mod state;

pub use components::{Agents, Border, Solver};
pub use live::{DeviceFrame, LivePlan, LiveProcesses, LiveState, ProcessSetup, Totals};
pub use runner::Runner;
pub use state::ProcessState;
