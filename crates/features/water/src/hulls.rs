//! The meshes of what floats, each one unit long from west to east.

use glam::Vec3;
use talweg_core::Mesh;
use talweg_core::modelling::{BARK, add_spindle, outward, vertex};
use talweg_scene::BuiltInShape;

use crate::Hull;

const SAWN: Vec3 = Vec3::new(0.55, 0.38, 0.2);

impl Hull {
    pub(crate) fn built_in_shape(self) -> &'static BuiltInShape {
        match self {
            Self::Log => &BuiltInShape { name: "log", mesh: || mesh_of(Hull::Log), is_translucent: false },
            Self::Barrel => &BuiltInShape { name: "barrel", mesh: || mesh_of(Hull::Barrel), is_translucent: false },
            Self::Boat => &BuiltInShape { name: "boat", mesh: || mesh_of(Hull::Boat), is_translucent: false },
        }
    }
}

fn mesh_of(hull: Hull) -> Mesh {
    let mut mesh = match hull {
        Hull::Log => revolved(&[
            (-0.5, 0.0, SAWN),
            (-0.5, 0.09, SAWN),
            (-0.49, 0.1, 3.0 * BARK),
            (0.49, 0.085, 4.0 * BARK),
            (0.5, 0.075, SAWN),
        ]),
        Hull::Barrel => {
            let colour = Vec3::new(0.6, 0.07, 0.03);
            let hoop = Vec3::splat(0.7);
            revolved(&[
                (-0.5, 0.0, hoop),
                (-0.5, 0.26, hoop),
                (-0.4, 0.3, colour),
                (0.0, 0.35, colour),
                (0.4, 0.3, colour),
                (0.5, 0.26, hoop),
            ])
        }
        Hull::Boat => boat(),
    };
    if hull != Hull::Boat {
        // Logs and barrels are modelled upright, and float on their sides.
        let lay = |part: Vec3| Vec3::new(part.y, -part.x, part.z);
        for point in &mut mesh.vertices {
            point.position = lay(point.position) + 0.03 * Vec3::Y;
            point.normal = lay(point.normal);
        }
    }
    mesh
}

/// A solid of revolution, from each ring's height, radius and colour.
fn revolved(rings: &[(f32, f32, Vec3)]) -> Mesh {
    let mut mesh = Mesh::default();
    let (top, _, colour) = rings[rings.len() - 1];
    add_spindle(&mut mesh, rings.len(), 8, vertex(Vec3::Y * top, Vec3::ZERO, colour), |ring, side| {
        let (height, radius, colour) = rings[ring];
        vertex(outward(side as f32 / 8.0) * radius + Vec3::Y * height, Vec3::ZERO, colour)
    });
    mesh
}

fn boat() -> Mesh {
    const WHITE: Vec3 = Vec3::splat(0.85);
    let outline = [(0.5, 0.0), (0.25, 0.14), (-0.1, 0.18), (-0.5, 0.13), (-0.5, -0.13), (-0.1, -0.18), (0.25, -0.14)];
    // From the keel up the outside, over the gunwale and down to the floor.
    let rings = [(-0.06, 0.6, WHITE), (0.13, 1.0, WHITE), (0.13, 0.86, SAWN), (0.04, 0.75, SAWN)];
    let mut mesh = Mesh::default();
    add_spindle(&mut mesh, rings.len(), outline.len(), vertex(Vec3::Y * 0.04, Vec3::ZERO, SAWN), |ring, side| {
        let (height, scale, colour) = rings[ring];
        let (x, z) = outline[side];
        vertex(Vec3::new(x * scale, height, z * scale), Vec3::ZERO, colour)
    });
    let first = mesh.vertices.len() as u32;
    let sail = [Vec3::new(0.15, 0.16, 0.0), Vec3::new(0.15, 0.95, 0.0), Vec3::new(-0.4, 0.2, 0.16)];
    mesh.vertices.extend(sail.map(|corner| vertex(corner, Vec3::ZERO, WHITE)));
    mesh.indices.extend([first, first + 1, first + 2]);
    mesh
}
