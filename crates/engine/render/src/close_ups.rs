//! Windows of finer land, as `render/close_ups.wgsl` reads them.
//!
//! They are one storage buffer, since the least device has no texture to spare. Heights and slopes are kept as
//! differences from the whole map's, so a stroke that is being drawn on that shows through them.

use glam::Vec2;
use half::f16;
use rayon::prelude::*;
use talweg_exact::ExactMath;
use talweg_fields::{DEPOSIT, FLOW, Grid, Interpolation, LAKE, Land, RIVER_WATER};
use talweg_gpu::Gpu;

/// A close-up that follows the eye has faded out at this many of its cells from the eye.
pub const CLOSE_UP_REACH_CELLS: f32 = 310.0;

#[derive(Clone)]
pub(crate) struct CloseUps {
    pub buffer: wgpu::Buffer,
    pub count: u32,
    /// How many times the map's cells must be halved to be as fine as the finest close-up's.
    pub halvings: u32,
    /// No close-up lies further than this above or below the map's own heights.
    pub deviation_meters: f32,
}

impl CloseUps {
    /// `windows` are coarsest first, each with whether it follows the eye. Those that the device has no room for are left out.
    pub fn new(gpu: &Gpu, land: &Land, windows: &[(Land, bool)]) -> Self {
        let mut room =
            gpu.device.limits().max_storage_buffer_binding_size as usize / size_of::<[u32; 4]>() - 2 * windows.len();
        let mut windows: Vec<_> = windows.iter().rev().collect();
        windows.retain(|(window, _)| {
            room.checked_sub(window.window.dims.samples()).inspect(|&left| room = left).is_some()
        });

        let mut words = vec![[0; 4]; 2 * windows.len().max(1)];
        let mut deviation_meters = 0.0;
        for (index, (window, follows_eye)) in windows.iter().enumerate() {
            let cell = window.lattice.cell_meters();
            let corner = window.corners_meters()[0];
            let reach_meters = if *follows_eye { CLOSE_UP_REACH_CELLS * cell.min_element() } else { 1e12 };
            let dims = window.window.dims;
            words[2 * index] = [corner.x, corner.y, cell.x, cell.y].map(f32::to_bits);
            words[2 * index + 1] = [dims.columns as u32, dims.rows as u32, words.len() as u32, reach_meters.to_bits()];
            let samples = packed(land, window);
            deviation_meters =
                samples.iter().map(|sample| f32::from_bits(sample[0]).abs()).fold(deviation_meters, f32::max);
            words.extend(samples);
        }
        let fineness =
            windows.first().map_or(1.0, |(finest, _)| finest.lattice.dims.cells().x / land.lattice.dims.cells().x);
        Self {
            buffer: gpu.buffer_of("close-ups", wgpu::BufferUsages::STORAGE, &words),
            count: windows.len() as u32,
            halvings: (fineness.ceil() as u32).next_power_of_two().ilog2(),
            deviation_meters,
        }
    }
}

fn packed(land: &Land, window: &Land) -> Vec<[u32; 4]> {
    let region = window.domain().region();
    let whole: &Grid = land.heights.read_back();
    let under = region.covered_on(whole.dims());
    let coarse = |value: &(dyn Fn(usize, usize) -> f32 + Sync)| {
        let grid = Grid::from_fn(under.dims(), |x, y| value(under.window.first_column + x, under.window.first_row + y));
        grid.resample_between(under, region, Interpolation::Linear)
    };
    let coarse_heights = coarse(&|x, y| whole.at(x, y));
    let [east, south] =
        [0, 1].map(|axis| coarse(&|x, y| whole.gradient_and_curvature(x, y, land.lattice.cell_meters()).0[axis]));

    let heights: &Grid = window.heights.read_back();
    let cell = window.lattice.cell_meters();
    let [flow, deposit, lakes, rivers] = [FLOW, DEPOSIT, LAKE, RIVER_WATER[0].clone()].map(|id| window.field(&id));
    let halves = |pair: Vec2| {
        pair.clamp(Vec2::splat(-6e4), Vec2::splat(6e4))
            .to_array()
            .map(|value| u32::from(f16::from_f32(value).to_bits()))
    };
    let pair = |pair: Vec2| halves(pair)[0] | halves(pair)[1] << 16;
    let columns = region.dims().columns;
    let sample_at = |index: usize| {
        let [x, y] = [index % columns, index / columns];
        let value = |map: Option<&Grid>| map.map_or(0.0, |map| map.at(x, y));
        let (gradient, curvature) = heights.gradient_and_curvature(x, y, cell);
        let of_lakes = lakes.map_or(0.0, |lakes| crate::water_depths::lake_above_ground(heights, lakes, x, y));
        let water = match (of_lakes, value(rivers)) {
            (0.0, 0.0) => -0.5 * cell.min_element(),
            (0.0, river) => river,
            (lake, _) => lake,
        };
        [
            (heights.at(x, y) - coarse_heights.at(x, y)).to_bits(),
            pair(gradient - Vec2::new(east.at(x, y), south.at(x, y))),
            pair(Vec2::new(
                -curvature * cell.max_element(),
                flow.map_or(0.0, |flow| flow.at(x, y).max(1e-12).exact_log2()),
            )),
            pair(Vec2::new(value(deposit), water)),
        ]
    };
    (0..region.dims().samples()).into_par_iter().map(sample_at).collect()
}
