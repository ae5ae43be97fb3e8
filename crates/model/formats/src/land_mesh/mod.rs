//! The land as triangles: as few as keep within an error, with a normal map that puts the rest back.

mod glb;
mod simplify;
mod usd;
mod water;

use glam::{Vec2, Vec3};
pub use glb::write_meshes;
use talweg_core::{CancelFlag, Cancelled, Picture};
use talweg_fields::{Grid, HOLE, Land, Window};

const MAX_VERTICES: usize = 4_000_000;

#[derive(Debug)]
pub enum MeshError {
    TooFine,
    Cancelled,
}

impl From<Cancelled> for MeshError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl std::fmt::Display for MeshError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooFine => write!(
                f,
                "it would pass the limit of {MAX_VERTICES} vertices; allow a larger error, or cut it into tiles"
            ),
            Self::Cancelled => Cancelled.fmt(f),
        }
    }
}

/// Triangles with a linear colour at each vertex.
#[derive(Clone, Default)]
pub struct PaintedMesh {
    pub name: String,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub colours: Vec<Vec3>,
    pub roughness: f32,
    pub indices: Vec<u32>,
}

/// A column and a row of the grid.
type Sample = [i64; 2];

pub struct LandMesh<'a> {
    land: &'a Land,
    window: Window,
    origin_meters: Vec2,
    vertices: Vec<Sample>,
    /// Each triangle's indices into `vertices`, counter-clockwise from above.
    triangles: Vec<[u32; 3]>,
}

impl<'a> LandMesh<'a> {
    /// Triangulates `window`, so that no sample is further than `error_meters` above or below the mesh. Windows that
    /// share a border have the same vertices along it.
    pub fn new(land: &'a Land, window: Window, error_meters: f32, cancel: &CancelFlag) -> Result<Self, MeshError> {
        let kept = land.field(&HOLE).map(|hole| around_holes(hole, window)).unwrap_or_default();
        let (vertices, triangles) =
            simplify::triangulate(land.heights.read_back(), window, &kept, error_meters.into(), cancel)?;
        Ok(Self { land, window, origin_meters: Vec2::ZERO, vertices, triangles })
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// The mesh with its origin at this place, in place of the terrain's middle.
    pub fn measured_from(self, origin_meters: Vec2) -> Self {
        Self { origin_meters, ..self }
    }

    fn is_in_hole(&self, triangle: &[u32; 3]) -> bool {
        let mut corners = triangle.iter().map(|&index| self.vertices[index as usize]);
        self.land
            .field(&HOLE)
            .is_some_and(|hole| corners.any(|[column, row]| hole.at(column as usize, row as usize) > 0.5))
    }

    fn position(&self, [column, row]: Sample) -> Vec3 {
        let lattice = self.land.lattice;
        let sample = Vec2::new(column as f32, row as f32) + self.land.window.corner();
        let xz = (sample / lattice.dims.cells() - 0.5) * lattice.size_meters - self.origin_meters;
        Vec3::new(xz.x, self.land.heights.read_back().at(column as usize, row as usize), xz.y)
    }

    /// A sample is the middle of a texel.
    fn uv(&self, [column, row]: Sample) -> Vec2 {
        (Vec2::new(column as f32, row as f32) - (self.window.corner() - 0.5)) / (self.window.dims.cells() + 1.0)
    }

    fn normal(&self, [column, row]: Sample) -> Vec3 {
        self.land.normal(column as usize, row as usize)
    }

    /// The grid's normals in tangent space, as glTF has them: relative to the frame that is interpolated from the
    /// vertices.
    fn normal_map(&self) -> Picture {
        let width = self.window.dims.columns;
        let height = self.window.dims.rows;
        let mut pixels = vec![[0; 4]; width * height];
        for triangle in &self.triangles {
            let corners = triangle.map(|index| self.vertices[index as usize]);
            let normals = corners.map(|corner| self.normal(corner));
            let tangents = normals.map(tangent_of);
            for_each_sample(corners, |sample, weights| {
                let blend = |of: [Vec3; 3]| (0..3).map(|corner| of[corner] * weights[corner] as f32).sum::<Vec3>();
                let normal = blend(normals).normalize();
                let tangent = blend(tangents).reject_from_normalized(normal).normalize();
                let column = sample[0] as usize - self.window.first_column;
                let row = sample[1] as usize - self.window.first_row;
                let grid_normal = self.normal(sample);
                let relative =
                    Vec3::from_array([tangent, normal.cross(tangent), normal].map(|axis| axis.dot(grid_normal)));
                pixels[row * width + column] = talweg_core::normal_pixel(relative);
            });
        }
        Picture { width, height, pixels }
    }
}

/// The samples in and beside a hole. With a vertex at each of them, no triangle crosses the hole's edge.
fn around_holes(hole: &Grid, window: Window) -> Vec<Sample> {
    let dims = hole.dims();
    let around = |at: usize, len: usize| at.saturating_sub(1)..(at + 2).min(len);
    let is_near = |&(column, row): &(usize, usize)| {
        around(row, dims.rows).any(|y| hole.row(y)[around(column, dims.columns)].iter().any(|&value| value > 0.5))
    };
    window.samples().filter(is_near).map(|(column, row)| [column as i64, row as i64]).collect()
}

/// The direction east along the ground.
fn tangent_of(normal: Vec3) -> Vec3 {
    Vec3::new(normal.y, -normal.x, 0.0).normalize_or(Vec3::X)
}

/// Visits each sample in or on a triangle, with the weights of the corners there.
fn for_each_sample(corners: [Sample; 3], mut visit: impl FnMut(Sample, [f64; 3])) {
    // Each corner's weight, times twice the area, is `a * column + b * row + c`.
    let mut lines = [0, 1, 2].map(|corner| {
        let [x0, y0] = corners[(corner + 1) % 3];
        let [x1, y1] = corners[(corner + 2) % 3];
        [y0 - y1, x1 - x0, x0 * y1 - x1 * y0]
    });
    let area: i64 = lines.iter().map(|[.., c]| c).sum();
    lines = lines.map(|line| line.map(|part| part * area.signum()));
    let inverse_area = 1.0 / area.abs() as f64;
    let rows = corners.map(|[_, row]| row);
    for row in rows.into_iter().fold(i64::MAX, i64::min)..=rows.into_iter().fold(0, i64::max) {
        let mut first = 0_i64;
        let mut last = i64::MAX;
        for [a, b, c] in lines {
            match a.signum() {
                1 => first = first.max(-(b * row + c).div_euclid(a)),
                -1 => last = last.min((b * row + c).div_euclid(-a)),
                _ => {}
            }
        }
        for column in first..=last {
            let weights = lines.map(|[a, b, c]| (a * column + b * row + c) as f64 * inverse_area);
            visit([column, row], weights);
        }
    }
}
