//! Plants and rocks of a few dozen triangles.

use glam::Vec3;
use talweg_core::Mesh;
use talweg_core::modelling::{BARK, add_lump, add_spindle, outward, random, vertex};

fn add_trunk(mesh: &mut Mesh, radius: f32) {
    add_spindle(mesh, 1, 5, vertex(Vec3::Y * 0.7, Vec3::Y, BARK), |_, side| {
        let out = outward(side as f32 / 5.0);
        vertex(out * radius - Vec3::Y * 0.1, out, BARK)
    });
}

pub fn conifer(tiers: usize, sides: usize) -> Mesh {
    const NEEDLES: Vec3 = Vec3::new(0.04, 0.082, 0.032);
    let mut mesh = Mesh::default();
    if tiers > 1 {
        add_trunk(&mut mesh, 0.028);
    }
    for tier in 0..tiers {
        let rise = tier as f32 / tiers as f32;
        let hem = 0.1 + 0.82 * rise;
        let radius = 0.23 * (1.0 - 0.9 * rise);
        let top = if tier + 1 == tiers { 1.0 } else { hem + 0.34 * (1.0 - 0.4 * rise) };
        // Branch tips catch the light and the heart of the tree is dark.
        let tip = vertex(Vec3::Y * top, Vec3::Y, NEEDLES * if tier + 1 == tiers { 1.1 } else { 0.35 });
        add_spindle(&mut mesh, 1, sides, tip, |_, side| {
            let out = outward((side as f32 + 0.5 * random(tier, side)) / sides as f32 + 0.37 * tier as f32);
            let reach = if tiers == 1 { 1.1 } else { 0.7 + 0.55 * random(side, tier + 20) };
            let shade = if tiers == 1 { 0.6 } else { reach * (0.8 + 0.5 * rise) };
            vertex(out * radius * reach + Vec3::Y * (hem - 0.07 * (reach - 0.7)), out + Vec3::Y * 0.6, NEEDLES * shade)
        });
    }
    mesh
}

pub fn broadleaf(clumps: usize, sides: usize) -> Mesh {
    const LEAVES: Vec3 = Vec3::new(0.085, 0.15, 0.035);
    let mut mesh = Mesh::default();
    if clumps > 1 {
        add_trunk(&mut mesh, 0.045);
    }
    for clump in 0..clumps {
        let (centre, radius) = match (clumps, clump) {
            (1, _) => (Vec3::Y * 0.58, 0.42),
            (_, 0) => (Vec3::Y * 0.73, 0.27),
            _ => (
                outward(clump as f32 * 0.382) * 0.22 + Vec3::Y * (0.44 + 0.2 * random(clump, 1)),
                0.17 + 0.07 * random(clump, 2),
            ),
        };
        add_lump(&mut mesh, centre, Vec3::splat(radius), sides, |position, direction| {
            vertex(position, direction + 2.0 * (position - Vec3::Y * 0.5), LEAVES * (0.3 + 0.9 * position.y))
        });
    }
    mesh
}

pub fn rock(sides: usize) -> Mesh {
    let mut mesh = Mesh::default();
    // With no normals, a rock is shaded flat, in facets.
    add_lump(&mut mesh, Vec3::Y * 0.2, Vec3::new(0.95, 0.65, 0.7), sides, |position, direction| {
        vertex(position, Vec3::ZERO, Vec3::new(0.27, 0.25, 0.23) * (0.85 + 0.25 * direction.y))
    });
    mesh
}

pub fn grass(blades: usize, half_width: f32) -> Mesh {
    const ROOT: Vec3 = Vec3::new(0.1, 0.22, 0.05);
    const TIP: Vec3 = Vec3::new(0.42, 0.62, 0.18);
    let mut mesh = Mesh::default();
    for blade in 0..blades {
        let out = outward(blade as f32 * 0.382);
        let across = out.cross(Vec3::Y);
        let height = 0.55 + 0.45 * random(blade, 3);
        let lean = 0.15 + 0.4 * random(blade, 4);
        let at = |t: f32, side: f32| {
            let position = out * (0.35 * random(blade, 5) + lean * t * t)
                + Vec3::Y * (height * t - 0.05)
                + across * side * half_width;
            // Grass is lit much as the ground under it is.
            vertex(position, Vec3::Y + 0.4 * out, ROOT.lerp(TIP, t))
        };
        let first = mesh.vertices.len() as u32;
        mesh.vertices.extend([at(0.0, -1.0), at(0.0, 1.0), at(0.55, -0.8), at(0.55, 0.8), at(1.0, 0.0)]);
        mesh.indices.extend([0, 1, 2, 2, 1, 3, 2, 3, 4].map(|corner| first + corner));
    }
    mesh
}
