//! Where a cell's vertex lies, by dual contouring (Ju and others, 2002): nearest to the surface's planes at the cell's
//! edges. That puts it on a crease or a corner, if the cell has one.

use glam::{Mat3, Vec3};

/// Normals that differ by less than 40° belong to one smooth face.
const LEAST_COSINE_OF_FACE: f32 = 0.766;
pub const MAX_FACES: usize = 4;
/// How strongly a vertex is drawn to the mean of its crossings, where the planes leave it free.
const DAMPING: f32 = 0.08;
/// How far a vertex may lie outside its cell, as a share of the cell. A crease can pass just beside the cell that sees it.
const OVERSHOOT: f32 = 0.3;

/// Where the surface crosses an edge of the lattice.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub position: Vec3,
    pub normal: Vec3,
    /// How fast the function grows along the normal. It is 1 for a true distance.
    pub steepness: f32,
    /// 0 where the surface is the land's, and 1 where a solid has made it.
    pub own_share: f32,
    /// Whether the surface is a piece's wall, deep in the rock.
    pub is_buried: bool,
}

#[derive(Clone, Copy)]
pub struct CellVertex {
    pub position: Vec3,
    pub mean_normal: Vec3,
    pub steepness: f32,
    pub own_share: f32,
    /// The normal of each smooth face that meets here.
    pub face_normals: [Vec3; MAX_FACES],
    pub face_count: u8,
    /// The face that each of the cell's edges belongs to.
    pub face_of_edge: [u8; 12],
}

impl CellVertex {
    /// The vertex of the cell between two corners. At least one of its edges must have a crossing.
    pub fn new(edges: &[Option<&Crossing>; 12], low: Vec3, high: Vec3) -> Self {
        let crossings = || edges.iter().flatten();
        let count = crossings().count() as f32;
        let mut position = crossings().map(|crossing| crossing.position).sum::<Vec3>() / count;
        let mut planes = Mat3::from_diagonal(Vec3::splat(DAMPING * count));
        for Crossing { normal, .. } in crossings() {
            planes += Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
        }
        // Each round takes most of the damping's pull out of the directions that the planes do fix.
        let inverse = planes.inverse();
        for _ in 0..4 {
            let pull = crossings().map(|crossing| crossing.normal * crossing.normal.dot(crossing.position - position));
            position += inverse * pull.sum::<Vec3>();
        }
        let slack = OVERSHOOT * (high - low).min_element();

        let mut sums = [Vec3::ZERO; MAX_FACES];
        let mut firsts = [Vec3::ZERO; MAX_FACES];
        let mut face_count = 0;
        let mut face_of_edge = [0; 12];
        for (face_of_edge, crossing) in face_of_edge.iter_mut().zip(edges) {
            let Some(Crossing { normal, .. }) = crossing else { continue };
            let alike = firsts[..face_count].iter().position(|first| first.dot(*normal) > LEAST_COSINE_OF_FACE);
            let face = alike.unwrap_or(face_count.min(MAX_FACES - 1));
            if face == face_count {
                firsts[face] = *normal;
                face_count += 1;
            }
            sums[face] += normal;
            *face_of_edge = face as u8;
        }
        let face_normals = sums.map(|sum| sum.normalize_or(Vec3::Y));
        Self {
            position: position.clamp(low - slack, high + slack),
            mean_normal: sums.iter().sum::<Vec3>().normalize_or(face_normals[0]),
            steepness: crossings().map(|crossing| crossing.steepness).sum::<f32>() / count,
            own_share: crossings().map(|crossing| crossing.own_share).sum::<f32>() / count,
            face_normals,
            face_count: face_count as u8,
            face_of_edge,
        }
    }
}
