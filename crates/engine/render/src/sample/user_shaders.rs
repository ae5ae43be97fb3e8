//! Running users' shaders, so that no loop of theirs holds the device for long.

use std::cell::Cell;

use talweg_core::Key;
use talweg_gpu::Gpu;
use talweg_loader::UserBinder;
use talweg_scene::solid_mesh::SolidVertex;
use wgpu::CommandEncoder;

use super::{Sample, Stop};
use crate::passes::VERTEX_BINDINGS;
use crate::passes::{Bound, PassResources};
use crate::{DrawError, UserPass};

/// A user's loops first get as many iterations as fit in one submission, but at least this many.
const LEAST_ITERATIONS: u32 = 64;
/// The factor by which the loop budget grows each time that it proves too small.
const ITERATIONS_GROWTH: u32 = 8;

/// The workgroup size of `render/displace.wgsl`. So many vertices also make a size at which a buffer can be bound.
const WORKGROUP_VERTICES: usize = 64;

/// What is kept between samples for the shader of one role.
pub(crate) struct UserShaderState {
    binder: UserBinder,
    /// A shader's key, and the largest loop budget that has proved too small for that shader.
    too_few_iterations: Cell<(Key, u32)>,
}

impl UserShaderState {
    pub fn new(gpu: &Gpu) -> Self {
        Self { binder: UserBinder::new(gpu), too_few_iterations: Cell::default() }
    }
}

impl Sample<'_> {
    /// Moves the vertices near the eye, for the first sample of a picture. A loop that is cut short here is cut short
    /// for a pixel too, and is reported there.
    pub(super) fn displace(&self, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let (Some(displaced), Some(pipeline)) = (self.canvas.displaced, &self.gpu_scene.displacing) else {
            return Ok(());
        };
        if self.frame.sample_number > 0.0 {
            return Ok(());
        }
        let gpu = &self.renderer.gpu;
        let ground = &self.gpu_scene.ground;
        let inputs = &self.gpu_scene.colour.inputs;
        let iterations = inputs.iterations_for(WORKGROUP_VERTICES);
        let user = self.renderer.colour.binder.bind(inputs, iterations, &ground.land.domain(), &ground.heights);
        let batch_vertices =
            gpu.shortened(inputs.threads_for(iterations)).clamp(1, 1 << 21).next_multiple_of(WORKGROUP_VERTICES);
        for first in (0..displaced.vertex_count).step_by(batch_vertices) {
            let count = batch_vertices.min(displaced.vertex_count - first);
            let offset = (first * size_of::<SolidVertex>()) as u64;
            let size = wgpu::BufferSize::new((count * size_of::<SolidVertex>()) as u64);
            let buffers = [&displaced.sources, &displaced.mesh.vertices];
            let vertices =
                buffers.map(|buffer| wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }));
            let mut pass = talweg_gpu::begin_compute("displace", encoder);
            pass.set_pipeline(pipeline);
            for (group, index) in
                [&self.scene_bindings, &user, &gpu.bind("vertices", VERTEX_BINDINGS, &vertices)].into_iter().zip(0..)
            {
                pass.set_bind_group(index, group, &[]);
            }
            pass.dispatch_workgroups(count.div_ceil(WORKGROUP_VERTICES) as u32, 1, 1);
            drop(pass);
            gpu.queue.submit([std::mem::replace(encoder, gpu.encoder("frame")).finish()]);
        }
        Ok(())
    }

    /// Draws again the models that have maps or a shader.
    pub(super) fn finish_models(&self, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let Some(visible) = self.visible.get() else { return Ok(()) };
        let mesh = &self.gpu_scene.passes.mesh;
        let mapped = || visible.draws.iter().filter(|draw| draw.part.has_maps && draw.shader.is_none());
        if mapped().next().is_some() {
            self.in_bands(encoder, &|resources, encoder| mesh.finish(resources, encoder, mapped(), None))?;
        }
        for (shader, pass) in &self.gpu_scene.model_shaders {
            let shaded = || visible.draws.iter().filter(|draw| draw.shader == Some(shader));
            if shaded().next().is_some() {
                let state = UserShaderState::new(&self.renderer.gpu);
                self.with_user(&state, pass, encoder, |resources, encoder, user| {
                    mesh.finish(resources, encoder, shaded(), Some(user))
                })?;
            }
        }
        Ok(())
    }

    pub(super) fn paint_sky(&self, encoder: &mut CommandEncoder) -> Result<(), Stop> {
        let Some(sky) = &self.gpu_scene.sky else { return Ok(()) };
        let scene = &self.renderer.scene_bindings(self.gpu_scene, self.params, self.canvas.shadow_maps, &sky.clear);
        self.in_bands(encoder, &|resources, encoder| {
            self.gpu_scene.passes.screen.clear_sky(&PassResources { scene, ..*resources }, encoder);
        })?;
        self.with_user(&self.renderer.sky, &sky.pass, encoder, |resources, encoder, user| resources.sky(encoder, user))
    }

    /// Encodes a pass that runs a user's shader. If the shader has loops, the pass is waited for, so that a loop that
    /// was cut short never reaches the picture.
    pub(super) fn with_user(
        &self,
        state: &UserShaderState,
        user: &UserPass,
        encoder: &mut CommandEncoder,
        encode: impl Fn(&PassResources, &mut CommandEncoder, Bound),
    ) -> Result<(), Stop> {
        let gpu = &self.renderer.gpu;
        let ground = &self.gpu_scene.ground;
        let inputs = &user.inputs;
        let [width, height] = self.canvas.targets.size_pixels.map(|side| side as usize);
        let key = inputs.shader.key;
        let most_iterations = inputs.iterations_for(width);
        loop {
            let (known_key, known_iterations) = state.too_few_iterations.get();
            let known_too_few = if known_key == key { known_iterations } else { 0 };
            let iterations = inputs
                .iterations_for(width * height)
                .max(LEAST_ITERATIONS)
                .max(known_too_few * ITERATIONS_GROWTH)
                .min(most_iterations);
            let group = state.binder.bind(inputs, iterations, &ground.land.domain(), &ground.heights);
            self.in_bands_of(gpu.shortened(inputs.threads_for(iterations)), encoder, &|resources, encoder| {
                encode(resources, encoder, Bound { pipeline: &user.pipeline, inputs: &group })
            })?;
            if !inputs.shader.has_loops() {
                return Ok(());
            }
            match state.binder.loop_fault(std::mem::replace(encoder, gpu.encoder("frame")))? {
                None => return Ok(()),
                Some(_) if iterations < most_iterations => state.too_few_iterations.set((key, iterations)),
                Some(fault) => {
                    return Err(Stop::Failed(DrawError::Shader(inputs.bound_key, inputs.explain(fault, iterations))));
                }
            }
        }
    }
}
