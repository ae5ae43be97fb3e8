//! The passes that run users' shaders.

use std::slice::from_ref;

use talweg_core::Diagnostic;
use talweg_gpu::Binding::{Texture, UnfilteredTexture};
use talweg_gpu::{Gpu, LazyGpu};
use talweg_loader::{ShaderPass, UserBinder, compile_on};
use talweg_scene::Role;
use talweg_shader::{Program, UserShader};
use wgpu::BindingResource::TextureView as View;
use wgpu::{CommandEncoder, LoadOp, RenderPipeline, ShaderModule, TextureView};

use super::fullscreen::{FullscreenPipeline, Pixels, begin, draw};
use super::screen::{CLEAR, EARLIER, PassResources};
use super::{Bound, FRAME_BINDINGS, SCENE_BINDINGS, VERTEX_BINDINGS};
use crate::targets::{HDR, Targets};

const WITH_GRID_TEXELS: usize = 5;

/// The passes that call a user's shader for each pixel.
pub struct PerPixel;

impl ShaderPass for PerPixel {
    type Pipeline = RenderPipeline;

    fn file(role: Role) -> &'static str {
        role.pass
    }

    fn pipeline(gpu: &LazyGpu, shader: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic> {
        let gpu = gpu.get().map_err(|cause| shader.error(cause.to_string()))?;
        compile_on(gpu, shader, program.module, pixel_pipeline)
    }
}

/// The pass that calls a colour shader for each vertex near the eye.
pub struct PerVertex;

impl ShaderPass for PerVertex {
    type Pipeline = wgpu::ComputePipeline;

    fn file(_: Role) -> &'static str {
        Role::DISPLACING_PASS
    }

    fn pipeline(gpu: &LazyGpu, shader: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic> {
        let gpu = gpu.get().map_err(|cause| shader.error(cause.to_string()))?;
        compile_on(gpu, shader, program.module, |gpu, shader, module| {
            gpu.compute_pipeline(module, "displace", &[SCENE_BINDINGS, &UserBinder::bindings(shader), VERTEX_BINDINGS])
        })
    }
}

fn pixel_pipeline(gpu: &Gpu, shader: &UserShader, module: &ShaderModule) -> RenderPipeline {
    let user = &UserBinder::bindings(shader);
    let (earlier, target_count, pixels) = match shader.role {
        role if role == Role::MODEL => return super::mesh::shaded_pipeline(gpu, module, user),
        role if role == Role::WATER => (&[UnfilteredTexture][..], 3, Pixels::Empty),
        role if role == Role::SKY => (&[Texture][..], 1, Pixels::Empty),
        role if role == Role::IMAGE => (&[Texture; 2][..], 1, Pixels::All),
        _ => (&EARLIER[..WITH_GRID_TEXELS], 3, Pixels::Drawn),
    };
    let entry_point = if shader.usage.displaces() { "draw_displaced" } else { "draw" };
    let targets = &vec![Some(HDR.into()); target_count];
    FullscreenPipeline { module, entry_point, groups: &[FRAME_BINDINGS, user, earlier], targets, pixels }.build(gpu)
}

impl PassResources<'_> {
    pub fn colour(&self, encoder: &mut CommandEncoder, user: Bound) {
        let Targets { depth, depth_copy, albedo, normal, user_output, .. } = self.targets;
        let [first, second] = &self.targets.grid_texels();
        let textures = [depth_copy, albedo, normal, first, second].map(View);
        let groups =
            [self.frame, user.inputs, &self.gpu.bind("earlier passes", &EARLIER[..WITH_GRID_TEXELS], &textures)];
        draw(
            &mut begin("colour", encoder, self.band, &groups, user_output, CLEAR, Some((depth, Pixels::Drawn))),
            user.pipeline,
        );
    }

    pub fn water_surface(&self, encoder: &mut CommandEncoder, user: Bound) {
        let Targets { wet, user_output, .. } = self.targets;
        let points = self.gpu.bind("water points", &[UnfilteredTexture], &[View(self.targets.water_points(self.gpu))]);
        let groups = [self.frame, user.inputs, &points];
        let depth = Some((wet, Pixels::Empty));
        draw(&mut begin("water surface", encoder, self.band, &groups, user_output, LoadOp::Load, depth), user.pipeline);
    }

    /// Paints the backdrop, from what `ScreenPasses::clear_sky` has drawn.
    pub fn sky(&self, encoder: &mut CommandEncoder, user: Bound) {
        let Targets { depth, lit, watered, .. } = self.targets;
        let groups = [self.frame, user.inputs, &self.gpu.bind("clear sky", &[Texture], &[View(watered)])];
        let depth = Some((depth, Pixels::Empty));
        draw(&mut begin("sky", encoder, self.band, &groups, from_ref(lit), LoadOp::Load, depth), user.pipeline);
    }

    /// Runs an image shader from `Targets::composed` into `Targets::filtered`.
    pub fn image(&self, encoder: &mut CommandEncoder, user: Bound, overview: &TextureView) {
        let groups = [self.frame, user.inputs, &self.two_textures([self.targets.composed(self.gpu), overview])];
        let target = from_ref(self.targets.filtered(self.gpu));
        draw(&mut begin("image", encoder, self.band, &groups, target, CLEAR, None), user.pipeline);
    }
}
