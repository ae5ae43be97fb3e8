//! What passes between the water and live solvers and agents. None of it leaves the GPU.

use talweg_gpu::{Gpu, GpuError};
use wgpu::BindingResource::TextureView;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::Water;
use super::kernels::SENSE;

/// Depth and velocity, as `water/sense.wgsl` writes them.
pub struct SensedWater {
    pub running: wgpu::TextureView,
    pub with_sea: wgpu::TextureView,
}

impl SensedWater {
    pub fn new(gpu: &Gpu, water: &Water) -> Result<Self, GpuError> {
        let size = water.bed.lattice.dims.into();
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let texture =
            |label| talweg_gpu::whole_view(label, &gpu.texture(label, size, TextureFormat::Rgba16Float, 1, usage));
        gpu.scoped(|| Self { running: texture("running water"), with_sea: texture("running water and sea") })
    }
}

impl Water {
    pub fn sense(&self, SensedWater { running, with_sea }: &SensedWater) {
        let gpu = &self.kernels.gpu;
        let mut encoder = gpu.encoder("sense water");
        let mut pass = self.begin(&mut encoder);
        pass.set_bind_group(1, &gpu.bind("sense water", SENSE, &[running, with_sea].map(TextureView)), &[]);
        self.over_grid(&mut pass, &self.kernels.sense);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }

    /// Lets `shift` add to the bed's heights, in place of what it added last time. `shift` is given a buffer of two
    /// floats for each sample, of which the height is the first.
    pub fn shift_bed(&mut self, shift: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Result<(), GpuError> {
        let gpu = &self.kernels.gpu;
        let rocks = &self.rocks;
        gpu.scoped(|| {
            let mut encoder = gpu.encoder("shift bed");
            let unshifted = self.unshifted_rocks.get_or_insert_with(|| {
                let copy = gpu.buffer("unshifted rock", BufferUsages::empty(), rocks.size() as usize);
                encoder.copy_buffer_to_buffer(rocks, 0, &copy, 0, None);
                copy
            });
            encoder.copy_buffer_to_buffer(unshifted, 0, rocks, 0, None);
            shift(&mut encoder, rocks);
            gpu.queue.submit([encoder.finish()]);
        })?;
        self.refresh()
    }
}
