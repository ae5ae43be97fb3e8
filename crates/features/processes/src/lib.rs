//! The solvers, agents and systems that users write. Internal to Talweg: no stable interface.
//!
//! A solver or agents are a step of the stack, which leaves a `ProcessState`. `LiveProcesses` goes on from there with the clock.

mod agents;
mod components;
mod cover;
mod cpu_runner;
mod device_state;
mod faults;
mod inspection;
mod live;
mod meeting;
mod nature;
mod operator;
mod passes;
mod plan;
mod runner;
mod senses;
mod state;
mod systems;

pub use components::{Agents, Border, Solver};
pub use cpu_runner::CpuRunner;
pub use inspection::Inspection;
pub use live::{DeviceFrame, LivePlan, LiveProcesses, LiveState, ProcessSetup, Totals, add_to_totals};
use runner::Runner;
pub use state::ProcessState;
pub use systems::{SystemsFrame, SystemsPlan, SystemsSetup};
