//! A grid in a storage buffer.

use std::sync::Arc;

use glam::Vec2;
use talweg_core::{Diagnostic, Keyed};
use talweg_fields::{Dims, Grid, Remote, SharedGrid, Window};
use talweg_gpu::{Gpu, GpuError};
use talweg_loader::{Loader, Memo};

use crate::{Kernels, Resource};

/// The most samples of a grid on the device. A pass holds about twenty grids at once, and nothing says how much memory
/// a card has. Twenty of this size take under 2 GiB, and the size leaves room for a tile of 4097 with its halo.
const MAX_SAMPLES: usize = 4608 * 4608;

/// One row of workgroups has room for this many threads.
const PLACES_AT_ONCE: usize = 1 << 21;

/// The graphics device, with the kernels that work on any grid. Clones share them.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Kernels>);

impl Device {
    pub const SHADER: &str = "compute/grids";

    pub fn load(loader: &mut Loader) -> Result<Keyed<Self>, Diagnostic> {
        Kernels::load(loader, Self::SHADER).map(|kernels| kernels.map(Self))
    }

    pub fn embedded(gpu: &Gpu) -> Result<Self, Diagnostic> {
        Kernels::embedded(gpu, Self::SHADER).map(Self)
    }

    pub fn gpu(&self) -> &Gpu {
        self.0.gpu()
    }

    /// Whether grids of this size can be worked on here.
    pub fn holds(&self, dims: Dims) -> bool {
        let fits_texture = dims.longer_side() <= self.gpu().device.limits().max_texture_dimension_2d as usize;
        // The 64 extra columns are for the padding that a texture's rows need.
        fits_texture
            && (dims.columns + 64) * dims.rows <= MAX_SAMPLES.min(self.gpu().largest_binding_bytes() / size_of::<f32>())
    }

    pub fn zeros(&self, dims: Dims) -> DeviceGrid {
        let buffer = self.gpu().buffer("grid", wgpu::BufferUsages::STORAGE, dims.samples() * size_of::<f32>());
        DeviceGrid { device: self.clone(), dims, buffer }
    }

    /// Like `of_shared`, but a grid in main memory is uploaded only once.
    pub fn memoised(&self, memo: &mut Memo, grid: &Keyed<SharedGrid>) -> DeviceGrid {
        // A memo belongs to one device, which therefore adds nothing to the key.
        let device = Keyed { key: Default::default(), value: self };
        memo.compute((device, grid), |(device, grid)| device.of_shared(grid)).value
    }

    pub fn upload(&self, grid: &Grid) -> DeviceGrid {
        DeviceGrid {
            device: self.clone(),
            dims: grid.dims(),
            buffer: self.gpu().buffer_of("grid", wgpu::BufferUsages::STORAGE, grid.values()),
        }
    }

    /// The device's copy of a grid, uploaded if there is none. Do not write to the copy, since others may hold it.
    pub fn of_shared(&self, grid: &SharedGrid) -> DeviceGrid {
        grid.remote().cloned().unwrap_or_else(|| self.upload(grid.read_back()))
    }
}

/// A grid in a storage buffer: four bytes a sample, north row first. Clones share the buffer.
#[derive(Clone)]
pub struct DeviceGrid {
    pub device: Device,
    pub dims: Dims,
    pub buffer: wgpu::Buffer,
}

impl DeviceGrid {
    /// Reads back part of the grid. The commands that write the grid must have been submitted.
    pub fn read_window(&self, window: Window) -> Result<Grid, GpuError> {
        let gpu = self.device.gpu();
        let row_bytes = (window.dims.columns * size_of::<f32>()) as u64;
        let staging = gpu.staging(row_bytes * window.dims.rows as u64);
        let mut encoder = gpu.encoder("grid readback");
        let rows_at_once = if window.dims.columns == self.dims.columns { window.dims.rows } else { 1 };
        for (row, index) in window.rows().step_by(rows_at_once).zip(0..) {
            let offset_bytes = ((row * self.dims.columns + window.first_column) * size_of::<f32>()) as u64;
            encoder.copy_buffer_to_buffer(
                &self.buffer,
                offset_bytes,
                &staging,
                index * row_bytes,
                row_bytes * rows_at_once as u64,
            );
        }
        gpu.read_staging(encoder, &staging, |bytes| Grid::new(window.dims, bytemuck::pod_collect_to_vec(bytes)))
    }
}

impl Remote for DeviceGrid {
    fn dims(&self) -> Dims {
        self.dims
    }

    fn read(&self, window: Window) -> Grid {
        match self.read_window(window) {
            Ok(grid) => grid,
            Err(cause) => {
                self.device.gpu().give_up(&cause);
                Grid::zeros(window.dims)
            }
        }
    }

    fn sample_each(&self, uvs: &[Vec2]) -> Vec<f32> {
        let mut values = vec![0.0; uvs.len()];
        let read = self.device.record("sampling", |recorder| -> Result<(), GpuError> {
            for (uvs, values) in uvs.chunks(PLACES_AT_ONCE).zip(values.chunks_mut(PLACES_AT_ONCE)) {
                let places = recorder.gpu().buffer_of("places", wgpu::BufferUsages::STORAGE, uvs);
                let launcher =
                    recorder.on_grid(Dims::new(uvs.len(), 1), self.dims.cells().extend(0.0).extend(0.0).to_array());
                let sampled = launcher.make("sample_each", &[("first", self), ("second", &places)]);
                recorder.read(&sampled.buffer, values)?;
            }
            Ok(())
        });
        if let Err(cause) = read {
            self.device.gpu().give_up(&cause);
        }
        values
    }
}

impl Resource for DeviceGrid {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        self.buffer.as_entire_binding()
    }
}

impl From<DeviceGrid> for SharedGrid {
    fn from(grid: DeviceGrid) -> Self {
        Self::of_remote(grid)
    }
}
