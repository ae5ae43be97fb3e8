//! A land mesh as binary glTF 2.0.

use std::io::{self, Write};

use glam::Vec3;
use gltf::json::Material;
use gltf::json::accessor::Type;
use gltf::json::material::{AlphaMode, NormalTexture, PbrBaseColorFactor, PbrMetallicRoughness};
use gltf::json::mesh::Semantic;
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use talweg_core::Picture;
use talweg_core::modelling::{WATER_COLOUR, WATER_ROUGHNESS};
use talweg_fields::Window;

use super::{LandMesh, PaintedMesh, tangent_of};
use crate::Channels;
use crate::glb_builder::{Builder, non_metal};

/// Writes each mesh as an object.
pub fn write_meshes(file: &mut impl Write, meshes: &[PaintedMesh]) -> io::Result<()> {
    let mut glb = Builder::default();
    for mesh in meshes {
        add_painted(&mut glb, mesh);
    }
    glb.write(file)
}

fn add_painted(glb: &mut Builder, mesh: &PaintedMesh) {
    let attributes = vec![
        (Semantic::Positions, glb.positions(&mesh.positions)),
        (Semantic::Normals, glb.accessor(&mesh.normals, Type::Vec3)),
        (Semantic::Colors(0), glb.accessor(&mesh.colours, Type::Vec3)),
    ];
    let material = Material { pbr_metallic_roughness: non_metal(mesh.roughness), ..Material::default() };
    glb.object(&mesh.name, attributes, &mesh.indices, material);
}

impl LandMesh<'_> {
    /// Writes the mesh with its textures, its water and the `solids` that fill its holes. `albedo` covers the whole
    /// land, and has roughness in its alpha.
    pub fn write_glb(&self, file: &mut impl Write, albedo: &Picture, solids: &[PaintedMesh]) -> io::Result<()> {
        let mut glb = Builder::default();
        let positions: Vec<_> = self.vertices.iter().map(|&sample| self.position(sample)).collect();
        let normals: Vec<_> = self.vertices.iter().map(|&sample| self.normal(sample)).collect();
        let tangents: Vec<_> = normals.iter().map(|&normal| tangent_of(normal).extend(1.0)).collect();
        let attributes = vec![
            (Semantic::Positions, glb.positions(&positions)),
            (Semantic::Normals, glb.accessor(&normals, Type::Vec3)),
            (Semantic::Tangents, glb.accessor(&tangents, Type::Vec4)),
            (
                Semantic::TexCoords(0),
                glb.accessor(&self.vertices.iter().map(|&sample| self.uv(sample)).collect::<Vec<_>>(), Type::Vec2),
            ),
        ];
        let material = self.material(&mut glb, albedo)?;
        let triangles: Vec<_> = self.triangles.iter().copied().filter(|triangle| !self.is_in_hole(triangle)).collect();
        if !triangles.is_empty() {
            glb.object("terrain", attributes, triangles.as_flattened(), material);
        }
        for solid in solids {
            add_painted(&mut glb, solid);
        }
        self.add_water(&mut glb);
        glb.write(file)
    }

    fn material(&self, glb: &mut Builder, albedo: &Picture) -> io::Result<Material> {
        let sampler = glb.root.push(Sampler {
            mag_filter: Some(Valid(MagFilter::Linear)),
            min_filter: Some(Valid(MinFilter::LinearMipmapLinear)),
            wrap_s: Valid(WrappingMode::ClampToEdge),
            wrap_t: Valid(WrappingMode::ClampToEdge),
            ..Sampler::default()
        });
        let index = glb.texture("albedo", albedo, self.window, Channels::Rgb, sampler)?;
        let base_color_texture = Some(Info { index, tex_coord: 0, extensions: None, extras: Default::default() });
        let index =
            glb.texture("normal", &self.normal_map(), Window::whole(self.window.dims), Channels::Rgb, sampler)?;
        let roughness =
            albedo.pixels.iter().map(|pixel| f64::from(pixel[3])).sum::<f64>() / albedo.pixels.len() as f64 / 255.0;
        Ok(Material {
            pbr_metallic_roughness: PbrMetallicRoughness { base_color_texture, ..non_metal(roughness as f32) },
            normal_texture: Some(NormalTexture {
                index,
                scale: 1.0,
                tex_coord: 0,
                extensions: None,
                extras: Default::default(),
            }),
            ..Material::default()
        })
    }

    /// Adds the water as an object of its own, with a plain material that the user will want to replace.
    fn add_water(&self, glb: &mut Builder) {
        let (positions, triangles) = self.water();
        if triangles.is_empty() {
            return;
        }
        let attributes = vec![
            (Semantic::Positions, glb.positions(&positions)),
            (Semantic::Normals, glb.accessor(&vec![Vec3::Y; positions.len()], Type::Vec3)),
        ];
        let surface = PbrMetallicRoughness {
            base_color_factor: PbrBaseColorFactor(WATER_COLOUR.to_array()),
            ..non_metal(WATER_ROUGHNESS)
        };
        let material =
            Material { alpha_mode: Valid(AlphaMode::Blend), pbr_metallic_roughness: surface, ..Material::default() };
        glb.object("water", attributes, triangles.as_flattened(), material);
    }
}
