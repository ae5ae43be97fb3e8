//! The pass of `render/waterfall.wgsl`.

use talweg_gpu::Gpu;
use wgpu::{CommandEncoder, LoadOp, RenderPipeline, ShaderModule};

use super::SCENE_BINDINGS;
use super::fullscreen::begin;
use super::screen::{EARLIER, GBUFFER, PassResources};
use super::variants::{Features, Variants};
use crate::targets::HDR;

/// Must match the constants of these names in `render/waterfall.wgsl`.
const PARTS: u32 = 24;
const QUADS: u32 = 24;

pub struct WaterfallPass {
    module: ShaderModule,
    pipelines: Variants<Features>,
}

impl WaterfallPass {
    pub fn new(module: &ShaderModule) -> Self {
        Self { module: module.clone(), pipelines: Variants::default() }
    }

    fn build(&self, gpu: &Gpu, features: Features) -> RenderPipeline {
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants: &features.constants(), ..Default::default() };
        // The targets' alpha is their depth, which stays.
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let target = Some(wgpu::ColorTargetState { format: HDR, blend, write_mask: wgpu::ColorWrites::COLOR });
        let module = &self.module;
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("waterfalls"),
            layout: Some(&gpu.pipeline_layout("waterfalls", &[SCENE_BINDINGS, &[], &EARLIER[..GBUFFER]])),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("place"),
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("draw"),
                compilation_options,
                targets: &[target.clone(), target],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn encode(&self, resources: &PassResources, encoder: &mut CommandEncoder, fall_count: u32) {
        let features = Features { has_fog: false, is_composed: false, ..resources.features };
        let groups = [resources.scene, &resources.no_user(), &resources.earlier(GBUFFER)];
        let targets = [resources.targets.lit.clone(), resources.targets.watered.clone()];
        let mut pass = begin("waterfalls", encoder, resources.band, &groups, &targets, LoadOp::Load, None);
        pass.set_pipeline(&self.pipelines.get(features, || self.build(resources.gpu, features)));
        pass.draw(0..2 * (QUADS + 1), 0..fall_count * PARTS);
    }
}
