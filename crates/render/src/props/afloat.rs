//! The models of things that move: what floats, one unit long from west to east, and a rain cloud of one unit's radius.

use glam::Vec3;
use talweg_core::Mesh;
use talweg_core::components::Hull;
use talweg_gpu::Gpu;

use super::models::{BARK, GpuModel, add_lump, add_spindle, outward, random, vertex};
use crate::passes::MeshMaterial;

const SAWN: Vec3 = Vec3::new(0.55, 0.38, 0.2);

impl GpuModel {
    pub fn floater(gpu: &Gpu, hull: Hull) -> Self {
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
        Self::new(gpu, &[mesh])
    }

    pub fn rain_cloud(gpu: &Gpu) -> Self {
        let mut mesh = Mesh::default();
        for lump in 0..46 {
            let away = (lump as f32 / 46.0).sqrt();
            let radius = (0.3 - 0.19 * away) * (0.75 + 0.5 * random(lump, 7));
            let centre = outward(lump as f32 * 0.382) * 0.72 * away
                + Vec3::Y * (0.5 * radius + 0.2 * (1.0 - away) * random(lump, 9));
            add_lump(&mut mesh, centre, Vec3::new(radius, 0.8 * radius, radius), 14, |position, direction| {
                // A cloud's lump is rounder than a rock's, and flat underneath.
                let position = position.lerp(centre + direction * radius * Vec3::new(1.0, 0.8, 1.0), 0.75);
                let shade = Vec3::new(0.3, 0.33, 0.39).lerp(Vec3::splat(0.85), (3.2 * position.y).clamp(0.0, 1.0));
                vertex(
                    position.with_y(position.y.max(0.15 * position.y)),
                    direction + 1.5 * position + 0.3 * Vec3::Y,
                    shade,
                )
            });
        }
        for streak in 0..260 {
            let top = outward(streak as f32 * 0.382) * 0.66 * random(streak, 11).sqrt()
                - Vec3::Y * 1.5 * random(streak, 12).powi(2);
            let first = mesh.vertices.len() as u32;
            let across = outward(random(streak, 13)) * 0.003;
            let corners = [top, top - 0.2 * Vec3::Y + across, top - 0.2 * Vec3::Y - across];
            mesh.vertices.extend(corners.map(|corner| vertex(corner, Vec3::Y, Vec3::new(0.75, 0.85, 1.0))));
            mesh.indices.extend([first, first + 1, first + 2]);
        }
        Self {
            material: MeshMaterial { kind: MeshMaterial::FOLIAGE, ..MeshMaterial::default() },
            ..Self::new(gpu, &[mesh])
        }
    }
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
