//! Choosing the patches of the land past the terrain's edge, which `place_far_land` in `render/terrain.wgsl` lays out.

use glam::Vec2;
use talweg_exact::ExactMath;
use talweg_scene::{Bounds, component};

use crate::Ground;
use crate::frustum::Frustum;
use crate::passes::PATCH_QUADS;

component! {
    /// Carries the land on to the horizon, in pictures only. What lies past the edge is made of reflections of the terrain.
    Horizon as "horizon" in Dressing, Single, Icon("mountain") {
        /// How high the far land stands, as a share of the terrain's own relief. At 0 it sinks to a plain, or under the sea.
        relief as "relief": f32 = 1.0, 0..=2;
    }
}

const QUADS_A_SIDE: u32 = 384;
const RINGS: u32 = 288;
/// How far the far land extends before it is a plain, in half widths of the terrain. Must match `REACH` in
/// `render/horizon.wgsl`.
const REACH: f32 = 9.0;
/// The most that `source_of` in `render/horizon.wgsl` multiplies the relief by.
const SWELL: f32 = 1.25;

pub fn far_patches(ground: &Ground, relief: f32, frustum: Frustum) -> Vec<[f32; 4]> {
    let half_size = ground.land.lattice.size_meters / 2.0;
    let (lowest, highest) = ground.height_range_meters;
    let heights = (lowest, lowest + (highest - lowest) * relief.max(1.0) * SWELL);
    let place = |side: usize, step: u32, ring: u32| {
        let along = 2.0 * step as f32 / QUADS_A_SIDE as f32 - 1.0;
        let out =
            if ring == RINGS { 1000.0 } else { REACH.exact_powf(ring.saturating_sub(1) as f32 / (RINGS - 2) as f32) };
        Vec2::from([(-along, -1.0), (1.0, -along), (along, 1.0), (-1.0, along)][side]) * out * half_size
    };
    let patch_starts = |count: u32| (0..count).step_by(PATCH_QUADS as usize);
    let mut patches = Vec::new();
    for ring in patch_starts(RINGS) {
        for side in 0..4_usize {
            for step in patch_starts(QUADS_A_SIDE) {
                let corners =
                    [0, 1, 2, 3].map(|at: u32| place(side, step + at % 2 * PATCH_QUADS, ring + at / 2 * PATCH_QUADS));
                let low = corners.into_iter().fold(Vec2::MAX, Vec2::min);
                let high = corners.into_iter().fold(Vec2::MIN, Vec2::max);
                if frustum.touches(Bounds::over(low, high, heights)) {
                    patches.push([step as f32, ring as f32, 1.0, side as f32]);
                }
            }
        }
    }
    patches
}
