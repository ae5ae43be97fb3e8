//! What is drawn of a road: its surface, its bridges and the portals of its tunnels. The tunnels themselves are solids.

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_core::Mesh;
use talweg_core::modelling::{add_box, add_face};

use super::{Footing, Route, Station};

const ASPHALT: Vec3 = Vec3::new(0.075, 0.073, 0.072);
const PAINT: Vec3 = Vec3::new(0.7, 0.68, 0.6);
const GRAVEL: Vec3 = Vec3::new(0.24, 0.21, 0.17);
const STONE: Vec3 = Vec3::new(0.42, 0.39, 0.34);
/// The surface lies this many widths above the bed, so that the two never flicker.
const LIFT: f32 = 0.012;
const PIER_SPACING: f32 = 3.5;

/// A flat strip along the road. Its edges are given across and up from the middle of the surface, in widths.
type Strip = ([f32; 2], [f32; 2], Vec3);

/// The right half of each section. The left half mirrors it.
const SURFACE: [Strip; 3] =
    [([0.008, 0.0], [0.43, 0.0], ASPHALT), ([0.43, 0.0], [0.445, 0.0], PAINT), ([0.445, 0.0], [0.5, 0.0], ASPHALT)];
const SHOULDER: [Strip; 1] = [([0.5, 0.0], [0.62, -0.05], GRAVEL)];
const DECK: [Strip; 5] = [
    ([0.5, 0.0], [0.5, 0.11], STONE),
    ([0.5, 0.11], [0.55, 0.11], STONE),
    ([0.55, 0.11], [0.55, -0.06], STONE),
    ([0.55, -0.06], [0.35, -0.16], STONE),
    ([0.35, -0.16], [0.0, -0.16], STONE),
];

/// A station's own axes.
#[derive(Clone, Copy)]
struct Frame {
    origin: Vec3,
    /// Each of these is as long as the road is wide.
    right: Vec3,
    up: Vec3,
    ahead: Vec3,
}

impl Frame {
    fn point(&self, [across, up]: [f32; 2], ahead: f32) -> Vec3 {
        self.origin + across * self.right + up * self.up + ahead * self.ahead
    }
}

/// Adds a stone box between two corners, which are given across, up and ahead in widths.
fn add_block(mesh: &mut Mesh, frame: &Frame, corners: [[f32; 3]; 2]) {
    add_box(mesh, corners, STONE, |corner| frame.point([corner.x, corner.y], corner.z));
}

/// Adds a stone face with an arch through it. The tunnel lies ahead of `frame`.
fn add_portal(mesh: &mut Mesh, frame: &Frame) {
    const FRONT: f32 = -0.7;
    const BACK: f32 = 1.5;
    const TOP: f32 = 1.05;
    for side in [-1.0, 1.0] {
        add_block(mesh, frame, [[0.55 * side, -0.1, FRONT], [0.85 * side, TOP, BACK]]);
    }
    add_block(mesh, frame, [[-0.9, TOP, FRONT - 0.05], [0.9, 1.13, BACK]]);
    let on_arch = |step: usize| {
        talweg_exact::direction(step as f32 * std::f32::consts::PI / 12.0) * Vec2::new(0.55, 0.45) + 0.35 * Vec2::Y
    };
    for step in 0..12 {
        let [from, to] = [on_arch(step), on_arch(step + 1)].map(<[f32; 2]>::from);
        for ahead in [FRONT, BACK] {
            add_face(mesh, [from, [from[0], TOP], [to[0], TOP], to].map(|corner| frame.point(corner, ahead)), STONE);
        }
        let lining = [(from, FRONT), (from, BACK), (to, BACK), (to, FRONT)];
        add_face(mesh, lining.map(|(corner, ahead)| frame.point(corner, ahead)), STONE);
    }
}

impl Route {
    /// The road's mesh, measured from the terrain's middle. `offset_meters` is the terrain's pan.
    pub fn mesh(&self, offset_meters: Vec2) -> Mesh {
        let width = self.width_meters;
        let frame_at = |index: usize| {
            let [before, after] = [index.saturating_sub(1), (index + 1).min(self.stations.len() - 1)]
                .map(|index| self.stations[index].position.xz());
            let heading = (after - before).normalize_or(Vec2::X) * width;
            let origin = self.stations[index].position - Vec3::new(offset_meters.x, -LIFT * width, offset_meters.y);
            Frame {
                origin,
                right: Vec3::new(-heading.y, 0.0, heading.x),
                up: Vec3::Y * width,
                ahead: Vec3::new(heading.x, 0.0, heading.y),
            }
        };
        let mut mesh = Mesh::default();
        let mut along_meters = 0.0;
        let mut since_pier_meters = 0.0;
        for (index, ends) in self.stations.windows(2).enumerate() {
            let frames = [frame_at(index), frame_at(index + 1)];
            let has = |footing| ends.iter().any(|end: &Station| end.footing == footing);
            let length_meters = ends[0].distance_meters(&ends[1]);
            along_meters += length_meters;
            since_pier_meters = if has(Footing::Bridge) { since_pier_meters + length_meters } else { 0.0 };
            match [ends[0].footing, ends[1].footing].map(|footing| footing == Footing::Tunnel) {
                [false, true] => add_portal(&mut mesh, &frames[0]),
                [true, false] => add_portal(&mut mesh, &Frame { ahead: -frames[1].ahead, ..frames[1] }),
                [true, true] | [false, false] => {}
            }
            let is_dashed = (along_meters / (1.5 * width)).fract() < 0.4;
            let centre = ([0.0, 0.0], [0.008, 0.0], if is_dashed { PAINT } else { ASPHALT });
            let sides: &[Strip] = if has(Footing::Bridge) { &DECK } else { &SHOULDER };
            for (&(inner, outer, colour), side) in
                [centre].iter().chain(&SURFACE).chain(sides).flat_map(|strip| [(strip, 1.0), (strip, -1.0)])
            {
                let at = |end: usize, [across, up]: [f32; 2]| frames[end].point([side * across, up], 0.0);
                add_face(&mut mesh, [at(0, inner), at(0, outer), at(1, outer), at(1, inner)], colour);
            }
            let depth = (ends[0].position.y - ends[0].ground_meters) / width;
            if since_pier_meters >= PIER_SPACING * width && ends[1].footing == Footing::Bridge && depth > 0.2 {
                add_block(&mut mesh, &frames[0], [[-0.28, -depth - 1.0, -0.1], [0.28, -0.1, 0.1]]);
                since_pier_meters = 0.0;
            }
        }
        mesh
    }
}
