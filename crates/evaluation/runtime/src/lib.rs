//! The world as it runs. Internal to Talweg: no stable interface.
//!
//! A `Runtime` owns the clock and a `RuntimeWorld`, which is spawned from the scene and moved by systems. Whatever is
//! simulated implements `Live`. Nothing here changes the scene, or knows any feature by name.

mod components;
mod frame;
mod live;
mod runtime;
mod sandbox;
mod setup;
mod systems;
mod tick;
mod timeline;
mod world;

pub use components::{Carried, Followed, MovesItself, Origin, Place, SizeMeters};
pub use frame::Frame;
#[doc(hidden)]
pub use inventory;
pub use live::{
    AddHeights, Continuity, FieldsRequest, FrameUse, LandChange, Live, LiveFields, LiveSetup, Now, Step, WaterMaps,
    downcast,
};
pub use runtime::Runtime;
pub use sandbox::{FIRST_SPAWNED_ID, MAX_SPAWNED, Matches, Sandbox, Schema, WorldState};
pub use setup::RuntimeSetup;
pub use systems::{Drawn, Stage, System, batched};
pub use tick::{Rate, Source, Tick};
pub use timeline::{TIMELINE_BUDGET_BYTES, Timeline};
pub use world::RuntimeWorld;
