//! Saving the water's state, and going back to it.

use talweg_fields::WaterBudget;
use talweg_gpu::GpuError;
use talweg_scene::Pose;

use super::{Cell, Launch, Soil, Tallies, Uniform, Water};

/// The water's whole state. Once that is restored, later ticks give the same bytes as they did before.
pub struct WaterSnapshot {
    cells: Vec<Cell>,
    faces: Vec<[f32; 4]>,
    soils: Vec<Soil>,
    launches: Vec<Launch>,
    poses: Vec<Pose>,
    uniform: Uniform,
    tallies: Tallies,
    earlier: WaterBudget,
}

impl WaterSnapshot {
    pub fn size_bytes(&self) -> usize {
        let of_grids = size_of_val(&*self.cells) + size_of_val(&*self.faces) + size_of_val(&*self.soils);
        of_grids + size_of_val(&*self.launches) + size_of_val(&*self.poses)
    }
}

impl Water {
    pub fn checkpoint(&self) -> Result<WaterSnapshot, GpuError> {
        Ok(WaterSnapshot {
            cells: self.read(&self.cells)?,
            faces: self.read(&self.faces)?,
            soils: self.read(&self.soils)?,
            launches: self.floaters.as_ref().map(|floaters| floaters.launches.clone()).unwrap_or_default(),
            poses: self.all_poses()?,
            uniform: self.uniform,
            tallies: self.tallies,
            earlier: self.earlier,
        })
    }

    /// Goes back to `saved`, which must be of this same water. The current bed and set of floaters are kept.
    pub fn restore(&mut self, saved: &WaterSnapshot) -> Result<(), GpuError> {
        let gpu = &self.kernels.gpu;
        gpu.queue.write_buffer(&self.cells, 0, bytemuck::cast_slice(&saved.cells));
        gpu.queue.write_buffer(&self.faces, 0, bytemuck::cast_slice(&saved.faces));
        gpu.queue.write_buffer(&self.soils, 0, bytemuck::cast_slice(&saved.soils));
        gpu.queue.write_buffer(&self.tally_buffer, 0, bytemuck::bytes_of(&saved.tallies));
        if let Some(floaters) = &self.floaters {
            floaters.place(gpu, &saved.launches, &saved.poses);
        }
        self.uniform = Uniform { sea_level_meters: self.uniform.sea_level_meters, ..saved.uniform };
        self.earlier = saved.earlier;
        self.refresh()
    }
}
