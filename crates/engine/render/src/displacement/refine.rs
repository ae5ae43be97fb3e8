//! Splitting triangles until they are small on the screen.
//!
//! Whether an edge is split depends on that edge alone. So two triangles agree on the edge that they share, and no crack opens.

use glam::{Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use talweg_fields::Land;
use talweg_scene::solid_mesh::SolidVertex;

/// The mesh gets no finer within this share of its reach. Must match `NEAREST_SHARE` in `render/displace.wgsl`.
const NEAREST_SHARE: f32 = 1.0 / 48.0;
/// Out of view, where they only cast shadows, edges may be this many times as long.
const OUT_OF_VIEW_FACTOR: f32 = 5.0;
/// Seen from above, land is followed down to edges of this share of the tolerance, and areas of this share of its square.
const LEAST_SHARE: f32 = 1.0 / 400.0;

/// Where the mesh is to be fine.
#[derive(Clone, Copy, PartialEq)]
pub struct Focus {
    pub centre: Vec3,
    pub radius_meters: f32,
    /// The longest that an edge may be, for each metre from the centre.
    pub edge_radians: f32,
    /// The cone that holds all that can be seen.
    pub apex: Vec3,
    pub axis: Vec3,
    pub cosine: f32,
}

impl Focus {
    fn tolerance_in_view_meters(&self, at: Vec3) -> f32 {
        self.edge_radians * at.distance(self.centre).max(NEAREST_SHARE * self.radius_meters)
    }

    fn tolerance_meters(&self, at: Vec3) -> f32 {
        let meters = self.tolerance_in_view_meters(at);
        let from_apex = at - self.apex;
        if from_apex.dot(self.axis) >= self.cosine * from_apex.length() { meters } else { OUT_OF_VIEW_FACTOR * meters }
    }

    /// The length of an edge that is too long, or else 0.
    fn excess(&self, from: Vec3, to: Vec3) -> f32 {
        let length = from.distance(to);
        if length > self.tolerance_meters((from + to) / 2.0) { length } else { 0.0 }
    }
}

/// Some refined triangles.
pub struct Refined<'a> {
    focus: &'a Focus,
    /// The land that new vertices lie on. Without one, they lie on their edges.
    land: Option<&'a Land>,
    pub vertices: Vec<SolidVertex>,
    pub indices: Vec<u32>,
    middles: FxHashMap<[u32; 2], u32>,
}

impl<'a> Refined<'a> {
    pub fn new(focus: &'a Focus, land: Option<&'a Land>) -> Self {
        Self { focus, land, vertices: Vec::new(), indices: Vec::new(), middles: FxHashMap::default() }
    }

    pub fn add_vertex(&mut self, vertex: SolidVertex) -> u32 {
        self.vertices.push(vertex);
        self.vertices.len() as u32 - 1
    }

    /// Whether no part of a triangle can be within reach.
    pub fn is_out_of_reach(&self, [a, b, c]: [Vec3; 3]) -> bool {
        let size_meters = a.distance(b).max(a.distance(c));
        // Between the corners of a large triangle, the land may have any height.
        let is_large = self.land.is_some() && size_meters > self.focus.radius_meters / 8.0;
        let offset = a - self.focus.centre;
        (if is_large { offset.xz().length() } else { offset.length() }) - size_meters > self.focus.radius_meters
    }

    pub fn add_triangle(&mut self, corners: [u32; 3]) {
        self.refine(corners, [true; 3]);
    }

    /// `may_split` is for the edge from each corner to the next.
    fn refine(&mut self, corners: [u32; 3], may_split: [bool; 3]) {
        let places = corners.map(|index| self.vertices[index as usize].position);
        if self.is_out_of_reach(places) {
            return;
        }
        let excesses = [0, 1, 2].map(|edge| {
            let [from, to] = [places[edge], places[(edge + 1) % 3]];
            let excess = self.focus.excess(from, to);
            if excess > 0.0 && may_split[edge] && !self.is_sheer(from, to) { excess } else { 0.0 }
        });
        let longest = (1..3).fold(0, |best, edge| if excesses[edge] > excesses[best] { edge } else { best });
        if excesses[longest] == 0.0 {
            self.indices.extend(corners);
            return;
        }
        let turned = [0, 1, 2].map(|step| (longest + step) % 3);
        let [from, to, opposite] = turned.map(|corner| corners[corner]);
        let middle = self.middle_of(from, to);
        // Where a short edge passes through a bump, the slivers beside it would be split without end. So a sliver's own
        // edges are split, as its neighbours split them, and the new edges within it are not.
        let may_split_new = !self.is_sliver(places);
        self.refine([from, middle, opposite], [true, may_split_new, may_split[turned[2]]]);
        self.refine([middle, to, opposite], [true, may_split[turned[1]], may_split_new]);
    }

    fn is_sheer(&self, from: Vec3, to: Vec3) -> bool {
        let middle = (from + to) / 2.0;
        let least_meters = LEAST_SHARE * self.focus.tolerance_in_view_meters(middle);
        // Far from the origin, there may be no float between the ends.
        let has_no_middle = [from.xz(), to.xz()].contains(&middle.xz());
        self.land.is_some() && (from.xz().distance(to.xz()) < least_meters || has_no_middle)
    }

    fn is_sliver(&self, [a, b, c]: [Vec3; 3]) -> bool {
        let tolerance_meters = self.focus.tolerance_in_view_meters(a);
        self.land.is_some()
            && (b - a).xz().perp_dot((c - a).xz()).abs() < LEAST_SHARE * tolerance_meters * tolerance_meters
    }

    fn middle_of(&mut self, from: u32, to: u32) -> u32 {
        let edge = [from.min(to), from.max(to)];
        // An edge has two triangles, so the second is the last to ask.
        if let Some(known) = self.middles.remove(&edge) {
            return known;
        }
        let [first, second]: [[f32; 12]; 2] = edge.map(|index| bytemuck::cast(self.vertices[index as usize]));
        let mut middle: SolidVertex =
            bytemuck::cast(std::array::from_fn::<_, 12, _>(|at| (first[at] + second[at]) / 2.0));
        if let Some(land) = self.land {
            middle.position = land.ground_at(middle.position.xz());
        }
        let index = self.add_vertex(middle);
        self.middles.insert(edge, index);
        index
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use glam::Vec2;
    use talweg_core::{hash_u32, unit_float};
    use talweg_fields::{Dims, Domain, Grid, Lattice};

    use super::*;

    #[test]
    fn refined_land_has_short_edges_and_no_crack() {
        for seed in 0..8 {
            let lattice = Lattice { dims: Dims::square(9), size_meters: Vec2::splat(40.0) };
            let heights =
                Grid::from_fn(lattice.dims, |x, y| 15.0 * unit_float(hash_u32(seed * 99 + (9 * y + x) as u32)));
            let land = Land::new(&Domain::whole(lattice, Vec2::ZERO), heights);
            let centre = Vec3::new(seed as f32, 18.0, -3.0);
            let focus =
                Focus { centre, radius_meters: 200.0, edge_radians: 0.05, apex: centre, axis: Vec3::X, cosine: 0.3 };
            let mut mesh = Refined::new(&focus, Some(&land));
            let [a, b, c, d] = [(-20.0, -20.0), (-20.0, 20.0), (20.0, 20.0), (20.0, -20.0)]
                .map(|xz| mesh.add_vertex(SolidVertex { position: land.ground_at(xz.into()), ..Default::default() }));
            mesh.add_triangle([a, b, c]);
            mesh.add_triangle([a, c, d]);

            let mut uses = HashMap::<_, u32>::new();
            for corners in mesh.indices.as_chunks::<3>().0 {
                let [a, b, c] = corners.map(|index| mesh.vertices[index as usize].position);
                let is_fine = [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| focus.excess(from, to) == 0.0);
                let plan_square_meters = (b - a).xz().perp_dot((c - a).xz()).abs() / 2.0;
                assert!(is_fine || plan_square_meters < 0.005, "{seed}: {a}, {b}, {c}");
                for first in 0..3 {
                    let ends = [corners[first], corners[(first + 1) % 3]];
                    *uses.entry([ends[0].min(ends[1]), ends[0].max(ends[1])]).or_default() += 1;
                }
            }
            assert!(uses.len() > 1000, "{}", uses.len());
            for (ends, count) in uses {
                let [from, to] = ends.map(|index| mesh.vertices[index as usize].position);
                assert!(count == 2 || (from + to).xz().abs().max_element() == 40.0, "{seed}: {from} to {to}");
            }
        }
    }
}
