//! The land, as the GPU holds it.

use std::sync::OnceLock;

use glam::{UVec2, Vec2};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use talweg_core::{Grid, Land};
use talweg_gpu::Gpu;

use crate::eye::Bounds;
use crate::{Passes, Quality};

/// Larger grids are drawn from a coarser copy; no screen could show the difference.
const MOST_SAMPLES_A_SIDE: usize = 8193;
/// Cells along a side of the smallest square whose range of heights is kept.
const BLOCK_CELLS: usize = 16;

pub struct Ground {
    pub land: Land,
    pub height_range_meters: (f32, f32),
    pub(crate) heights: wgpu::TextureView,
    pub(crate) slopes: wgpu::TextureView,
    pub(crate) maps: wgpu::TextureView,
    /// By quality. The better one is costly on a software adapter, so each is made when it is first drawn.
    openness: [OnceLock<wgpu::TextureView>; 2],
    /// The range of heights in each block; then in each square of four blocks, and so on up to the whole.
    ranges: Vec<talweg_core::Image<(f32, f32)>>,
}

impl Ground {
    pub fn new(gpu: &Gpu, passes: &Passes, land: &Land) -> Self {
        let land = land.at_most(MOST_SAMPLES_A_SIDE.min(gpu.device.limits().max_texture_dimension_2d as usize));
        let size = [land.lattice.dims.columns as u32, land.lattice.dims.rows as u32];
        let heights =
            gpu.texture_of(size, wgpu::TextureFormat::R32Float, &[bytemuck::cast_slice(land.heights.values())]);
        let mut encoder = gpu.encoder();
        let slopes = passes.relief.slopes(gpu, &mut encoder, &heights, land.lattice);
        let maps =
            match [&land.flow, &land.wear, &land.deposit, &land.lakes, &land.flaws].iter().any(|map| map.is_some()) {
                true => passes.relief.mipmapped(gpu, &mut encoder, size, bytemuck::cast_slice(&pack_maps(&land))),
                // Some drivers compile a shader again for a texture whose size is a power of two.
                false => passes.relief.mipmapped(gpu, &mut encoder, [3, 3], &[0; 72]),
            };
        gpu.queue.submit([encoder.finish()]);
        let ranges = block_ranges(&land.heights);
        let height_range_meters = ranges[ranges.len() - 1].pixels[0];
        Self { land, height_range_meters, heights, slopes, maps, openness: Default::default(), ranges }
    }

    pub(crate) fn openness(&self, gpu: &Gpu, passes: &Passes, quality: Quality) -> &wgpu::TextureView {
        let best = self.openness[Quality::Full as usize].get();
        let compute = || passes.relief.openness(gpu, &self.heights, self.land.lattice, quality);
        best.unwrap_or_else(|| self.openness[quality as usize].get_or_init(compute))
    }

    /// The box around a square of cells, whose side is a power of two, at least 16, that its corner is a multiple of.
    pub(crate) fn bounds_of(&self, corner: UVec2, side_cells: u32) -> Bounds {
        let level = ((side_cells as usize / BLOCK_CELLS).ilog2() as usize).min(self.ranges.len() - 1);
        let block = corner / side_cells;
        let cells = self.land.lattice.dims.cells();
        let xz = |sample: UVec2| (sample.as_vec2().min(cells) / cells - 0.5) * self.land.lattice.size_meters;
        Bounds::over(xz(corner), xz(corner + side_cells), self.ranges[level].at(block.x as usize, block.y as usize))
    }

    pub(crate) fn height_at(&self, xz: Vec2) -> f32 {
        self.land.heights.sample(xz / self.land.lattice.size_meters + 0.5)
    }
}

fn block_ranges(heights: &Grid) -> Vec<talweg_core::Image<(f32, f32)>> {
    const EMPTY: (f32, f32) = (f32::MAX, f32::MIN);
    let widen = |a: (f32, f32), b: (f32, f32)| (a.0.min(b.0), a.1.max(b.1));
    let dims = heights.dims();
    let samples_of = |block: usize, len: usize| block * BLOCK_CELLS..((block + 1) * BLOCK_CELLS + 1).min(len);
    let [width, height] = [dims.columns, dims.rows].map(|len| (len - 1).div_ceil(BLOCK_CELLS));
    let finest = talweg_core::Image::from_fn(width, height, |x, y| {
        let values = samples_of(y, dims.rows).flat_map(|row| &heights.row(row)[samples_of(x, dims.columns)]);
        values.map(|&value| (value, value)).fold(EMPTY, widen)
    });
    let coarser = |finer: &talweg_core::Image<(f32, f32)>| {
        let of_four = |x: usize, y: usize| (0..4).map(|at| finer.at(2 * x + at % 2, 2 * y + at / 2)).fold(EMPTY, widen);
        (finer.pixels.len() > 1)
            .then(|| talweg_core::Image::from_fn(finer.width.div_ceil(2), finer.height.div_ceil(2), of_four))
    };
    std::iter::successors(Some(finest), coarser).collect()
}

/// The texels of `maps` in `render/scene.wgsl`.
fn pack_maps(land: &Land) -> Vec<f16> {
    let dims = land.lattice.dims;
    let mut texels = vec![f16::ZERO; 4 * dims.samples()];
    texels.par_chunks_mut(4 * dims.columns).enumerate().for_each(|(row, texels)| {
        let texel = |column: usize| {
            let value =
                |map: &Option<std::sync::Arc<Grid>>| map.as_ref().map_or(0.0, |map| map.at(column, row).min(6e4));
            let flow = land.flow.as_ref().map_or(0.0, |flow| flow.at(column, row).max(1e-12).log2());
            let wear = if value(&land.flaws) > 0.0 { -1.0 } else { value(&land.wear) };
            let lake = land.lakes.as_ref().map_or(0.0, |lakes| lake_above_ground(&land.heights, lakes, column, row));
            [flow, wear, value(&land.deposit), lake]
        };
        texels.convert_from_f32_slice((0..dims.columns).map(texel).collect::<Vec<_>>().as_flattened());
    });
    texels
}

/// Negative on the bank, so that interpolation puts the shore where the level meets the ground.
fn lake_above_ground(heights: &Grid, lakes: &Grid, column: usize, row: usize) -> f32 {
    if lakes.at(column, row) > 0.0 {
        return lakes.at(column, row);
    }
    let around = |at: usize, len: usize| at.saturating_sub(1)..(at + 2).min(len);
    let mut neighbours =
        around(row, lakes.dims().rows).flat_map(|y| around(column, lakes.dims().columns).map(move |x| (x, y)));
    let wet = neighbours.find(|&(x, y)| lakes.at(x, y) > 0.0);
    wet.map_or(0.0, |(x, y)| (heights.at(x, y) + lakes.at(x, y) - heights.at(column, row)).min(0.0))
}
