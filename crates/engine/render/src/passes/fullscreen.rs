//! Drawing one triangle over the whole picture.

use talweg_gpu::{Binding, Gpu};
use wgpu::{BindGroup, CommandEncoder, CompareFunction, LoadOp, RenderPipeline, TextureView};

use super::Band;
use crate::targets::DEPTH;

/// Moves a target toward the new colour, by the share that the blend constant gives.
pub const TOWARD_CONSTANT: wgpu::BlendState = {
    use wgpu::BlendFactor::{Constant, OneMinusConstant};
    let toward = wgpu::BlendComponent {
        src_factor: Constant,
        dst_factor: OneMinusConstant,
        operation: wgpu::BlendOperation::Add,
    };
    wgpu::BlendState { color: toward, alpha: toward }
};

/// The pixels that a pass is run for. The triangle lies at depth 0, as the sky does, and a depth test is far cheaper
/// than a branch in the shader.
#[derive(Clone, Copy)]
pub enum Pixels {
    All,
    /// The pixels where no geometry was drawn.
    Empty,
    Drawn,
    /// Every pixel. Those that the shader does not discard become `Empty` in a depth texture that is cleared to 1.
    Marking,
}

#[derive(Clone, Copy)]
pub struct FullscreenPipeline<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub entry_point: &'a str,
    pub groups: &'a [&'a [Binding]],
    pub targets: &'a [Option<wgpu::ColorTargetState>],
    pub pixels: Pixels,
}

impl FullscreenPipeline<'_> {
    pub fn build(&self, gpu: &Gpu) -> RenderPipeline {
        self.build_with(gpu, &[])
    }

    pub fn build_with(&self, gpu: &Gpu, constants: &[(&str, f64)]) -> RenderPipeline {
        let depth_compare = match self.pixels {
            Pixels::All => None,
            Pixels::Empty => Some(CompareFunction::Equal),
            Pixels::Drawn => Some(CompareFunction::Less),
            Pixels::Marking => Some(CompareFunction::Always),
        };
        let module = self.module;
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.entry_point),
            layout: Some(&gpu.pipeline_layout(self.entry_point, self.groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: depth_compare.map(|_| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(matches!(self.pixels, Pixels::Marking)),
                depth_compare,
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(self.entry_point),
                compilation_options,
                targets: self.targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Begins a pass with its bind groups set. The depth texture is only read, unless it is for `Pixels::Marking`.
pub fn begin<'a>(
    label: &str,
    encoder: &'a mut CommandEncoder,
    band: Band,
    groups: &[&BindGroup],
    targets: &[TextureView],
    load: LoadOp<wgpu::Color>,
    depth: Option<(&TextureView, Pixels)>,
) -> wgpu::RenderPass<'a> {
    let ops = band.load(load);
    let attach = |view| Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops });
    let full = band.load(LoadOp::Clear(1.0));
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &targets.iter().map(attach).collect::<Vec<_>>(),
        depth_stencil_attachment: depth.map(|(view, pixels)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: matches!(pixels, Pixels::Marking).then_some(full),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    if !band.is_whole()
        && let Some(view) = targets.first()
    {
        let target = view.texture();
        let rows = band.of(0..target.height());
        pass.set_scissor_rect(0, rows.start, target.width(), rows.end - rows.start);
    }
    for (index, &group) in groups.iter().enumerate() {
        pass.set_bind_group(index as u32, group, &[]);
    }
    pass
}

pub fn draw(pass: &mut wgpu::RenderPass, pipeline: &RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}
