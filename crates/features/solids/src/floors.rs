//! Where an upright line meets a mesh.

use glam::{Vec2, Vec3Swizzles};

use crate::placed_grid::Layout;
use talweg_scene::solid_mesh::{Level, SolidVertex};

const BUCKET_CELLS: f32 = 2.0;
const MAX_BUCKETS_A_SIDE: f32 = 512.0;

/// A floor, or a roof.
#[derive(Clone, Copy)]
pub struct Floor {
    pub height_meters: f32,
    /// The upward part of the triangle's normal, which is below 0 for a roof.
    pub upward: f32,
    /// Whether the surface is the land's own, as the height grid has it.
    pub is_land: bool,
}

/// The triangles that lie over each square of a grid.
pub struct TriangleIndex {
    layout: Layout,
    /// Where each square's triangles start in `triangles`, and then where the last one's end.
    starts: Vec<u32>,
    triangles: Vec<u32>,
}

fn corners_of(level: &Level, triangle: u32) -> [&SolidVertex; 3] {
    [0, 1, 2].map(|corner| &level.vertices[level.indices[3 * triangle as usize + corner] as usize])
}

impl TriangleIndex {
    pub fn new(level: &Level, corners_meters: [Vec2; 2]) -> Self {
        let side_meters = (corners_meters[1] - corners_meters[0]).max_element();
        let layout =
            Layout::over(corners_meters, (BUCKET_CELLS * level.cell_meters).max(side_meters / MAX_BUCKETS_A_SIDE));
        let mut entries = Vec::new();
        for triangle in 0..level.visible_count as u32 / 3 {
            let [a, b, c] = corners_of(level, triangle).map(|vertex| vertex.position.xz());
            let Some((first, last)) = layout.nearest(a.min(b).min(c)).zip(layout.nearest(a.max(b).max(c))) else {
                continue;
            };
            for row in first.1..=last.1 {
                entries.extend((first.0..=last.0).map(|column| (row * layout.dims.columns + column, triangle)));
            }
        }
        let mut starts = vec![0_u32; layout.dims.samples() + 1];
        for &(square, _) in &entries {
            starts[square] += 1;
        }
        for square in 1..starts.len() {
            starts[square] += starts[square - 1];
        }
        let mut triangles = vec![0; entries.len()];
        for (square, triangle) in entries {
            starts[square] -= 1;
            triangles[starts[square] as usize] = triangle;
        }
        Self { layout, starts, triangles }
    }

    /// The floors and roofs at a place, lowest first.
    pub fn floors_at(&self, level: &Level, xz_meters: Vec2) -> Vec<Floor> {
        let Some((column, row)) = self.layout.nearest(xz_meters) else { return Vec::new() };
        let square = row * self.layout.dims.columns + column;
        let mut floors = Vec::new();
        for &triangle in &self.triangles[self.starts[square] as usize..self.starts[square + 1] as usize] {
            let corners = corners_of(level, triangle);
            let [a, b, c] = corners.map(|vertex| vertex.position.xz() - xz_meters);
            let weights = glam::Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let area = weights.element_sum();
            if area == 0.0 || (weights * area).min_element() < 0.0 {
                continue;
            }
            let between = |value: fn(&SolidVertex) -> f32| weights.dot(corners.map(value).into()) / area;
            let [first, second, third] = corners.map(|vertex| vertex.position);
            floors.push(Floor {
                height_meters: between(|vertex| vertex.position.y),
                upward: (second - first).cross(third - first).normalize_or_zero().y,
                is_land: between(|vertex| vertex.own_share) < 0.25,
            });
        }
        floors.sort_by(|a, b| a.height_meters.total_cmp(&b.height_meters));
        floors
    }
}
