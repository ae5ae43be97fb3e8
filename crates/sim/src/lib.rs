//! The world as it runs. Internal to Talweg: no stable interface.
//!
//! A `Runtime` is spawned from the scene and moved by systems. A `WaterSimulator` ticks a `Runtime` together with the
//! water. A `Simulator` keeps the water in step with live solvers and agents, and a `Player` advances a `Simulator` by
//! the wall clock. Nothing here changes the document.
//!
//! This crate never knows the renderer.

mod components;
mod keep;
mod player;
mod runtime;
mod simulator;
mod starting_water;
mod systems;
mod timeline;
mod water_setup;
mod water_simulator;

pub use keep::{Changes, adding_field, write_field};
pub use player::{Playback, Player, PlayerCommand};
pub use runtime::Runtime;
pub use simulator::{SimulationFrame, SimulationSetup, Simulator, is_water_depth};
pub use starting_water::StartingWater;
pub use timeline::{TIMELINE_BUDGET_BYTES, Timeline};
pub use water_setup::{WaterPlan, WaterSetup};
pub use water_simulator::{WaterFrame, WaterOutcome, WaterSimulator};
