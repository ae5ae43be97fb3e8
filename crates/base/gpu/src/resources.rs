//! Buffers, textures and samplers. Each takes a label, by which a graphics debugger and wgpu's errors name it.

use wgpu::{BufferUsages, TextureUsages};

use crate::Gpu;

impl Gpu {
    /// A zeroed buffer that can be copied to and from.
    pub fn buffer(&self, label: &str, usage: BufferUsages, size_bytes: usize) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            // wgpu binds nothing smaller than one element of an array.
            size: size_bytes.max(16).next_multiple_of(4) as u64,
            usage: usage | BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_of<T: bytemuck::Pod>(&self, label: &str, usage: BufferUsages, contents: &[T]) -> wgpu::Buffer {
        let buffer = self.buffer(label, usage, size_of_val(contents));
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }

    pub fn uniform<T: bytemuck::Pod>(&self, label: &str, contents: &T) -> wgpu::Buffer {
        self.buffer_of(label, BufferUsages::UNIFORM, std::slice::from_ref(contents))
    }

    /// The most bytes that one storage binding can hold.
    pub fn largest_binding_bytes(&self) -> usize {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) as usize
    }

    /// A texture that shaders can read, and that also has `usage`.
    pub fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        mip_level_count: u32,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    }

    /// A texture filled from tightly packed mip levels, largest first.
    pub fn texture_of(
        &self,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        mip_levels: &[&[u8]],
    ) -> wgpu::TextureView {
        let texture = self.texture(label, size, format, mip_levels.len() as u32, TextureUsages::COPY_DST);
        for (bytes, level) in mip_levels.iter().zip(0..) {
            self.write_mip_level(&texture, level, bytes);
        }
        whole_view(label, &texture)
    }

    pub fn write_mip_level(&self, texture: &wgpu::Texture, mip_level: u32, bytes: &[u8]) {
        let size = texture.size().mip_level_size(mip_level, texture.dimension());
        let bytes_per_row = Some(bytes.len() as u32 / (size.height * size.depth_or_array_layers));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(size.height) };
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            bytes,
            layout,
            size,
        );
    }

    /// A sampler that filters linearly within and between mip levels.
    pub fn sampler(&self, address_mode: wgpu::AddressMode) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some(&format!("linear, {address_mode:?}")),
            address_mode_u: address_mode,
            address_mode_v: address_mode,
            address_mode_w: address_mode,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    }

    /// A three-dimensional texture, from its slices one after another.
    pub fn volume_of(
        &self,
        label: &str,
        [width, height, depth]: [usize; 3],
        format: wgpu::TextureFormat,
        bytes: &[u8],
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: depth as u32 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D3,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        self.write_mip_level(&texture, 0, bytes);
        whole_view(label, &texture)
    }
}

pub fn whole_view(label: &str, texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}
