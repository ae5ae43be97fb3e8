//! What is drawn, and how.

use std::sync::Arc;

use talweg_core::components::Camera;

use crate::{Environment, FrameModel, Ground, InstanceBatch, Passes, UserInputs, View};

/// A user's shader, built into the pass that runs it.
#[derive(Clone)]
pub struct UserPass {
    pub pipeline: wgpu::RenderPipeline,
    pub inputs: UserInputs,
}

/// Everything on the GPU that a picture needs. Worker threads make the parts, and drawing changes none of them.
#[derive(Clone)]
pub struct GpuScene {
    pub passes: Arc<Passes>,
    pub ground: Arc<Ground>,
    pub colour: UserPass,
    pub water: UserPass,
    pub environment: Arc<Environment>,
    pub cloud_noise: Option<wgpu::TextureView>,
    pub frame: Option<Arc<FrameModel>>,
    pub batches: Vec<InstanceBatch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For a software adapter while things move.
    Draft,
    Full,
}

impl Quality {
    pub(crate) fn pick<T>(self, draft: T, full: T) -> T {
        if self == Self::Draft { draft } else { full }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FrameParams {
    pub camera: Camera,
    pub size_pixels: [u32; 2],
    pub time_secs: f32,
    pub view: View,
    pub quality: Quality,
}
