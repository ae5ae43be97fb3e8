//! Bringing results back to the CPU.

use std::sync::atomic::Ordering::Relaxed;

use futures_channel::oneshot;

use crate::{Gpu, GpuError};

impl Gpu {
    /// Submits `encoder`, then fills `values` from the start of `source`.
    pub fn read_buffer<T: bytemuck::Pod>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        values: &mut [T],
    ) -> Result<(), GpuError> {
        let staging = self.staging(size_of_val(values) as u64);
        encoder.copy_buffer_to_buffer(source, 0, &staging, 0, staging.size());
        self.read_staging(encoder, &staging, |bytes| bytemuck::cast_slice_mut(values).copy_from_slice(bytes))
    }

    /// The texels of a texture, top row first.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u8>, GpuError> {
        self.read_texels(texture, [0, 0], [texture.width(), texture.height()])
    }

    /// The texels of a rectangle of a texture, top row first. The rectangle's top left texel is at `x` and `y`.
    pub fn read_texels(
        &self,
        texture: &wgpu::Texture,
        [x, y]: [u32; 2],
        [width, height]: [u32; 2],
    ) -> Result<Vec<u8>, GpuError> {
        let row_bytes = width * texture.format().block_copy_size(None).unwrap_or(4);
        let padded_row_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let staging = self.staging(u64::from(padded_row_bytes) * u64::from(height));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row_bytes), ..Default::default() };
        let mut encoder = self.encoder("texture readback");
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &staging, layout },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        self.read_staging(encoder, &staging, |bytes| {
            bytes.chunks(padded_row_bytes as usize).map(|row| &row[..row_bytes as usize]).collect::<Vec<_>>().concat()
        })
    }

    /// The bytes that have been read back since the device was made.
    pub fn bytes_read_back(&self) -> u64 {
        self.bytes_read_back.load(Relaxed)
    }

    pub fn staging(&self, size: u64) -> wgpu::Buffer {
        self.bytes_read_back.fetch_add(size, Relaxed);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback staging"),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Submits `encoder`, which fills `staging`, then waits and gives the bytes to `read`.
    pub fn read_staging<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        staging: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, GpuError> {
        let (sender, receiver) = oneshot::channel();
        encoder.map_buffer_on_submit(staging, wgpu::MapMode::Read, .., move |mapped| _ = sender.send(mapped));
        self.scoped(|| self.finish(encoder))??;
        // Another thread's poll may be the one that runs the callback, a moment after ours returns.
        let mapped = crate::block_on(receiver).map_err(|error| GpuError::Lost(error.to_string()))?;
        mapped.map_err(|error| GpuError::Lost(error.to_string()))?;
        let view = staging.get_mapped_range(..).map_err(|error| GpuError::Lost(error.to_string()))?;
        Ok(read(&view))
    }
}
