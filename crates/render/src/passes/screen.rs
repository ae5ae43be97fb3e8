//! The passes that cover the whole picture: shade or view, water, air and develop.

use talweg_gpu::Binding::{self, Texture, UnfilteredTexture};
use talweg_gpu::Gpu;
use wgpu::BindingResource::TextureView as View;
use wgpu::{BindGroup, CommandEncoder, RenderPipeline, TextureView};

use super::{FRAME_BINDINGS, SCENE_BINDINGS};
use crate::targets::{HDR, OUTPUT, Targets};

/// The bindings of `render/seen.wgsl`, and then the lit picture that the water pass reads.
const SEEN_BINDINGS: &[Binding] = &[UnfilteredTexture, Texture, Texture, Texture];

pub struct ScreenPasses {
    view: RenderPipeline,
    air: RenderPipeline,
    develop: RenderPipeline,
}

impl ScreenPasses {
    pub fn new(gpu: &Gpu, view: &wgpu::ShaderModule, air: &wgpu::ShaderModule, develop: &wgpu::ShaderModule) -> Self {
        use wgpu::BlendFactor::{Constant, OneMinusConstant};
        let toward = wgpu::BlendComponent { src_factor: Constant, dst_factor: OneMinusConstant, ..Default::default() };
        let running_mean =
            wgpu::ColorTargetState { blend: Some(wgpu::BlendState { color: toward, alpha: toward }), ..HDR.into() };
        Self {
            view: pipeline(gpu, view, &[SCENE_BINDINGS, &[], &SEEN_BINDINGS[..3]], HDR.into()),
            air: pipeline(gpu, air, &[SCENE_BINDINGS, &[], &[Texture]], running_mean),
            develop: pipeline(gpu, develop, &[FRAME_BINDINGS, &[Texture]], OUTPUT.into()),
        }
    }

    /// With no user's shader, draws the view that the frame names.
    pub fn shade(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        targets: &Targets,
        scene: &BindGroup,
        user: Option<(&RenderPipeline, &BindGroup)>,
    ) {
        let seen = gpu.bind(&SEEN_BINDINGS[..3], &[&targets.depth, &targets.albedo, &targets.normal].map(View));
        let nothing = gpu.bind(&[], &[]);
        let (pipeline, user) = user.unwrap_or((&self.view, &nothing));
        cover(encoder, pipeline, &[scene, user, &seen], &targets.lit, 1.0);
    }

    pub fn water(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        targets: &Targets,
        scene: &BindGroup,
        user: (&RenderPipeline, &BindGroup),
    ) {
        let seen = gpu.bind(SEEN_BINDINGS, &[&targets.depth, &targets.albedo, &targets.normal, &targets.lit].map(View));
        cover(encoder, user.0, &[scene, user.1, &seen], &targets.watered, 1.0);
    }

    /// Adds haze and clouds to `source`, and takes that into `mean` with the weight of one more sample.
    pub fn air(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        [source, mean]: [&TextureView; 2],
        scene: &BindGroup,
        samples_so_far: u32,
    ) {
        let groups = [scene, &gpu.bind(&[], &[]), &gpu.bind(&[Texture], &[View(source)])];
        cover(encoder, &self.air, &groups, mean, 1.0 / f64::from(samples_so_far + 1));
    }

    pub fn develop(&self, gpu: &Gpu, encoder: &mut CommandEncoder, targets: &Targets, frame: &BindGroup) {
        cover(encoder, &self.develop, &[frame, &gpu.bind(&[Texture], &[View(&targets.mean)])], &targets.output, 1.0);
    }
}

pub fn user_pipeline(gpu: &Gpu, module: &wgpu::ShaderModule, user: &[Binding], is_water: bool) -> RenderPipeline {
    pipeline(gpu, module, &[SCENE_BINDINGS, user, &SEEN_BINDINGS[..3 + usize::from(is_water)]], HDR.into())
}

fn pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    groups: &[&[Binding]],
    target: wgpu::ColorTargetState,
) -> RenderPipeline {
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&gpu.pipeline_layout(groups)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("cover"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("draw"),
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// `weight` is the share of the target that a blending pipeline replaces.
fn cover(
    encoder: &mut CommandEncoder,
    pipeline: &RenderPipeline,
    groups: &[&BindGroup],
    view: &TextureView,
    weight: f64,
) {
    let load = if weight < 1.0 { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_blend_constant(wgpu::Color { r: weight, g: weight, b: weight, a: weight });
    groups.iter().zip(0..).for_each(|(&group, index)| pass.set_bind_group(index, group, &[]));
    pass.draw(0..3, 0..1);
}
