//! The passes of `render/bloom.wgsl`.

use std::slice::from_ref;

use talweg_gpu::Binding::Texture;
use talweg_gpu::Gpu;
use wgpu::{BindGroup, Color, CommandEncoder, LoadOp, RenderPipeline, TextureView};

use super::FRAME_BINDINGS;
use super::fullscreen::{FullscreenPipeline, Pixels, TOWARD_CONSTANT, begin, draw};
use crate::targets::{HDR, Targets};

/// The share of a bloom level that comes from the coarser levels. It does not change the glow's total light.
const SPREAD: f64 = 0.7;

pub struct BloomPass {
    excess: RenderPipeline,
    halved: RenderPipeline,
    doubled: RenderPipeline,
}

impl BloomPass {
    pub fn new(gpu: &Gpu, module: &wgpu::ShaderModule) -> Self {
        let groups = &[FRAME_BINDINGS, &[Texture]];
        let targets = &[Some(HDR.into())];
        let excess = FullscreenPipeline { module, entry_point: "draw_excess", groups, targets, pixels: Pixels::All };
        let blended = &[Some(wgpu::ColorTargetState { blend: Some(TOWARD_CONSTANT), ..HDR.into() })];
        Self {
            excess: excess.build(gpu),
            halved: FullscreenPipeline { entry_point: "draw_halved", ..excess }.build(gpu),
            doubled: FullscreenPipeline { entry_point: "draw_doubled", targets: blended, ..excess }.build(gpu),
        }
    }

    /// Leaves the glow of `light` in the first of `targets.bloom`.
    pub fn encode(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        light: &TextureView,
        targets: &Targets,
        frame: &BindGroup,
    ) {
        let mut run = |pipeline, source: &TextureView, target, load| {
            let source = gpu.bind("bloom", &[Texture], &[wgpu::BindingResource::TextureView(source)]);
            let mut pass = begin("bloom", encoder, super::Band::WHOLE, &[frame, &source], from_ref(target), load, None);
            pass.set_blend_constant(Color { r: SPREAD, g: SPREAD, b: SPREAD, a: SPREAD });
            draw(&mut pass, pipeline);
        };
        let clear = LoadOp::Clear(Color::TRANSPARENT);
        run(&self.excess, light, &targets.bloom[0], clear);
        for pair in targets.bloom.windows(2) {
            run(&self.halved, &pair[0], &pair[1], clear);
        }
        for pair in targets.bloom.windows(2).rev() {
            run(&self.doubled, &pair[1], &pair[0], LoadOp::Load);
        }
    }
}
