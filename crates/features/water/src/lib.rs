//! Running water, and what pours it and floats on it. Internal to Talweg: no stable interface.
//!
//! `solver` has the compute passes. `RunningWater` makes them a part of a runtime.

mod drain;
mod floater;
mod frames;
mod hulls;
mod rain_cloud;
mod running;
mod setup;
mod simulation;
pub mod solver;
mod spring;
mod starting_water;

pub use drain::Drain;
pub use floater::{Floater, Hull};
pub use frames::{WaterFrame, WaterOutcome};
pub use rain_cloud::RainCloud;
pub use running::RunningWater;
pub use setup::{WaterPlan, WaterSetup};
pub use simulation::{Borders, Simulation};
pub use spring::Spring;
pub use starting_water::StartingWater;
