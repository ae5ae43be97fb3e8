//! Pieces from which the built-in meshes are made.

use std::f32::consts::TAU;

use glam::Vec3;
use talweg_exact::ExactMath;

use crate::{Mesh, Vertex, hash_u32, unit_float};

pub const BARK: Vec3 = Vec3::new(0.07, 0.045, 0.028);

/// A pseudo-random number from 0 to 1, which is the same for the same arguments.
pub fn random(a: usize, b: usize) -> f32 {
    unit_float(hash_u32((a * 7919 + b) as u32))
}

pub fn outward(turns: f32) -> Vec3 {
    Vec3::new((turns * TAU).exact_cos(), 0.0, (turns * TAU).exact_sin())
}

pub fn vertex(position: Vec3, normal: Vec3, colour: Vec3) -> Vertex {
    Vertex { position, normal: normal.normalize_or_zero(), colour, uv: [0.0; 2], alpha: 1.0, second_uv: [0.0; 2] }
}

/// Adds rings of `sides` vertices from the bottom up, joined to each other and closed by `tip`.
pub fn add_spindle(
    mesh: &mut Mesh,
    rings: usize,
    sides: usize,
    tip: Vertex,
    ring_vertex: impl Fn(usize, usize) -> Vertex,
) {
    let first = mesh.vertices.len();
    mesh.vertices.extend((0..rings * sides).map(|at| ring_vertex(at / sides, at % sides)).chain([tip]));
    let index = |ring: usize, side: usize| (first + (ring * sides + side % sides).min(rings * sides)) as u32;
    for (ring, side) in (0..rings * sides).map(|at| (at / sides, at % sides)) {
        mesh.indices.extend([index(ring, side), index(ring, side + 1), index(ring + 1, side)]);
        if ring + 1 < rings {
            mesh.indices.extend([index(ring, side + 1), index(ring + 1, side + 1), index(ring + 1, side)]);
        }
    }
}

/// Adds a lumpy ball. `colour` takes a vertex's position and direction from the centre.
pub fn add_lump(mesh: &mut Mesh, centre: Vec3, radii: Vec3, sides: usize, colour: impl Fn(Vec3, Vec3) -> Vertex) {
    let rings = sides / 2 + 1;
    let seed = mesh.vertices.len();
    add_spindle(mesh, rings, sides, colour(centre + Vec3::Y * radii.y, Vec3::Y), |ring, side| {
        let (up, level) = (-1.25 + 2.8 * ring as f32 / rings as f32).exact_sin_cos();
        let direction = outward((side as f32 - 0.5 * (ring % 2) as f32) / sides as f32) * level + Vec3::Y * up;
        colour(centre + direction * radii * (0.8 + 0.4 * random(seed + ring, side)), direction)
    });
}

/// Adds a flat face whose corners go round it. With no normals, it is shaded flat on whichever side is seen.
pub fn add_face<const N: usize>(mesh: &mut Mesh, corners: [Vec3; N], colour: Vec3) {
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend(corners.map(|corner| vertex(corner, Vec3::ZERO, colour)));
    mesh.indices.extend((2..N as u32).flat_map(|corner| [first, first + corner - 1, first + corner]));
}

/// Adds a box between two opposite corners. `place` takes each of its corners into the mesh's space.
pub fn add_box(mesh: &mut Mesh, corners: [[f32; 3]; 2], colour: Vec3, place: impl Fn(Vec3) -> Vec3) {
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let corner = |[u, v]: [usize; 2]| {
            let mut sides = [side; 3];
            sides[(axis + 1) % 3] = u;
            sides[(axis + 2) % 3] = v;
            place(Vec3::from([0, 1, 2].map(|axis| corners[sides[axis]][axis])))
        };
        add_face(mesh, [[0, 0], [1, 0], [1, 1], [0, 1]].map(corner), colour);
    }
}

/// The plain look of exported water, which the user will want to replace: a linear colour with its alpha, and a roughness.
pub const WATER_COLOUR: glam::Vec4 = glam::Vec4::new(0.02, 0.13, 0.15, 0.85);
pub const WATER_ROUGHNESS: f32 = 0.1;

/// Triangles that face up, and look like water.
pub fn water_mesh(positions: &[Vec3], indices: Vec<u32>) -> Mesh {
    let finish = crate::MeshFinish {
        roughness: WATER_ROUGHNESS,
        metallic: 0.0,
        emission: Vec3::ZERO,
        normal_scale: 1.0,
        occlusion_strength: 1.0,
        maps: Default::default(),
    };
    let vertices = positions.iter().map(|&position| vertex(position, Vec3::Y, WATER_COLOUR.truncate())).collect();
    Mesh { vertices, indices, finish: Some(finish), ..Mesh::default() }
}
