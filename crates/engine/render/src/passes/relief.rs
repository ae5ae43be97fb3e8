//! The passes of `render/relief.wgsl`: slopes, mip levels and ambient occlusion.

use talweg_fields::Lattice;
use talweg_gpu::{Binding, Gpu};
use wgpu::BindingResource::TextureView as View;
use wgpu::{CommandEncoder, TextureUsages, TextureView};

use crate::Quality;
use crate::targets::HDR;

const BINDINGS: &[Binding] = &[Binding::Uniform, Binding::UnfilteredTexture, Binding::Target(HDR)];

talweg_core::gpu_struct! {
    #[wgsl("render/relief", Extent)]
    #[derive(Default)]
    struct Extent {
        size_meters: [f32; 2],
        directions: u32,
        steps: u32,
        holds_flow: u32,
        _padding: u32,
    }
}

/// How four texels become one in the next mip level.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MipFilter {
    Mean,
    /// The first channel holds flow, where a plain mean would lose rivers that are one sample wide.
    KeepFlow,
}

pub struct Relief {
    slopes: wgpu::ComputePipeline,
    halve: wgpu::ComputePipeline,
    occlusion: wgpu::ComputePipeline,
}

impl Relief {
    pub fn new(gpu: &Gpu, module: &wgpu::ShaderModule) -> Self {
        let [slopes, halve, occlusion] =
            ["slopes", "halve", "occlusion"].map(|entry| gpu.compute_pipeline(module, entry, &[BINDINGS]));
        Self { slopes, halve, occlusion }
    }

    pub fn slopes(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        heights: &TextureView,
        lattice: Lattice,
    ) -> TextureView {
        let texture = with_mip_levels(gpu, "slopes", [lattice.dims.columns as u32, lattice.dims.rows as u32]);
        let extent = Extent { size_meters: lattice.size_meters.to_array(), ..Extent::default() };
        dispatch(gpu, encoder, &self.slopes, extent, heights, &texture, 0);
        self.fill_mip_levels(gpu, encoder, &texture, MipFilter::Mean)
    }

    /// A texture of half floats, with its smaller levels computed from what `fill` puts in the largest.
    pub fn mipmapped(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        size: [u32; 2],
        fill: impl FnOnce(&wgpu::Texture),
    ) -> TextureView {
        let texture = with_mip_levels(gpu, "maps", size);
        fill(&texture);
        self.fill_mip_levels(gpu, encoder, &texture, MipFilter::KeepFlow)
    }

    pub fn openness(&self, gpu: &Gpu, heights: &TextureView, lattice: Lattice, quality: Quality) -> TextureView {
        let dims = lattice.dims.at_most(quality.pick(130, 1025));
        let texture =
            gpu.texture("openness", [dims.columns as u32, dims.rows as u32], HDR, 1, TextureUsages::STORAGE_BINDING);
        let extent = Extent {
            size_meters: lattice.size_meters.to_array(),
            directions: quality.pick(6, 10),
            steps: quality.pick(3, 6),
            ..Extent::default()
        };
        let mut encoder = gpu.encoder("openness");
        dispatch(gpu, &mut encoder, &self.occlusion, extent, heights, &texture, 0);
        gpu.queue.submit([encoder.finish()]);
        talweg_gpu::whole_view("openness", &texture)
    }

    fn fill_mip_levels(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        texture: &wgpu::Texture,
        filter: MipFilter,
    ) -> TextureView {
        let extent = Extent { holds_flow: (filter == MipFilter::KeepFlow).into(), ..Extent::default() };
        for level in 1..texture.mip_level_count() {
            dispatch(gpu, encoder, &self.halve, extent, &mip_level(texture, level - 1), texture, level);
        }
        talweg_gpu::whole_view("all mip levels", texture)
    }
}

fn with_mip_levels(gpu: &Gpu, label: &str, size: [u32; 2]) -> wgpu::Texture {
    gpu.texture(
        label,
        size,
        HDR,
        size[0].max(size[1]).ilog2() + 1,
        TextureUsages::STORAGE_BINDING | TextureUsages::COPY_DST,
    )
}

pub fn mip_level(texture: &wgpu::Texture, base_mip_level: u32) -> TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some("one mip level"),
        base_mip_level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

fn dispatch(
    gpu: &Gpu,
    encoder: &mut CommandEncoder,
    pipeline: &wgpu::ComputePipeline,
    extent: Extent,
    source: &TextureView,
    result: &wgpu::Texture,
    level: u32,
) {
    let bindings = gpu.bind(
        "relief",
        BINDINGS,
        &[gpu.uniform("relief extent", &extent).as_entire_binding(), View(source), View(&mip_level(result, level))],
    );
    let size = result.size().mip_level_size(level, result.dimension());
    let mut pass = talweg_gpu::begin_compute("relief", encoder);
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.dispatch_workgroups(size.width.div_ceil(8), size.height.div_ceil(8), 1);
}
