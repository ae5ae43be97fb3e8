//! The renderer. Internal to Talweg: no stable interface.
//!
//! It is deferred: meshes leave depth and little else, and the user's colour shader runs once for each pixel from the
//! full grid. A picture is the mean of jittered samples, so one path gives a quick draft and a finished still.
//!
//! This crate never knows egui or winit.

mod close_ups;
mod displacement;
mod error;
mod frustum;
mod gpu_scene;
mod ground;
mod horizon;
mod lod;
mod passes;
mod props;
mod quality;
mod renderer;
mod sample;
mod scenery;
mod sky;
mod solids;
mod still;
mod targets;
mod uniforms;
mod view;
mod water_depths;
mod waterfalls;

pub use close_ups::CLOSE_UP_REACH_CELLS;
pub use error::DrawError;
pub use gpu_scene::{FrameParams, GpuScene, PaintedSky, UserPass, posed_batches};
pub use ground::Ground;
pub use horizon::Horizon;
pub use passes::{Passes, PerPixel, PerVertex, Phase};
pub use props::{DisplayFrame, FrameModel, GpuModel, InstanceBatch, ModelLibrary, load_mesh};
pub use quality::Quality;
pub use renderer::{ColourReadback, Renderer};
pub use scenery::Scenery;
pub use sky::{Clouds, Environment, Fog, Night, cloud_noise, procedural_sky};
pub use solids::GpuSolids;
pub use still::{Still, TILE_SIDE_PIXELS};
pub use view::View;
