//! One live process's field as a texture for another, without leaving the GPU.

use talweg_fields::FieldId;
use talweg_gpu::{Binding, Gpu};
use wgpu::{BufferUsages, TextureFormat};

use crate::plan::{FieldLocation, ProcessPlan};

const BINDINGS: &[Binding] = &[Binding::Uniform, Binding::Input, Binding::Storage];

talweg_core::gpu_struct! {
    #[wgsl("process/share", Source)]
    struct Source {
        dims: [u32; 2],
        stride: u32,
        offset: u32,
        row_pitch: u32,
        kind: u32,
    }
}

pub fn pipeline(gpu: &Gpu, module: &wgpu::ShaderModule) -> wgpu::ComputePipeline {
    gpu.compute_pipeline(module, "share", &[BINDINGS])
}

pub struct SharedField {
    source: wgpu::Buffer,
    texels: wgpu::Buffer,
    row_bytes: u32,
    pub texture: wgpu::Texture,
}

impl SharedField {
    /// `None` if `writer` has no such field.
    pub fn new(gpu: &Gpu, writer: &ProcessPlan, id: &FieldId) -> Option<Self> {
        let FieldLocation { stride, offset, number } = writer.locate(id)?;
        let row_bytes = (4 * writer.dims.columns as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let source = Source {
            dims: writer.dims.into(),
            stride: stride as u32,
            offset: offset as u32,
            row_pitch: row_bytes / 4,
            kind: number as u32,
        };
        Some(Self {
            source: gpu.uniform("shared field", &source),
            texels: gpu.buffer("shared texels", BufferUsages::STORAGE, row_bytes as usize * writer.dims.rows),
            row_bytes,
            texture: gpu.texture(
                id.name(),
                writer.dims.into(),
                TextureFormat::R32Float,
                1,
                wgpu::TextureUsages::COPY_DST,
            ),
        })
    }

    pub fn refresh(&self, gpu: &Gpu, pipeline: &wgpu::ComputePipeline, field_buffer: &wgpu::Buffer) {
        let mut encoder = gpu.encoder("share");
        let size = self.texture.size();
        let buffers = [&self.source, field_buffer, &self.texels].map(wgpu::Buffer::as_entire_binding);
        let mut pass = talweg_gpu::begin_compute("share", &mut encoder);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &gpu.bind("share", BINDINGS, &buffers), &[]);
        pass.dispatch_workgroups(size.width.div_ceil(64), size.height, 1);
        drop(pass);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.row_bytes), ..Default::default() };
        encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: &self.texels, layout },
            self.texture.as_image_copy(),
            size,
        );
        gpu.queue.submit([encoder.finish()]);
    }
}
