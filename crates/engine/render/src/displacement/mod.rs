//! The fine mesh near the eye, which a material displaces.
//!
//! Within a ball around the eye it replaces the land and the solids. It is made on the CPU when the eye has moved or turned
//! by a step, and `render/displace.wgsl` moves its vertices for each new picture.

mod refine;

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use talweg_core::Key;
use talweg_exact::ExactMath;
use talweg_fields::Land;
use talweg_gpu::Gpu;
use talweg_scene::solid_mesh::{Level, SolidVertex};
use talweg_scene::{Bounds, Eye};
use wgpu::BufferUsages;

pub(crate) use refine::Focus;
use refine::Refined;

use crate::passes::SolidMesh;
use crate::{GpuScene, Quality};

/// However large the picture, edges are no shorter than this.
const LEAST_EDGE_RADIANS: f32 = 0.005;
/// The mesh's centre moves in steps of this share of its reach.
const STEP_SHARE: f32 = 1.0 / 128.0;
/// The view's axis is rounded to so many steps in a unit, which turns it by up to `TURN_RADIANS`.
const AXIS_STEPS: f32 = 6.0;
const TURN_RADIANS: f32 = 0.15;
/// The land is refined in squares of about this share of the reach, which are culled as one.
const SQUARE_SHARE: f32 = 1.0 / 8.0;
const TRIANGLES_A_PART: usize = 2048;
/// The most that a vertex moves, as a share of the reach. Must match `most` in `render/displace.wgsl`.
const MOST_SHARE: f32 = 0.05;

impl Focus {
    /// `None` if the scene displaces nothing.
    pub(crate) fn of(gpu_scene: &GpuScene, eye: &Eye, quality: Quality) -> Option<Self> {
        let radius_meters = gpu_scene.scenery.terrain.displacement_reach_meters;
        if gpu_scene.displacing.is_none() || gpu_scene.bounds_with_solids().distance_to(eye.position) >= radius_meters {
            return None;
        }
        let step_meters = STEP_SHARE * radius_meters;
        let centre = (eye.position / step_meters).round() * step_meters;
        let axis = (eye.forward * AXIS_STEPS).round().normalize();
        Some(Self {
            centre,
            radius_meters,
            edge_radians: (quality.pick(12.0, 9.0) * eye.pixel_radians).max(LEAST_EDGE_RADIANS),
            apex: centre - 3.0 * step_meters * axis,
            axis,
            cosine: (eye.half_extent.length().exact_atan2(1.0) + TURN_RADIANS).exact_cos(),
        })
    }

    /// Whether any of a box is within reach.
    pub(crate) fn touches(&self, bounds: Bounds) -> bool {
        bounds.distance_to(self.centre) < self.radius_meters
    }

    pub(crate) fn holds(&self, bounds: Bounds) -> bool {
        bounds.corners().iter().all(|corner| corner.distance(self.centre) < self.radius_meters)
    }
}

/// Triangles that are culled as one.
pub(crate) struct Part {
    pub indices: Range<u32>,
    pub bounds: Bounds,
    /// Whether they are the land's, and so have holes where solids are.
    pub is_land: bool,
}

pub(crate) struct DisplacedMesh {
    /// The keys of the ground and the solids, and the focus, that the mesh was made for.
    made_for: (Key, Focus),
    pub sources: wgpu::Buffer,
    pub vertex_count: usize,
    /// The vertices as they have been displaced, with the indices.
    pub mesh: SolidMesh,
    pub parts: Vec<Part>,
}

impl DisplacedMesh {
    /// The mesh for `focus`, which is `last` if that serves. `cell_radians` chooses the solids' levels of detail.
    pub fn following(last: Option<Self>, gpu: &Gpu, gpu_scene: &GpuScene, focus: Focus, cell_radians: f32) -> Self {
        let made_for = (Key::of(&(&gpu_scene.ground, &gpu_scene.solids)), focus);
        if let Some(last) = last.filter(|last| last.made_for == made_for) {
            return last;
        }
        let mut refined: Vec<_> =
            land_parts(&gpu_scene.ground.land, &focus).into_iter().map(|part| (part, true)).collect();
        for piece in
            gpu_scene.solids.iter().flat_map(|solids| &solids.pieces).filter(|piece| focus.touches(piece.piece.bounds))
        {
            let level = &piece.piece.levels[piece.level_from(focus.centre, cell_radians)];
            refined.extend(solid_parts(level, &focus).into_iter().map(|part| (part, false)));
        }
        // Close-ups fade with distance on the GPU, so the land that is drawn may lie that far from the CPU's.
        let margin =
            Vec3::splat(MOST_SHARE * focus.radius_meters) + Vec3::Y * gpu_scene.ground.close_ups.deviation_meters;
        let most_vertices = gpu.largest_binding_bytes() / size_of::<SolidVertex>();
        let mut vertices = Vec::new();
        let mut indices = Vec::new();
        let mut parts = Vec::new();
        for (part, is_land) in refined {
            if part.indices.is_empty() || vertices.len() + part.vertices.len() > most_vertices {
                continue;
            }
            let positions = || part.vertices.iter().map(|vertex| vertex.position);
            let bounds = Bounds {
                low: positions().fold(Vec3::MAX, Vec3::min) - margin,
                high: positions().fold(Vec3::MIN, Vec3::max) + margin,
            };
            parts.push(Part {
                indices: indices.len() as u32..(indices.len() + part.indices.len()) as u32,
                bounds,
                is_land,
            });
            indices.extend(part.indices.iter().map(|index| vertices.len() as u32 + index));
            vertices.extend_from_slice(&part.vertices);
        }
        let size_bytes = size_of_val(&*vertices).max(size_of::<SolidVertex>());
        Self {
            made_for,
            sources: gpu.buffer_of("vertices to displace", BufferUsages::STORAGE, &vertices),
            vertex_count: vertices.len(),
            mesh: SolidMesh {
                vertices: gpu.buffer("displaced vertices", BufferUsages::STORAGE | BufferUsages::VERTEX, size_bytes),
                indices: gpu.buffer_of("displaced indices", BufferUsages::INDEX, &indices),
            },
            parts,
        }
    }

    pub fn focus(&self) -> &Focus {
        &self.made_for.1
    }
}

/// The land within reach, in squares whose sides are halved onto the lines of its grid.
fn land_parts<'a>(land: &'a Land, focus: &'a Focus) -> Vec<Refined<'a>> {
    let cell = land.lattice.cell_meters();
    let side = cell * (SQUARE_SHARE * focus.radius_meters / cell.max_element()).exact_log2().round().exact_exp2();
    let [north_west, south_east] = land.corners_meters();
    let square_of = |xz: Vec2| ((xz.clamp(north_west, south_east) - north_west) / side).floor().as_ivec2();
    let [first, last] = [-focus.radius_meters, focus.radius_meters].map(|reach| square_of(focus.centre.xz() + reach));
    let squares: Vec<_> =
        (first.y..=last.y).flat_map(|row| (first.x..=last.x).map(move |column| [column, row])).collect();
    let refine = |[column, row]: [i32; 2]| {
        let mut part = Refined::new(focus, Some(land));
        let [a, b, c, d] = [[0, 0], [0, 1], [1, 1], [1, 0]].map(|[east, south]| {
            let xz = north_west + side * Vec2::new((column + east) as f32, (row + south) as f32);
            part.add_vertex(SolidVertex { position: land.ground_at(xz.min(south_east)), ..SolidVertex::default() })
        });
        part.add_triangle([a, b, c]);
        part.add_triangle([a, c, d]);
        part
    };
    squares.into_par_iter().map(refine).collect()
}

fn solid_parts<'a>(level: &Level, focus: &'a Focus) -> Vec<Refined<'a>> {
    let refine = |triangles: &[[u32; 3]]| {
        let mut part = Refined::new(focus, None);
        let mut numbers = FxHashMap::default();
        for corners in triangles {
            if !part.is_out_of_reach(corners.map(|index| level.vertices[index as usize].position)) {
                let corners = corners.map(|index| {
                    *numbers.entry(index).or_insert_with(|| part.add_vertex(level.vertices[index as usize]))
                });
                part.add_triangle(corners);
            }
        }
        part
    };
    level.visible_indices().as_chunks().0.par_chunks(TRIANGLES_A_PART).map(refine).collect()
}
