//! The GPU versions of `Grid`'s operations, whose kernels are in `compute/grids.wgsl`.

use talweg_fields::{Dims, Grid, Interpolation, Patch, Region, Window};
use talweg_gpu::GpuError;

use crate::{DeviceGrid, Launcher, Recorder};

talweg_core::gpu_struct! {
    #[wgsl("compute/grids", Resampling)]
    struct Resampling {
        dims: [u32; 2],
        first_sample: [u32; 2],
        map_dims: [u32; 2],
        interpolation: u32,
        _padding: u32,
    }
}

impl Recorder<'_> {
    pub(crate) fn on_grid(&self, dims: Dims, numbers: [f32; 4]) -> Launcher<'_> {
        self.over(&self.0, dims).with("numbers", &numbers)
    }

    pub fn copied(&self, grid: &DeviceGrid) -> DeviceGrid {
        let copy = self.zeros(grid.dims);
        self.encode(|encoder| encoder.copy_buffer_to_buffer(&grid.buffer, 0, &copy.buffer, 0, None));
        copy
    }

    pub fn filled(&self, dims: Dims, value: f32) -> DeviceGrid {
        self.on_grid(dims, [value; 4]).make("fill", &[])
    }

    /// Each value plus `offset`, and then times `scale`.
    pub fn shifted_and_scaled(&self, grid: &DeviceGrid, offset: f32, scale: f32) -> DeviceGrid {
        self.on_grid(grid.dims, [offset, scale, 0.0, 0.0]).make("shift_and_scale", &[("first", grid)])
    }

    pub fn clamped(&self, grid: &DeviceGrid, low: f32, high: f32) -> DeviceGrid {
        self.on_grid(grid.dims, [low, high, 0.0, 0.0]).make("clamp_between", &[("first", grid)])
    }

    pub fn weighted_sum(
        &self,
        first: &DeviceGrid,
        first_weight: f32,
        second: &DeviceGrid,
        second_weight: f32,
    ) -> DeviceGrid {
        self.on_grid(first.dims, [first_weight, second_weight, 0.0, 0.0])
            .make("weighted_sum", &[("first", first), ("second", second)])
    }

    pub fn sum(&self, first: &DeviceGrid, second: &DeviceGrid) -> DeviceGrid {
        self.weighted_sum(first, 1.0, second, 1.0)
    }

    pub fn difference(&self, first: &DeviceGrid, second: &DeviceGrid) -> DeviceGrid {
        self.weighted_sum(first, 1.0, second, -1.0)
    }

    pub fn product(&self, first: &DeviceGrid, second: &DeviceGrid) -> DeviceGrid {
        self.over(&self.0, first.dims).make("multiply", &[("first", first), ("second", second)])
    }

    pub fn greater(&self, first: &DeviceGrid, second: &DeviceGrid) -> DeviceGrid {
        self.over(&self.0, first.dims).make("take_greater", &[("first", first), ("second", second)])
    }

    /// Blurs a grid with `passes` passes of a 1-2-1 filter along both axes.
    pub fn blurred(&self, grid: &DeviceGrid, passes: usize) -> DeviceGrid {
        let launcher = self.over(&self.0, grid.dims);
        let mut blurred = grid.clone();
        for _ in 0..passes {
            blurred = launcher.make("blur", &[("first", &blurred)]);
        }
        blurred
    }

    /// The lowest of each sample and its eight neighbours.
    pub fn shrunk(&self, grid: &DeviceGrid) -> DeviceGrid {
        self.over(&self.0, grid.dims).make("shrink", &[("first", grid)])
    }

    pub fn resampled(&self, grid: &DeviceGrid, from: Region, to: Region, how: Interpolation) -> DeviceGrid {
        let Window { first_column, first_row, dims } = from.window;
        let source = Resampling {
            dims: dims.into(),
            first_sample: [first_column as u32, first_row as u32],
            map_dims: from.map.into(),
            interpolation: how as u32,
            _padding: 0,
        };
        self.launcher(&self.0, to, [1.0; 2]).with("source", &source).make("resample", &[("first", grid)])
    }

    pub fn resampled_patch(&self, patch: &Patch, to: Region, how: Interpolation) -> DeviceGrid {
        self.resampled(&self.of_shared(&patch.grid), patch.region, to, how)
    }

    /// Uploads a grid that spans the map, and resamples it to `to`.
    pub fn resampled_upload(&self, grid: &Grid, to: Region, how: Interpolation) -> DeviceGrid {
        self.resampled(&self.upload(grid), Region::whole(grid.dims()), to, how)
    }

    /// The lowest and highest values. If any value is NaN, so is one of the two. This waits for the device.
    pub fn range(&self, grid: &DeviceGrid) -> Result<(f32, f32), GpuError> {
        let extremes = self.zeros(Dims::square(2));
        let mut words = [0_u32; 2];
        self.dispatch(
            &self.over(&self.0, grid.dims).bind_chunks("find_range", &[("first", grid), ("extremes", &extremes)]),
        );
        self.read(&extremes.buffer, &mut words)?;
        Ok((float_of_ordered(!words[0]), float_of_ordered(words[1])))
    }

    /// The lowest and the highest value of each square of `side` cells, in a row for each row of squares.
    pub fn block_ranges(&self, grid: &DeviceGrid, side: usize) -> Result<Vec<[f32; 2]>, GpuError> {
        let [across, down] = [0, 1].map(|axis| (grid.dims.along(axis) - 1).div_ceil(side));
        let result = self.zeros(Dims::new(2 * across, down));
        let mut ranges = vec![[0.0; 2]; across * down];
        let numbers = [side as f32, grid.dims.columns as f32, grid.dims.rows as f32, 0.0];
        self.on_grid(Dims::new(across, down), numbers)
            .run("find_block_ranges", &[("first", grid), ("result", &result)]);
        self.read(&result.buffer, &mut ranges)?;
        Ok(ranges)
    }
}

/// The inverse of `ordered` in `compute/extent.wgsl`.
pub fn float_of_ordered(ordered: u32) -> f32 {
    f32::from_bits(if ordered >> 31 == 1 { ordered ^ (1 << 31) } else { !ordered })
}
