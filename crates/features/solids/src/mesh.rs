//! The closed mesh of a contour: a vertex in each cell, and a quad across each edge that the surface crosses.

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use talweg_fields::ease;
use talweg_graph::Result;
use talweg_scene::solid_mesh::{Level, SolidVertex};

use crate::contour::Contour;
use crate::sampler::{Distance, Sample};
use crate::vertex::{CellVertex, Crossing};

/// The gradient is measured over this share of a cell.
const GRADIENT_STEP_CELLS: f32 = 0.05;
/// A crevice is found by the distance at this many cells from the surface.
const CREVICE_CELLS: f32 = 3.0;
const ITEMS_A_TASK: usize = 1024;

/// An edge of the lattice, by its lower end and its axis.
type Edge = (IVec3, usize);

/// The two axes that follow `axis`, which are right-handed with it.
fn across(axis: usize) -> [IVec3; 2] {
    [IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]]
}

pub(crate) fn mesh_of(contour: &Contour, function: &dyn Distance, cell_meters: f32) -> Result<Level> {
    let is_crossed = |(start, axis): Edge| contour.is_rock(start) != contour.is_rock(start + IVec3::AXES[axis]);
    // Each edge belongs to the cell that has its lower end for a lowest corner.
    let mut edges = Vec::new();
    let mut edge_numbers = vec![[0; 3]; contour.cells.len()];
    for (&cell, numbers) in contour.cells.iter().zip(&mut edge_numbers) {
        for axis in (0..3).filter(|&axis| is_crossed((cell, axis))) {
            numbers[axis] = edges.len();
            edges.push((cell, axis));
        }
    }
    let crossings = crossings(contour, &edges, function, cell_meters)?;
    let vertex_of = |&cell: &IVec3| {
        let own_edges = std::array::from_fn(|index| {
            let axis = index / 4;
            let [first, second] = across(axis);
            let start = cell + first * (index as i32 & 1) + second * (index as i32 >> 1 & 1);
            is_crossed((start, axis)).then(|| &crossings[edge_numbers[contour.number_of(start)][axis]])
        });
        CellVertex::new(&own_edges, contour.lattice.point(cell), contour.lattice.point(cell + 1))
    };
    let cells: Vec<_> = contour.cells.par_iter().with_min_len(ITEMS_A_TASK).map(vertex_of).collect();

    let mut level = Level { cell_meters, ..Level::default() };
    let mut first_vertices = Vec::with_capacity(cells.len());
    for (cell, occlusion) in cells.iter().zip(occlusions(&cells, function, cell_meters)?) {
        first_vertices.push(level.vertices.len() as u32);
        let CellVertex { position, mean_normal, own_share, .. } = *cell;
        let vertex = SolidVertex { position, own_share, occlusion, mean_normal, ..SolidVertex::default() };
        let normals = &cell.face_normals[..cell.face_count.into()];
        level.vertices.extend(normals.iter().map(|&normal| SolidVertex { normal, ..vertex }));
    }
    let corner = |(start, axis): Edge, [along_first, along_second]: [i32; 2]| {
        let [first, second] = across(axis);
        let cell = start - first * along_first - second * along_second;
        (cell.y >= 0).then(|| {
            let number = contour.number_of(cell);
            let face = cells[number].face_of_edge[4 * axis + (along_first + 2 * along_second) as usize];
            first_vertices[number] + u32::from(face)
        })
    };
    let floor = add_floor_vertex(&mut level, contour);
    let mut buried = Vec::new();
    for (&edge, crossing) in edges.iter().zip(&crossings) {
        // Under the lattice there are no cells, and one vertex stands for them all.
        let mut quad = [[1, 1], [0, 1], [0, 0], [1, 0]].map(|offsets| corner(edge, offsets).unwrap_or(floor));
        if !contour.is_rock(edge.0) {
            quad.reverse();
        }
        let triangles = halves(&level, quad);
        let is_buried = crossing.is_buried || quad.contains(&floor);
        let indices = if is_buried { &mut buried } else { &mut level.indices };
        indices.extend(triangles.iter().filter(|[a, b, c]| a != b && b != c && c != a).flatten());
    }
    level.visible_count = level.indices.len();
    level.indices.append(&mut buried);
    Ok(level)
}

fn add_floor_vertex(level: &mut Level, contour: &Contour) -> u32 {
    let [x, _, z] = contour.lattice.0.each_ref().map(|planes| planes[0].midpoint(planes[planes.len() - 1]));
    let position = Vec3::new(x, contour.lattice.0[1][0], z);
    level.vertices.push(SolidVertex {
        position,
        normal: Vec3::NEG_Y,
        mean_normal: Vec3::NEG_Y,
        ..SolidVertex::default()
    });
    level.vertices.len() as u32 - 1
}

/// Cuts a quad along the diagonal that folds it least.
fn halves(level: &Level, quad: [u32; 4]) -> [[u32; 3]; 2] {
    let [a, b, c, d] = quad;
    let [at_a, at_b, at_c, at_d] = quad.map(|index| level.vertices[index as usize].position);
    let normal = |first: Vec3, second: Vec3, third: Vec3| (second - first).cross(third - first).normalize_or_zero();
    let is_flatter = normal(at_a, at_b, at_c).dot(normal(at_a, at_c, at_d))
        >= normal(at_b, at_c, at_d).dot(normal(at_b, at_d, at_a));
    if is_flatter { [[a, b, c], [a, c, d]] } else { [[b, c, d], [b, d, a]] }
}

/// Two points on either side of the surface, with their distances.
#[derive(Clone, Copy)]
struct Bracket([(Vec3, f32); 2]);

impl Bracket {
    fn crossing(self) -> Vec3 {
        let [(from, near), (to, far)] = self.0;
        from + (to - from) * (near / (near - far))
    }

    fn narrow(&mut self, point: Vec3, distance: f32) {
        let end = usize::from((distance < 0.0) != (self.0[0].1 < 0.0));
        self.0[end] = (point, distance);
    }
}

fn crossings(contour: &Contour, edges: &[Edge], function: &dyn Distance, cell_meters: f32) -> Result<Vec<Crossing>> {
    // Distances are clamped, or a function that leaps would put every guess at one end of its edge.
    let bracket_of = |&(start, axis): &Edge| {
        let ends = [start, start + IVec3::AXES[axis]];
        let length = contour.lattice.point(ends[0]).distance(contour.lattice.point(ends[1]));
        Bracket(ends.map(|end| (contour.lattice.point(end), contour.distance(end).clamp(-4.0 * length, 4.0 * length))))
    };
    let mut brackets: Vec<_> = edges.iter().map(bracket_of).collect();
    let guesses: Vec<_> = brackets.iter().map(|bracket| bracket.crossing()).collect();
    for ((bracket, &guess), sample) in brackets.iter_mut().zip(&guesses).zip(function.at(&guesses)?) {
        bracket.narrow(guess, sample.distance);
    }
    let step_meters = GRADIENT_STEP_CELLS * cell_meters;
    let around =
        |bracket: &Bracket| [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|way| bracket.crossing() + step_meters * way);
    let points: Vec<_> = brackets.iter().map(around).collect();
    let samples = function.at(points.as_flattened())?;
    let crossing_of = |((mut bracket, points), samples): ((Bracket, [Vec3; 4]), &[Sample])| {
        // Far from the origin, the steps that floats allow differ from the one that was asked for.
        let steps = Vec3::new(points[1].x, points[2].y, points[3].z) - points[0];
        let gradient = |value: fn(&Sample) -> f32| {
            (Vec3::from([1, 2, 3].map(|index| value(&samples[index]))) - value(&samples[0])) / steps
        };
        let [(from, near), (to, _)] = bracket.0;
        let outward = (to - from).normalize_or(Vec3::Y) * if near < 0.0 { 1.0 } else { -1.0 };
        bracket.narrow(points[0], samples[0].distance);
        let slope = gradient(|sample| sample.distance);
        let change = (samples[0].rock - samples[0].land).abs() / cell_meters;
        let tilt = gradient(|sample| sample.rock - sample.land).length();
        Crossing {
            position: bracket.crossing(),
            normal: slope.normalize_or(outward),
            steepness: slope.length().clamp(1e-6, 1e6),
            own_share: ease(if tilt.is_finite() { change + 2.0 * tilt } else { 1.0 }),
            is_buried: samples[0].rock - samples[0].distance < -2.0 * cell_meters,
        }
    };
    let each = brackets.into_par_iter().zip(points).zip(samples.par_chunks(4));
    Ok(each.with_min_len(ITEMS_A_TASK).map(crossing_of).collect())
}

/// For each vertex, how much nearer the rock is to a point off the surface than it would be on a plane.
fn occlusions(cells: &[CellVertex], function: &dyn Distance, cell_meters: f32) -> Result<Vec<f32>> {
    let reach_meters = CREVICE_CELLS * cell_meters;
    let is_own = |cell: &&CellVertex| cell.own_share > 0.0;
    let points: Vec<_> =
        cells.iter().filter(is_own).map(|cell| cell.position + reach_meters * cell.mean_normal).collect();
    let mut samples = function.at(&points)?.into_iter();
    let occlusion = |cell: &CellVertex| {
        let Some(sample) = is_own(&cell).then(|| samples.next()).flatten() else { return 0.0 };
        let openness = sample.rock / (reach_meters * cell.steepness.min(1.0));
        cell.own_share * (0.8 - openness).clamp(0.0, 0.8)
    };
    Ok(cells.iter().map(occlusion).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use talweg_core::{hash_u32, unit_float};

    use super::*;
    use crate::contour::Lattice;

    struct Function<F>(F, AtomicUsize);

    impl<F: Fn(Vec3) -> f32 + Sync> Distance for Function<F> {
        fn at(&self, points: &[Vec3]) -> Result<Vec<Sample>> {
            self.1.fetch_add(points.len(), Ordering::Relaxed);
            let distances = points.iter().map(|&point| self.0(point));
            Ok(distances.map(|distance| Sample { distance, rock: distance, land: 1e3 }).collect())
        }
    }

    /// The mesh within 1 of the origin, and how many points were sampled for it.
    fn meshed(cells: usize, function: impl Fn(Vec3) -> f32 + Sync) -> (Level, usize) {
        let cell = 2.0 / cells as f32;
        let lattice = Lattice([(); 3].map(|()| Lattice::planes([-1.0, 1.0], [-1.0, 1.0], cell, cell)));
        let function = Function(function, AtomicUsize::new(0));
        let contour = Contour::find(&lattice, &function).ok().flatten().unwrap();
        (mesh_of(&contour, &function, cell).ok().unwrap(), function.1.into_inner())
    }

    fn triangles(level: &Level) -> impl Iterator<Item = [Vec3; 3]> {
        level
            .indices
            .as_chunks()
            .0
            .iter()
            .map(|corners: &[u32; 3]| corners.map(|index| level.vertices[index as usize].position))
    }

    fn is_closed(level: &Level) -> bool {
        let mut balance = HashMap::<_, i32>::new();
        for corners in triangles(level).map(|corners| corners.map(|corner| corner.to_array().map(f32::to_bits))) {
            for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
                *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
            }
        }
        balance.values().all(|&count| count == 0)
    }

    fn volume(level: &Level) -> f32 {
        triangles(level).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn a_ball_has_its_volume_and_only_its_surface_is_visited() {
        let ball = |point: Vec3| point.length() - 0.8;
        let (level, coarse_count) = meshed(64, ball);
        assert!(is_closed(&level));
        assert!((volume(&level) / (4.0 / 3.0 * std::f32::consts::PI * 0.512) - 1.0).abs() < 2e-3, "{}", volume(&level));
        assert!(meshed(128, ball).1 < 9 * coarse_count / 2);
    }

    #[test]
    fn a_turned_cube_keeps_its_edges_and_the_normals_of_its_faces() {
        let turn = glam::Mat3::from_cols_array(&[0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6]);
        let cube = |point: Vec3| (turn * point).abs().max_element() - 0.5;
        let (level, _) = meshed(24, cube);
        assert!(is_closed(&level));
        // Vertices at the mean of their crossings would shave off over 1%.
        assert!((volume(&level) - 1.0).abs() < 3e-3, "{}", volume(&level));
        let surface = &level.vertices[..level.vertices.len() - 1];
        let is_blended = |vertex: &&SolidVertex| (turn * vertex.normal).abs().max_element() <= 0.999;
        for vertex in surface.iter().filter(is_blended) {
            let faces_within_a_cell = (turn * vertex.position).abs().cmpgt(Vec3::splat(0.5 - level.cell_meters));
            assert!(faces_within_a_cell.bitmask().count_ones() >= 2, "{}", vertex.position);
        }
        assert!(surface.iter().filter(is_blended).count() * 25 < surface.len());
    }

    #[test]
    fn a_sheet_thinner_than_a_coarse_cell_is_found_at_any_height() {
        for step in 0..8 {
            let middle = Vec3::Y * step as f32 / 64.0;
            let (level, _) = meshed(64, |point| ((point - middle).abs() - Vec3::new(0.6, 0.02, 0.6)).max_element());
            assert!((volume(&level) / (1.2 * 1.2 * 0.04) - 1.0).abs() < 0.05, "{step}: {}", volume(&level));
        }
    }

    #[test]
    fn any_function_gives_a_closed_and_finite_mesh() {
        let noise = |seed: u32, point: Vec3| {
            unit_float(point.to_array().iter().fold(seed, |bits, part| hash_u32(bits ^ part.to_bits()))) - 0.5
        };
        let functions: [&(dyn Fn(Vec3) -> f32 + Sync); 7] = [
            &|_| 1.0,
            &|_| -1.0,
            &|_| 0.0,
            &|point| noise(1, point),
            &|point| 3e38 * (2.0 * noise(2, point)),
            &|point| 1e-30 * (point.length() - 0.7),
            &|point| if point.length() < 0.7 { -1e9 } else { 1e-9 },
        ];
        for (index, function) in functions.into_iter().enumerate() {
            let (level, _) = meshed(16, function);
            assert!(is_closed(&level), "{index}");
            assert!(bytemuck::cast_slice::<_, f32>(&level.vertices).iter().all(|number| number.is_finite()), "{index}");
            assert!(level.vertices.iter().all(|vertex| vertex.position.abs().max_element() < 2.0), "{index}");
        }
    }
}
