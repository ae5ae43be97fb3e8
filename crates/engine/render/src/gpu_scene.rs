//! What is drawn, and how.

use std::sync::Arc;

use glam::Vec3Swizzles;
use talweg_core::{Bits, Key, Keyed};
use talweg_gpu::Gpu;
use talweg_loader::UserInputs;
use talweg_scene::camera::CameraFrame;
use talweg_scene::components::Camera;
use talweg_scene::{Bounds, Eye, Instances, ModelShader, Mount};

use crate::{Environment, FrameModel, GpuSolids, Ground, InstanceBatch, ModelLibrary, Passes, Quality, Scenery, View};

/// A user's shader, built into the pass that runs it.
#[derive(Clone, Hash)]
pub struct UserPass {
    pub pipeline: Keyed<wgpu::RenderPipeline>,
    pub inputs: UserInputs,
}

/// A sky that has a shader.
#[derive(Clone, Hash)]
pub struct PaintedSky {
    pub pass: UserPass,
    /// The sky without the shader, which that is given for each pixel of the backdrop.
    pub clear: Keyed<Arc<Environment>>,
}

/// Everything that a picture shows, so its hash differs whenever the picture would. Worker threads make the parts, and
/// drawing changes none of them.
#[derive(Clone, Hash)]
pub struct GpuScene {
    pub passes: Keyed<Arc<Passes>>,
    pub scenery: Scenery,
    pub ground: Keyed<Arc<Ground>>,
    pub colour: UserPass,
    /// The colour shader's pipeline for vertices, if it moves the surface.
    pub displacing: Option<Keyed<wgpu::ComputePipeline>>,
    pub water: UserPass,
    pub sky: Option<PaintedSky>,
    pub image: Option<UserPass>,
    pub model_shaders: Vec<(ModelShader, UserPass)>,
    pub solids: Option<Keyed<Arc<GpuSolids>>>,
    pub environment: Keyed<Arc<Environment>>,
    pub cloud_noise: Option<Keyed<wgpu::TextureView>>,
    pub frame: Option<Keyed<Arc<FrameModel>>>,
    pub scatters: Vec<Keyed<InstanceBatch>>,
    pub models: Keyed<Arc<ModelLibrary>>,
    /// The copies that can move, such as floaters and agents.
    pub posed: Keyed<Vec<InstanceBatch>>,
    pub camera_mount: Option<Bits<Mount>>,
    /// Whether the lit view is tinted by the land's probe, which is then a mask.
    pub tints_mask: bool,
}

impl GpuScene {
    /// The box that a camera frames: the land down to its base, and the frame around it.
    pub(crate) fn bounds(&self) -> Bounds {
        let half_size = self.ground.land.lattice.size_meters / 2.0;
        let (lowest, highest) = self.ground.height_range_meters;
        match &self.frame {
            Some(frame) => {
                let heights = (lowest.min(frame.bounds.low.y), highest.max(frame.bounds.high.y));
                Bounds::over(frame.bounds.low.xz(), frame.bounds.high.xz(), heights)
            }
            None => Bounds::over(-half_size, half_size, (lowest - 0.05 * half_size.max_element(), highest)),
        }
    }

    pub fn bounds_with_solids(&self) -> Bounds {
        self.solids.as_ref().map_or(self.bounds(), |solids| solids.bounds_with(self.bounds()))
    }

    pub fn eye(&self, camera: &Camera, size_pixels: [u32; 2]) -> Eye {
        Eye::new(&self.carried(camera), size_pixels, self.bounds_with_solids())
    }

    pub(crate) fn batches(&self) -> impl Iterator<Item = &InstanceBatch> {
        self.scatters.iter().map(|scatter| &scatter.value).chain(self.posed.iter())
    }

    /// Puts running water on the ground. `textures` are as `Ground::with_water` takes them.
    pub fn add_water(&mut self, gpu: &Gpu, land: &talweg_fields::Land, textures: Keyed<[wgpu::TextureView; 2]>) {
        let key = Key::of(&(&self.ground, &textures));
        self.ground =
            Keyed { key, value: Arc::new(self.ground.with_water(gpu, &self.passes, land.clone(), textures.value)) };
    }

    /// The scene's camera as an orbit, where its mount has carried it.
    pub fn carried(&self, camera: &Camera) -> Camera {
        CameraFrame { mount: self.camera_mount.map(|mount| mount.0), land: &self.ground.land }.orbit_of(camera)
    }
}

/// A batch for each of `all` that can be drawn. `on_device` has the poses that are not listed. Without it, those are not drawn.
pub fn posed_batches(
    gpu: &Gpu,
    models: &ModelLibrary,
    ground: &Ground,
    all: &[Instances],
    on_device: Option<&wgpu::Buffer>,
) -> Vec<InstanceBatch> {
    let batch = |instances: &Instances| {
        InstanceBatch::posed(gpu, models.get(gpu, &instances.appearance.model)?, instances, on_device, ground)
    };
    all.iter().filter_map(batch).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct FrameParams {
    pub camera: Camera,
    pub size_pixels: [u32; 2],
    pub time_secs: f32,
    pub view: View,
    pub quality: Quality,
}
