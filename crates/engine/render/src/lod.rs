//! Choosing the land's patches: a quadtree whose quads stay about the same size on screen.
//!
//! `render/terrain.wgsl` morphs each level into the next before its reach ends, which hides both seams and changes.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use talweg_scene::{Bounds, Eye};

use crate::Ground;
use crate::close_ups::CloseUps;
use crate::displacement::Focus;
use crate::frustum::Frustum;
use crate::passes::{PATCH_QUADS, Patches};

/// A level must reach this many of its own quads, or a patch could border a patch two levels away, and crack.
const MIN_REACH_QUADS: f32 = 96.0;

pub struct TerrainLod<'a> {
    ground: &'a Ground,
    eye: Vec3,
    pub finest_reach_meters: f32,
    /// How far the eye counts as being above or below the land. It is one figure for all patches, since the vertex shader must get the same distances.
    pub height_meters: f32,
}

impl<'a> TerrainLod<'a> {
    pub fn new(ground: &'a Ground, eye: &Eye, quad_pixels: f32) -> Self {
        let reach_quads = (1.0 / (eye.pixel_radians * quad_pixels)).max(MIN_REACH_QUADS);
        let (lowest, highest) = ground.height_range_meters;
        let mut height_meters = (eye.position.y - eye.position.y.clamp(lowest, highest)).abs();
        if ground.close_ups.count > 0 {
            height_meters =
                height_meters.max(0.5 * (eye.position.y - ground.land.ground_at(eye.position.xz()).y).abs());
        }
        Self {
            height_meters,
            ground,
            eye: eye.position,
            finest_reach_meters: reach_quads * ground.land.lattice.cell_meters().max_element(),
        }
    }

    /// The patches within `frustum`, and their cut sides down to `base_meters`. `pieces` are the boxes of the solids, and
    /// `focus` is that of the displaced mesh.
    pub fn patches(&self, frustum: Frustum, base_meters: f32, pieces: &[Bounds], focus: Option<&Focus>) -> Patches {
        // Corners and steps are counted in the cells of the finest close-up.
        let in_a_cell = 1 << self.ground.close_ups.halvings;
        let cells = self.ground.land.lattice.dims.cells().as_uvec2() * in_a_cell;
        let mut patches = Patches { sides: vec![[0.0, 0.0, 1.0, 4.0]], ..Patches::default() };
        // Each entry is a square of one patch's size at the given step.
        let mut pending = vec![(UVec2::ZERO, cells.max_element().div_ceil(PATCH_QUADS).next_power_of_two())];
        while let Some((corner, step)) = pending.pop() {
            let side_cells = step * PATCH_QUADS;
            let on_edges =
                [corner.y == 0, corner.x + side_cells >= cells.x, corner.y + side_cells >= cells.y, corner.x == 0];
            let mut bounds = self.bounds_of(corner, side_cells);
            // Morphing moves vertices toward a coarser level's, which may lie in the patch next door.
            let parent = self.bounds_of(corner / (2 * side_cells) * (2 * side_cells), 2 * side_cells);
            bounds.low.y = if on_edges.contains(&true) { base_meters } else { parent.low.y };
            bounds.high.y = parent.high.y;
            if corner.cmpge(cells).any() || !frustum.touches(bounds) {
                continue;
            }
            if step > 1 && self.distance_to(bounds) < self.finest_reach_meters * (step / 2) as f32 / in_a_cell as f32 {
                pending.extend((0..4).map(|at| (corner + UVec2::new(at % 2, at / 2) * side_cells / 2, step / 2)));
                continue;
            }
            let [column, row, step] = [corner.x, corner.y, step].map(|count| count as f32 / in_a_cell as f32);
            let patch = |side: usize| [column, row, step, side as f32];
            let is_over = |piece: &Bounds| {
                piece.low.xz().cmple(bounds.high.xz()).all() && piece.high.xz().cmpge(bounds.low.xz()).all()
            };
            match focus {
                Some(focus) if focus.holds(bounds) => {}
                _ if focus.is_some_and(|focus| focus.touches(bounds)) || pieces.iter().any(is_over) => {
                    patches.opened.push(patch(0))
                }
                _ => patches.land.push(patch(0)),
            }
            patches.sides.extend((0..4).filter(|&side| on_edges[side]).map(patch));
        }
        patches
    }

    fn bounds_of(&self, corner: UVec2, side: u32) -> Bounds {
        let CloseUps { halvings, deviation_meters, .. } = self.ground.close_ups;
        let block_cells = (side >> halvings).max(PATCH_QUADS);
        let block = self.ground.bounds_of((corner >> halvings) / block_cells * block_cells, block_cells);
        let lattice = self.ground.land.lattice;
        let xz = |at: UVec2| {
            ((at.as_vec2() / (1 << halvings) as f32 / lattice.dims.cells()).min(Vec2::ONE) - 0.5) * lattice.size_meters
        };
        Bounds::over(xz(corner), xz(corner + side), (block.low.y - deviation_meters, block.high.y + deviation_meters))
    }

    fn distance_to(&self, mut bounds: Bounds) -> f32 {
        bounds.low.y = self.eye.y - self.height_meters;
        bounds.high.y = bounds.low.y;
        bounds.distance_to(self.eye)
    }
}
