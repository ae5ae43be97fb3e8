//! The templates' models, each a few flat triangles that face east.

use glam::{Vec3, vec3};
use serde_json::json;

use crate::root;

pub fn write_all() -> anyhow::Result<()> {
    for (path, triangles) in [
        ("flock/bird.glb", bird()),
        ("trails/walker.glb", walker()),
        ("settlers/walker.glb", walker()),
        ("wolves/deer.glb", deer()),
        ("wolves/wolf.glb", wolf()),
        ("sluice/gate.glb", gate()),
        ("sluice/tower.glb", tower()),
        ("sluice/buoy.glb", buoy()),
        ("sluice/boat.glb", boat()),
    ] {
        talweg_platform::disk::write_bytes(&root().join("scenes").join(path), &glb(&triangles)?)?;
    }
    Ok(())
}

fn bird() -> Vec<[Vec3; 3]> {
    let half = |side: f32| {
        let wrist = vec3(0.5, 1.0, 1.4 * side);
        let tip = vec3(-0.7, 0.7, 3.0 * side);
        let rump = vec3(-0.5, 0.1, 0.0);
        let beak = vec3(1.1, 0.0, 0.0);
        let fork = vec3(-1.4, 0.2, 0.45 * side);
        [
            [beak, rump, vec3(0.3, 0.3, 0.35 * side)],
            [vec3(0.5, 0.2, 0.0), rump, wrist],
            [wrist, rump.lerp(wrist, 0.5), tip],
            [rump, fork.with_z(0.0), fork],
        ]
    };
    [half(1.0), half(-1.0)].concat().into_iter().flat_map(|[a, b, c]| [[a, b, c], [c, b, a]]).collect()
}

/// A cloak and a head, as a six-sided surface of revolution.
fn walker() -> Vec<[Vec3; 3]> {
    let outline = [(0.0, 0.24), (0.72, 0.15), (0.8, 0.04), (0.9, 0.1), (1.0, 0.03)];
    let point = |(height, radius): (f32, f32), side: u8| {
        glam::Quat::from_rotation_y(f32::from(side) * std::f32::consts::FRAC_PI_3) * vec3(radius, height, 0.0)
    };
    let quad = |pair: &[(f32, f32)], side: u8| {
        let a = point(pair[0], side);
        let b = point(pair[0], side + 1);
        let c = point(pair[1], side + 1);
        let d = point(pair[1], side);
        [[a, b, c], [a, c, d]]
    };
    outline.windows(2).flat_map(|pair| (0..6).flat_map(move |side| quad(pair, side))).collect()
}

/// The middle of one end of a beam, and half its depth and width there.
type End = ([f32; 3], f32, f32);

/// Beams that taper from one end to the other. Each lies in a plane of constant z.
fn beams(beams: &[[End; 2]]) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    for ends in beams {
        let across = Vec3::Z.cross(Vec3::from(ends[1].0) - Vec3::from(ends[0].0)).normalize();
        let [from, to] = ends.map(|(middle, depth, width)| {
            [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
                .map(|(up, side)| Vec3::from(middle) + up * depth * across + side * width * Vec3::Z)
        });
        let sides = (0..4).map(|corner| [from[corner], from[(corner + 1) % 4], to[(corner + 1) % 4], to[corner]]);
        for [a, b, c, d] in sides.chain([[from[3], from[2], from[1], from[0]], to]) {
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    triangles
}

fn legs(hip_height: f32, thickness: f32) -> Vec<[Vec3; 3]> {
    let leg = |(x, stride, z): (f32, f32, f32)| {
        [([x + stride, 0.0, z], thickness, thickness), ([x, hip_height, z], 2.5 * thickness, 1.5 * thickness)]
    };
    beams(&[(0.35, 0.12, 0.09), (0.35, -0.08, -0.09), (-0.4, -0.16, 0.09), (-0.4, 0.06, -0.09)].map(leg))
}

fn deer() -> Vec<[Vec3; 3]> {
    let body = [([-0.52, 0.85, 0.0], 0.15, 0.13), ([0.45, 0.83, 0.0], 0.19, 0.14)];
    let neck = [([0.36, 0.85, 0.0], 0.13, 0.09), ([0.62, 1.3, 0.0], 0.07, 0.06)];
    let head = [([0.55, 1.32, 0.0], 0.08, 0.07), ([0.88, 1.24, 0.0], 0.03, 0.03)];
    let ear = |z| [([0.58, 1.36, z], 0.035, 0.02), ([0.5, 1.56, 2.0 * z], 0.01, 0.01)];
    [beams(&[body, neck, head, ear(0.06), ear(-0.06)]), legs(0.8, 0.025)].concat()
}

fn wolf() -> Vec<[Vec3; 3]> {
    let body = [([-0.52, 0.6, 0.0], 0.12, 0.12), ([0.5, 0.6, 0.0], 0.2, 0.16)];
    let head = [([0.48, 0.68, 0.0], 0.15, 0.13), ([0.98, 0.66, 0.0], 0.03, 0.03)];
    let tail = [([-0.5, 0.66, 0.0], 0.03, 0.03), ([-0.98, 0.42, 0.0], 0.07, 0.06)];
    let ear = |z| [([0.6, 0.76, z], 0.05, 0.03), ([0.6, 0.94, z], 0.005, 0.005)];
    [beams(&[body, head, tail, ear(0.07), ear(-0.07)]), legs(0.55, 0.035)].concat()
}

/// A leaf with three ribs, which faces south.
fn gate() -> Vec<[Vec3; 3]> {
    let rib = |y| [([-0.7, y, 0.05], 0.04, 0.05), ([0.7, y, 0.05], 0.04, 0.05)];
    beams(&[[([0.0, 0.0, 0.0], 0.7, 0.04), ([0.0, 1.0, 0.0], 0.7, 0.04)], rib(0.1), rib(0.5), rib(0.9)])
}

/// The two piers and the lintel between which the gate slides.
fn tower() -> Vec<[Vec3; 3]> {
    let pier = |x| [([x, 0.0, 0.0], 0.08, 0.22), ([x, 0.95, 0.0], 0.07, 0.1)];
    beams(&[pier(-0.4), pier(0.4), [([-0.52, 0.95, 0.0], 0.05, 0.13), ([0.52, 0.95, 0.0], 0.05, 0.13)]])
}

fn buoy() -> Vec<[Vec3; 3]> {
    let part = |from: (f32, f32), to: (f32, f32)| [from, to].map(|(y, radius)| ([0.0, y, 0.0], radius, radius));
    beams(&[
        part((0.0, 0.2), (0.2, 0.3)),
        part((0.2, 0.3), (0.45, 0.04)),
        part((0.45, 0.03), (0.8, 0.03)),
        part((0.8, 0.12), (1.0, 0.12)),
    ])
}

fn boat() -> Vec<[Vec3; 3]> {
    let waist = ([0.1, 0.1, 0.0], 0.1, 0.24);
    let stern = [([-0.6, 0.12, 0.0], 0.08, 0.17), waist];
    let bow = [waist, ([0.7, 0.16, 0.0], 0.05, 0.01)];
    let sail = [([-0.15, 0.28, 0.0], 0.38, 0.008), ([0.12, 1.0, 0.0], 0.01, 0.008)];
    beams(&[stern, bow, sail])
}

fn glb(triangles: &[[Vec3; 3]]) -> anyhow::Result<Vec<u8>> {
    let corners = triangles.as_flattened();
    let [lowest, highest] =
        [Vec3::min, Vec3::max].map(|extreme| corners.iter().copied().reduce(extreme).unwrap_or_default().to_array());
    let bytes: Vec<u8> = corners.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
    let document = json!({
        "asset": { "version": "2.0" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": corners.len(), "min": lowest, "max": highest }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "byteLength": bytes.len() }],
    });
    // The writer works the length out.
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    Ok(gltf::Glb { header, json: serde_json::to_vec(&document)?.into(), bin: Some(bytes.into()) }.to_vec()?)
}
