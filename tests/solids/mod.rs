//! Solids, by the meshes that are exported and the pictures that are drawn.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod built_in;
mod exports;
mod meshes;
mod pictures;

use std::collections::BTreeMap;

use glam::Vec3;

use crate::support::{Project, elevation, scene_of};

/// Land of 200 m with cells of 2 m, whose height is the expression `height`.
fn land(height: &str, more: &str) -> Project {
    let project = Project::small(&elevation(height), "");
    let entities = format!(
        r#"(name: "terrain", terrain: (size: 200, resolution: 101), shader: "colour.wgsl"),
        (name: "ground", layer: (), shader: "elevation.wgsl"), {more}"#
    );
    project.write("scene.ron", scene_of(&entities));
    project.write("colour.wgsl", "fn colour(s: Surface) -> Material { return material(vec3f(0.5, 0.25, 0.125)); }");
    project
}

/// `land`, with a solid `rock` of 40 m whose distance is the expression `distance`.
fn with_solid(height: &str, distance: &str, more: &str) -> Project {
    let rock = r#"(name: "rock", solid: (size: (40, 40, 40), cells: 40), shader: "rock.wgsl"),"#;
    let project = land(height, &format!("{rock}{more}"));
    project.write("rock.wgsl", solid(distance));
    project
}

fn solid(distance: &str) -> String {
    format!("import talweg::sdf;\nfn solid(p: Point3) -> f32 {{\n    return {distance};\n}}\n")
}

#[derive(Debug, PartialEq)]
struct Triangles(Vec<[Vec3; 3]>);

/// Each mesh of a `.glb`, by its name.
fn meshes_in(project: &Project, file: &str) -> BTreeMap<String, Triangles> {
    let glb = gltf::Gltf::from_slice(&project.bytes(file)).unwrap();
    let triangles_of = |mesh: &gltf::Mesh| {
        let primitive = mesh.primitives().next().unwrap();
        let reader = primitive.reader(|_| glb.blob.as_deref());
        let positions: Vec<_> = reader.read_positions().unwrap().map(Vec3::from).collect();
        let corners: Vec<_> = reader.read_indices().unwrap().into_u32().map(|at| positions[at as usize]).collect();
        Triangles(corners.as_chunks().0.to_vec())
    };
    glb.meshes().map(|mesh| (mesh.name().unwrap().to_owned(), triangles_of(&mesh))).collect()
}

#[track_caller]
fn solids_of(project: &Project, flags: &str) -> BTreeMap<String, Triangles> {
    project.run(&format!("export . -o solids.glb --map solids {flags}")).succeeds();
    meshes_in(project, "solids.glb")
}

impl Triangles {
    /// Whether each edge is run along as often one way as the other.
    fn is_closed(&self) -> bool {
        let mut balances = BTreeMap::new();
        for triangle in &self.0 {
            let corners = triangle.map(|corner| corner.to_array().map(f32::to_bits));
            for side in 0..3 {
                let [from, to] = [corners[side], corners[(side + 1) % 3]];
                *balances.entry([from.min(to), from.max(to)]).or_insert(0) += from.cmp(&to) as i32;
            }
        }
        !self.0.is_empty() && balances.values().all(|&balance| balance == 0)
    }

    /// The heights at which an upright line meets the mesh, highest first.
    fn heights_at(&self, x: f32, z: f32) -> Vec<f32> {
        let mut heights = Vec::new();
        for &[a, b, c] in &self.0 {
            let area = |from: Vec3, to: Vec3| (from.x - x) * (to.z - z) - (from.z - z) * (to.x - x);
            let areas = Vec3::new(area(b, c), area(c, a), area(a, b));
            if areas.min_element() > 0.0 || areas.max_element() < 0.0 {
                heights.push(areas.dot(Vec3::new(a.y, b.y, c.y)) / areas.element_sum());
            }
        }
        heights.sort_by(|a, b| b.total_cmp(a));
        heights
    }
}
