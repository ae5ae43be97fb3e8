//! The depths of lakes and rivers, as the water pass wants them.

use half::f16;
use talweg_core::Image;
use talweg_fields::{Grid, LAKE, Land, RIVER_WATER};
use talweg_gpu::Gpu;

use crate::targets::HDR;

/// The height of a lake's surface above the ground. It is negative on the bank, so that interpolation puts the shore
/// where the level meets the ground.
pub fn lake_above_ground(heights: &Grid, lakes: &Grid, column: usize, row: usize) -> f32 {
    if lakes.at(column, row) > 0.0 {
        return lakes.at(column, row);
    }
    let around = |at: usize, len: usize| at.saturating_sub(1)..(at + 2).min(len);
    let mut neighbours =
        around(row, lakes.dims().rows).flat_map(|y| around(column, lakes.dims().columns).map(move |x| (x, y)));
    let wet = neighbours.find(|&(x, y)| lakes.at(x, y) > 0.0);
    wet.map_or(0.0, |(x, y)| (heights.at(x, y) + lakes.at(x, y) - heights.at(column, row)).min(0.0))
}

/// The texture for `Ground::stream`, if the land has rivers. It replaces the map of lakes, so it holds the lakes too.
pub fn river_texture(gpu: &Gpu, land: &Land) -> Option<wgpu::TextureView> {
    let [depths, east, south] = RIVER_WATER.each_ref().map(|id| land.field(id));
    let depths = depths?;
    let east = east?;
    let south = south?;
    let lakes = land.field(&LAKE);
    let dims = land.lattice.dims;
    let dry_meters = -0.5 * land.lattice.cell_meters().min_element();
    let texels = Image::from_fn(dims.columns, dims.rows, |x, y| {
        let river = depths.at(x, y);
        let lake = lakes.map_or(0.0, |lakes| lakes.at(x, y));
        let depth = if lake > 0.0 {
            lake
        } else if river == 0.0 {
            dry_meters
        } else {
            river
        };
        [depth.clamp(-6e4, 6e4), east.at(x, y), south.at(x, y), f32::from(depth > 0.0)].map(f16::from_f32)
    });
    Some(gpu.texture_of("rivers", dims.into(), HDR, &[bytemuck::cast_slice(&texels.pixels)]))
}
