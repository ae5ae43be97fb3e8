//! The world as it runs. Internal to Talweg: no stable interface.
//!
//! A `Runtime` is spawned from the scene, and its systems move it. A `Simulator` ticks one together with the water, and a
//! `Player` does that by the wall clock. Nothing here changes the document.
//!
//! This crate never knows the renderer.

mod components;
mod keep;
mod player;
mod runtime;
mod simulator;
mod systems;
mod water_setup;

pub use keep::Changes;
pub use player::{Playback, Player, PlayerCommand};
pub use runtime::Runtime;
pub use simulator::{Simulator, WaterFrame};
pub use water_setup::{WaterPlan, WaterSetup, filled_at_start};
