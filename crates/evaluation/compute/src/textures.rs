//! Grids as textures, without a round trip through main memory.

use talweg_fields::{FieldId, SharedGrid};
use talweg_gpu::{Gpu, GpuError};
use talweg_loader::field_texture;
use wgpu::{TextureFormat, TextureUsages};

use crate::{DeviceGrid, Recorder};

/// Like `field_texture`, for a grid that may be on the device.
pub fn map_texture(gpu: &Gpu, id: &FieldId, grid: &SharedGrid) -> wgpu::TextureView {
    let Some(remote) = grid.remote::<DeviceGrid>() else { return field_texture(gpu, id, grid.read_back()) };
    let made = remote.device.record("textures", |recorder| Ok::<_, GpuError>(recorder.texture_of(id.name(), remote)));
    made.unwrap_or_else(|_| field_texture(gpu, id, grid.read_back()))
}

impl Recorder<'_> {
    pub fn texture_of(&self, label: &str, grid: &DeviceGrid) -> wgpu::TextureView {
        let texture = self.gpu().texture(label, grid.dims.into(), TextureFormat::R32Float, 1, TextureUsages::COPY_DST);
        // A copy takes rows at multiples of 256 bytes.
        let row_bytes = (grid.dims.columns * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let rows = self.gpu().buffer("texels", wgpu::BufferUsages::STORAGE, row_bytes * grid.dims.rows);
        self.on_grid(grid.dims, [(row_bytes / 4) as f32; 4]).run("pad_rows", &[("first", grid), ("words", &rows)]);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        self.encode(|encoder| {
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: &rows, layout },
                texture.as_image_copy(),
                texture.size(),
            )
        });
        talweg_gpu::whole_view(label, &texture)
    }
}
