//! Reading the water out, as textures to draw or as grids. A tick does neither.

use half::f16;
use talweg_fields::{Dims, Grid};
use talweg_gpu::GpuError;
use talweg_scene::Pose;
use wgpu::BindingResource::TextureView;
use wgpu::TextureFormat::{R32Float, Rgba16Float};
use wgpu::{BufferUsages, TextureUsages};

use super::kernels::SHOW;
use super::{Cell, Soil, Water};

/// A copy of the water to draw from, which later ticks leave alone.
#[derive(Clone)]
pub struct WaterTextures {
    pub heights: wgpu::TextureView,
    /// Depth, velocity and wetness.
    pub stream: wgpu::TextureView,
    /// A `Pose` for each floater, as a vertex buffer.
    pub poses: Option<wgpu::Buffer>,
}

/// The water, read back as grids in metres.
pub struct WaterGrids {
    pub depths: Grid,
    /// How far the ground has risen.
    pub shifts: Grid,
    /// Sediment that is still in the water.
    pub loads: Grid,
    pub poses: Vec<Pose>,
}

/// How far the ground had risen at one time, to the quantum.
pub struct Shifts {
    pub(super) dims: Dims,
    pub(super) quantum_meters: f32,
    pub(super) quanta: Vec<i32>,
}

impl Shifts {
    pub fn meters_since(&self, earlier: Option<&Self>) -> Grid {
        let mut meters = Vec::with_capacity(self.quanta.len());
        for (index, now) in self.quanta.iter().enumerate() {
            let before = earlier.map_or(0, |earlier| earlier.quanta[index]);
            meters.push(now.wrapping_sub(before) as f32 * self.quantum_meters);
        }
        Grid::new(self.dims, meters)
    }
}

impl Water {
    pub fn textures(&self) -> Result<WaterTextures, GpuError> {
        let gpu = &self.kernels.gpu;
        let dims = self.bed.lattice.dims;
        gpu.scoped(|| {
            let size = [dims.columns as u32, dims.rows as u32];
            let [heights, stream] = [("carved heights", R32Float), ("stream", Rgba16Float)].map(|(label, format)| {
                let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
                talweg_gpu::whole_view(label, &gpu.texture(label, size, format, 1, usage))
            });
            let mut encoder = gpu.encoder("water frame");
            let mut pass = self.begin(&mut encoder);
            pass.set_bind_group(1, &gpu.bind("water frame", SHOW, &[TextureView(&heights), TextureView(&stream)]), &[]);
            self.over_grid(&mut pass, &self.kernels.show);
            drop(pass);
            let poses = self.floaters.as_ref().map(|floaters| {
                let copy = gpu.buffer("floater poses to draw", BufferUsages::VERTEX, floaters.poses.size() as usize);
                encoder.copy_buffer_to_buffer(&floaters.poses, 0, &copy, 0, None);
                copy
            });
            gpu.queue.submit([encoder.finish()]);
            WaterTextures { heights, stream, poses }
        })
    }

    /// The speeds toward the east and the south.
    pub fn velocities(&self) -> Result<[Grid; 2], GpuError> {
        let texels: Vec<[f16; 4]> =
            bytemuck::pod_collect_to_vec(&self.kernels.gpu.read_texture(self.textures()?.stream.texture())?);
        Ok([1, 2]
            .map(|part| Grid::new(self.bed.lattice.dims, texels.iter().map(|texel| texel[part].to_f32()).collect())))
    }

    pub(super) fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        let gpu = &self.kernels.gpu;
        let mut values = bytemuck::zeroed_vec(self.bed.lattice.dims.samples());
        gpu.read_buffer(gpu.encoder("water readback"), buffer, &mut values)?;
        Ok(values)
    }

    /// The poses of the floaters at `indices`. No others are read back.
    pub fn poses_of(&self, indices: &[u32]) -> Result<Vec<Pose>, GpuError> {
        let Some(floaters) = self.floaters.as_ref() else { return Ok(Vec::new()) };
        if indices.is_empty() {
            return Ok(Vec::new());
        }
        let gpu = &self.kernels.gpu;
        let mut poses = bytemuck::zeroed_vec(indices.len());
        let gathered = gpu.buffer("tracked poses", BufferUsages::empty(), size_of_val(&poses[..]));
        let mut encoder = gpu.encoder("tracked poses");
        let pose_bytes = size_of::<Pose>() as u64;
        for (&index, slot) in indices.iter().zip(0..) {
            encoder.copy_buffer_to_buffer(
                &floaters.poses,
                u64::from(index) * pose_bytes,
                &gathered,
                slot * pose_bytes,
                pose_bytes,
            );
        }
        gpu.read_buffer(encoder, &gathered, &mut poses)?;
        Ok(poses)
    }

    pub(super) fn all_poses(&self) -> Result<Vec<Pose>, GpuError> {
        match &self.floaters {
            Some(floaters) => floaters.read(&self.kernels.gpu),
            None => Ok(Vec::new()),
        }
    }

    pub fn depths(&self) -> Result<Grid, GpuError> {
        let meters = |cell: &Cell| cell.depth_quanta as f32 * self.uniform.quantum_meters;
        Ok(Grid::new(self.bed.lattice.dims, self.read(&self.cells)?.iter().map(meters).collect()))
    }

    pub fn snapshot(&self) -> Result<WaterGrids, GpuError> {
        let soils = self.read::<Soil>(&self.soils)?;
        let soil = self.uniform.soil_quantum_meters;
        let grid =
            |meters: &dyn Fn(usize) -> f32| Grid::new(self.bed.lattice.dims, (0..soils.len()).map(meters).collect());
        Ok(WaterGrids {
            depths: self.depths()?,
            shifts: grid(&|index| soils[index].shift_quanta as f32 * soil),
            loads: grid(&|index| soils[index].load_quanta as f32 * soil),
            poses: self.all_poses()?,
        })
    }
}
