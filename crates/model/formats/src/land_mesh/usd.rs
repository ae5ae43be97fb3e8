//! A land mesh as a layer of OpenUSD.

use std::io::{self, Write};

use glam::Vec3;
use talweg_core::modelling::{vertex, water_mesh};
use talweg_core::{Mesh, Vertex};

use super::{LandMesh, PaintedMesh, Sample};
use crate::UsdWriter;

impl LandMesh<'_> {
    /// Like `write_glb`. `albedo_file` covers this mesh's window, and lies beside the layer.
    pub fn write_usd(&self, file: &mut impl Write, albedo_file: &str, solids: &[PaintedMesh]) -> io::Result<()> {
        let vertex_at = |&sample: &Sample| Vertex {
            uv: self.uv(sample).into(),
            ..vertex(self.position(sample), self.normal(sample), Vec3::ONE)
        };
        let land = Mesh {
            vertices: self.vertices.iter().map(vertex_at).collect(),
            indices: self.triangles.iter().filter(|triangle| !self.is_in_hole(triangle)).flatten().copied().collect(),
            is_one_sided: true,
            ..Mesh::default()
        };
        let (positions, triangles) = self.water();
        UsdWriter::write(file, "terrain", |usd| {
            usd.mesh("land", &land, Some(albedo_file))?;
            usd.mesh("water", &water_mesh(&positions, triangles.into_flattened()), None)?;
            for PaintedMesh { name, positions, normals, colours, indices, .. } in solids {
                let vertices = (0..positions.len()).map(|at| vertex(positions[at], normals[at], colours[at])).collect();
                usd.mesh(
                    name,
                    &Mesh { vertices, indices: indices.clone(), is_one_sided: true, ..Mesh::default() },
                    None,
                )?;
            }
            Ok(())
        })
    }
}
