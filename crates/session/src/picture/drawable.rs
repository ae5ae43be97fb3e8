//! A scene that is ready to draw.

use std::sync::Arc;

use talweg_core::{Bits, Key, Keyed, Scene};
use talweg_gpu::Gpu;
use talweg_render::{GpuScene, posed_batches};
use talweg_sim::WaterFrame;

use crate::preview::Preview;

#[derive(Clone)]
pub struct Drawable {
    /// Of `gpu_scene`.
    pub key: Key,
    pub gpu_scene: GpuScene,
    /// What it was built from.
    pub scene: Arc<Scene>,
    pub time_secs: f32,
    /// Whether it shows the land as of an earlier step, on which no water is to be drawn.
    pub is_partial: bool,
    /// Of the colour and water shaders as they are bound, for `Session::reject`.
    pub(crate) shader_keys: [Key; 2],
    pub(crate) preview: Option<Preview>,
}

impl Drawable {
    /// Whether both were made from one request, and neither is only a step on the way.
    pub fn is_of_same_build(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene, &other.scene) && self.preview.is_none() && other.preview.is_none()
    }

    pub fn with_mask_tint(&self) -> Self {
        let gpu_scene = GpuScene { tints_mask: true, ..self.gpu_scene.clone() };
        Self { key: Key::of(&gpu_scene), gpu_scene, ..self.clone() }
    }

    /// With running water, and all that moves where the water has it.
    pub fn with_water(&self, gpu: &Gpu, frame: &WaterFrame) -> Self {
        let mut scene = self.gpu_scene.clone();
        let textures = frame.textures.clone();
        scene.add_water(gpu, &frame.land, Keyed { key: frame.key, value: [textures.heights, textures.stream] });
        let batches = posed_batches(gpu, &scene.models, &scene.ground, &frame.instances, textures.poses.as_ref());
        scene.posed = Keyed { key: Key::of(&(frame.key, &frame.instances)), value: batches };
        scene.camera_mount = frame.camera_mount.map(Bits);
        Self { key: Key::of(&scene), gpu_scene: scene, ..self.clone() }
    }
}
