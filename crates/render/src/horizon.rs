//! Choosing the patches of the land past the terrain's edge, which `place_far_land` in `render/terrain.wgsl` lays out.

use glam::Vec2;
use talweg_core::Bounds;

use crate::Ground;
use crate::frustum::Frustum;
use crate::passes::PATCH_QUADS;

const QUADS_A_SIDE: u32 = 384;
const RINGS: u32 = 288;
/// In half widths of the terrain.
const REACH: f32 = 9.0;
/// The most that `source_of` swells the relief by.
const SWELL: f32 = 1.25;

pub fn far_patches(ground: &Ground, relief: f32, frustum: Frustum) -> Vec<[f32; 4]> {
    let half_size = ground.land.lattice.size_meters / 2.0;
    let (lowest, highest) = ground.height_range_meters;
    let heights = (lowest, lowest + (highest - lowest) * relief.max(1.0) * SWELL);
    let place = |side: usize, step: u32, ring: u32| {
        let along = 2.0 * step as f32 / QUADS_A_SIDE as f32 - 1.0;
        let out = if ring == RINGS { 1000.0 } else { REACH.powf(ring.saturating_sub(1) as f32 / (RINGS - 2) as f32) };
        Vec2::from([(-along, -1.0), (1.0, -along), (along, 1.0), (-1.0, along)][side]) * out * half_size
    };
    let firsts = |count: u32| (0..count).step_by(PATCH_QUADS as usize);
    let all = firsts(RINGS)
        .flat_map(|ring| (0..4).flat_map(move |side| firsts(QUADS_A_SIDE).map(move |step| (side, step, ring))));
    let is_seen = |&(side, step, ring): &(usize, u32, u32)| {
        let corners = [0, 1, 2, 3].map(|at| place(side, step + at % 2 * PATCH_QUADS, ring + at / 2 * PATCH_QUADS));
        let [low, high] =
            [corners.into_iter().fold(Vec2::MAX, Vec2::min), corners.into_iter().fold(Vec2::MIN, Vec2::max)];
        frustum.touches(Bounds::over(low, high, heights))
    };
    all.filter(is_seen).map(|(side, step, ring)| [step as f32, ring as f32, 1.0, side as f32]).collect()
}
