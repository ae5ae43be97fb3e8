//! Choosing the land's patches: a quadtree whose quads stay about the same size on screen.
//!
//! `render/terrain.wgsl` morphs each level into the next before its reach ends, which hides both seams and changes.

use glam::{UVec2, Vec3};
use talweg_scene::{Bounds, Eye};

use crate::Ground;
use crate::frustum::Frustum;
use crate::passes::{PATCH_QUADS, Patches};

/// A level must reach this many of its own quads, or a patch could border a patch two levels away, and crack.
const MIN_REACH_QUADS: f32 = 96.0;

pub struct TerrainLod<'a> {
    ground: &'a Ground,
    eye: Vec3,
    pub finest_reach_meters: f32,
}

impl<'a> TerrainLod<'a> {
    pub fn new(ground: &'a Ground, eye: &Eye, quad_pixels: f32) -> Self {
        let reach_quads = (1.0 / (eye.pixel_radians * quad_pixels)).max(MIN_REACH_QUADS);
        Self {
            ground,
            eye: eye.position,
            finest_reach_meters: reach_quads * ground.land.lattice.cell_meters().max_element(),
        }
    }

    /// The patches within `frustum`, and their cut sides down to `base_meters`.
    pub fn patches(&self, frustum: Frustum, base_meters: f32) -> Patches {
        let cells = self.ground.land.lattice.dims.cells().as_uvec2();
        let mut patches = Patches { land: Vec::new(), sides: vec![[0.0, 0.0, 1.0, 4.0]], far: Vec::new() };
        // Each entry is a square of one patch's size at the given step.
        let mut pending = vec![(UVec2::ZERO, cells.max_element().div_ceil(PATCH_QUADS).next_power_of_two())];
        while let Some((corner, step)) = pending.pop() {
            let side_cells = step * PATCH_QUADS;
            let on_edges =
                [corner.y == 0, corner.x + side_cells >= cells.x, corner.y + side_cells >= cells.y, corner.x == 0];
            let mut bounds = self.ground.bounds_of(corner, side_cells);
            // Morphing moves vertices toward a coarser level's, which may lie in the patch next door.
            let parent = self.ground.bounds_of(corner / (2 * side_cells) * (2 * side_cells), 2 * side_cells);
            bounds.low.y = if on_edges.contains(&true) { base_meters } else { parent.low.y };
            bounds.high.y = parent.high.y;
            if corner.cmpge(cells).any() || !frustum.touches(bounds) {
                continue;
            }
            if step > 1 && self.distance_to(bounds) < self.finest_reach_meters * (step / 2) as f32 {
                pending.extend((0..4).map(|at| (corner + UVec2::new(at % 2, at / 2) * side_cells / 2, step / 2)));
                continue;
            }
            let patch = |side: usize| [corner.x as f32, corner.y as f32, step as f32, side as f32];
            patches.land.push(patch(0));
            patches.sides.extend((0..4).filter(|&side| on_edges[side]).map(patch));
        }
        patches
    }

    /// The distance from the eye to a patch. It uses the whole land's range of heights and not the patch's, since the
    /// vertex shader must get the same answer.
    fn distance_to(&self, mut bounds: Bounds) -> f32 {
        let (lowest, highest) = self.ground.height_range_meters;
        bounds.low.y = lowest;
        bounds.high.y = highest;
        bounds.distance_to(self.eye)
    }
}
