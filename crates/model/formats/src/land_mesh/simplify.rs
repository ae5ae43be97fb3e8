//! Greedy insertion (Garland and Heckbert, 1995): add the worst-fitting sample to a Delaunay triangulation, and repeat.

use std::collections::BinaryHeap;

use spade::handles::{FaceHandle, FixedFaceHandle, FixedVertexHandle, InnerTag};
use spade::{DelaunayTriangulation, Point2, Triangulation};
use talweg_core::CancelFlag;
use talweg_fields::{Grid, Window};

use super::{MAX_VERTICES, MeshError, Sample, for_each_sample};

type Mesh = DelaunayTriangulation<Point2<f64>>;
type Face<'a> = FaceHandle<'a, InnerTag, Point2<f64>, (), (), ()>;

/// The worst sample of a triangle.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of the sample's error, which sort as positive floats do.
    error_bits: u64,
    sample: Sample,
    face: FixedFaceHandle<InnerTag>,
    /// The face's corners when it was measured. They show a stale candidate, since a face's handle outlives its shape.
    corners: [FixedVertexHandle; 3],
}

/// The mesh has a vertex at each of `kept`, whatever the error.
pub fn triangulate(
    heights: &Grid,
    window: Window,
    kept: &[Sample],
    error_meters: f64,
    cancel: &CancelFlag,
) -> Result<(Vec<Sample>, Vec<[u32; 3]>), MeshError> {
    let height = |[column, row]: Sample| f64::from(heights.at(column as usize, row as usize));
    let west = window.first_column as i64;
    let north = window.first_row as i64;
    let east = west + window.dims.columns as i64 - 1;
    let south = north + window.dims.rows as i64 - 1;
    let north_west = [west, north];
    let north_east = [east, north];
    let south_west = [west, south];
    let south_east = [east, south];

    let mut border = vec![north_west, north_east, south_west, south_east];
    for side in [[north_west, north_east], [south_west, south_east], [north_west, south_west], [north_east, south_east]]
    {
        border.extend(points_along(side, &height, error_meters));
    }
    border.extend_from_slice(kept);
    let mut mesh = Mesh::bulk_load(border.into_iter().map(point_of).collect()).expect("a grid's coordinates are small");

    let candidate = |face: Face| {
        let corners = face.positions().map(sample_of);
        let corner_heights = corners.map(height);
        let mut worst_error = error_meters;
        let mut worst_sample = None;
        for_each_sample(corners, |sample @ [column, row], weights| {
            let error =
                (height(sample) - (0..3).map(|corner| weights[corner] * corner_heights[corner]).sum::<f64>()).abs();
            let is_inside = west < column && column < east && north < row && row < south;
            if error > worst_error && is_inside && !corners.contains(&sample) {
                worst_error = error;
                worst_sample = Some(sample);
            }
        });
        let corners = face.vertices().map(|vertex| vertex.fix());
        Some(Candidate { error_bits: worst_error.to_bits(), sample: worst_sample?, face: face.fix(), corners })
    };
    let mut queue: BinaryHeap<_> = mesh.inner_faces().filter_map(candidate).collect();
    while let Some(Candidate { sample, face, corners, .. }) = queue.pop() {
        if mesh.face(face).vertices().map(|vertex| vertex.fix()) != corners {
            continue;
        }
        if mesh.num_vertices() >= MAX_VERTICES {
            return Err(MeshError::TooFine);
        }
        cancel.check()?;
        let added = mesh.insert_with_hint(point_of(sample), corners[0]).expect("a grid's coordinates are small");
        // Every triangle that an insertion changes has the new vertex for a corner.
        queue.extend(mesh.vertex(added).out_edges().filter_map(|edge| edge.face().as_inner()).filter_map(candidate));
    }
    // Rows run south, so counter-clockwise on the grid is clockwise from above.
    let indices = |face: Face| [2, 1, 0].map(|corner| face.vertices()[corner].fix().index() as u32);
    let vertices = mesh.vertices().map(|vertex| sample_of(vertex.position())).collect();
    let triangles = mesh.inner_faces().map(indices).collect();
    Ok((vertices, triangles))
}

/// The points that keep a side within the error. They depend on nothing but the side, so its two tiles agree.
fn points_along(side: [Sample; 2], height: &impl Fn(Sample) -> f64, error_meters: f64) -> Vec<Sample> {
    let mut points = Vec::new();
    let mut pending = vec![side];
    while let Some([from, to]) = pending.pop() {
        let steps = (to[0] - from[0]).max(to[1] - from[1]);
        let fit = |step: i64| {
            let sample = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) / steps * step);
            let straight = height(from) + (height(to) - height(from)) * step as f64 / steps as f64;
            ((height(sample) - straight).abs(), sample)
        };
        let worst = (1..steps).map(fit).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, sample)) = worst.filter(|&(error, _)| error > error_meters) {
            points.push(sample);
            pending.extend([[from, sample], [sample, to]]);
        }
    }
    points
}

fn point_of([column, row]: Sample) -> Point2<f64> {
    Point2::new(column as f64, row as f64)
}

fn sample_of(point: Point2<f64>) -> Sample {
    [point.x as i64, point.y as i64]
}
