//! Grids as textures, without a way round through main memory.

use talweg_assets::field_texture;
use talweg_fields::{FieldId, SharedGrid};
use talweg_gpu::{Gpu, GpuError};
use wgpu::{TextureFormat, TextureUsages};

use crate::{DeviceGrid, Recorder};

/// `field_texture`, for a grid that may be on the device.
pub fn map_texture(gpu: &Gpu, id: &FieldId, grid: &SharedGrid) -> wgpu::TextureView {
    let Some(remote) = grid.remote::<DeviceGrid>() else { return field_texture(gpu, id, grid) };
    let is_exact =
        !matches!(id, FieldId::Mask(_)) && gpu.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
    let made = remote
        .device
        .record("textures", |recorder| Ok::<_, GpuError>(recorder.texture_of(id.name(), remote, is_exact)));
    made.unwrap_or_else(|_| field_texture(gpu, id, grid))
}

impl Recorder<'_> {
    /// Of whole floats if `is_exact`, and otherwise of half floats.
    pub fn texture_of(&self, label: &str, grid: &DeviceGrid, is_exact: bool) -> wgpu::TextureView {
        let format = if is_exact { TextureFormat::R32Float } else { TextureFormat::R16Float };
        let texture = self.gpu().texture(label, grid.dims.into(), format, 1, TextureUsages::COPY_DST);
        // A copy takes rows at multiples of 256 bytes, and no device need let a kernel write a texture of one half float.
        let texel_bytes = if is_exact { 4 } else { 2 };
        let row_bytes = (grid.dims.columns * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let rows = self.gpu().buffer("texels", wgpu::BufferUsages::STORAGE, row_bytes * grid.dims.rows);
        let entry = if is_exact { "pad_rows" } else { "pack_rows" };
        self.on_grid(grid.dims, [(row_bytes / 4) as f32; 4]).run(entry, &[("first", grid), ("words", &rows)]);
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
