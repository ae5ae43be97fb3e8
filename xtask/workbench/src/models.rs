//! The templates' models, each a few flat triangles that face east.

use glam::{Vec3, vec3};
use serde_json::json;

use crate::root;

pub fn write_all() -> anyhow::Result<()> {
    for (path, triangles) in [("flock/bird.glb", bird()), ("trails/walker.glb", walker())] {
        talweg_desktop::disk::write_bytes(&root().join("scenes").join(path), &glb(&triangles)?)?;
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
