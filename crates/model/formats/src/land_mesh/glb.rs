//! A land mesh as binary glTF 2.0.

use std::io::{self, Write};

use glam::{Vec2, Vec3};
use gltf::json;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::material::{AlphaMode, NormalTexture, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Material, Node, Texture};
use talweg_core::Picture;
use talweg_fields::Window;

use super::{LandMesh, PaintedMesh, Sample, tangent_of};
use crate::{Channels, encode_picture};

/// A document with one buffer and one scene.
#[derive(Default)]
struct Builder {
    root: json::Root,
    bytes: Vec<u8>,
    nodes: Vec<Index<Node>>,
}

impl Builder {
    fn view(&mut self, bytes: &[u8], target: Option<Target>) -> Index<View> {
        let byte_offset = Some(self.bytes.len().into());
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.root.push(View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset,
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: Default::default(),
        })
    }

    /// Adds an accessor. Scalars are stored as indices, and any other shape as floats for each vertex.
    fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], shape: Type) -> Index<Accessor> {
        let (target, number) = match shape {
            Type::Scalar => (Target::ElementArrayBuffer, ComponentType::U32),
            _ => (Target::ArrayBuffer, ComponentType::F32),
        };
        let buffer_view = Some(self.view(bytemuck::cast_slice(items), Some(target)));
        self.root.push(Accessor {
            buffer_view,
            byte_offset: None,
            count: items.len().into(),
            component_type: Valid(GenericComponentType(number)),
            type_: Valid(shape),
            min: None,
            max: None,
            name: None,
            normalized: false,
            sparse: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    fn positions(&mut self, positions: &[Vec3]) -> Index<Accessor> {
        let index = self.accessor(positions, Type::Vec3);
        let accessor = &mut self.root.accessors[index.value()];
        accessor.min = Some(positions.iter().copied().fold(Vec3::MAX, Vec3::min).to_array()[..].into());
        accessor.max = Some(positions.iter().copied().fold(Vec3::MIN, Vec3::max).to_array()[..].into());
        index
    }

    fn texture(
        &mut self,
        name: &str,
        picture: &Picture,
        window: Window,
        sampler: Index<Sampler>,
    ) -> io::Result<Index<Texture>> {
        let mut png = Vec::new();
        encode_picture(&mut png, picture, window, Channels::Rgb)?;
        let buffer_view = Some(self.view(&png, None));
        let source = self.root.push(json::Image {
            buffer_view,
            mime_type: Some(json::image::MimeType("image/png".to_owned())),
            name: Some(name.to_owned()),
            uri: None,
            extensions: None,
            extras: Default::default(),
        });
        Ok(self.root.push(Texture {
            name: None,
            sampler: Some(sampler),
            source,
            extensions: None,
            extras: Default::default(),
        }))
    }

    /// Adds a node, with a mesh and a material of the same name.
    fn object(
        &mut self,
        name: &str,
        attributes: Vec<(Semantic, Index<Accessor>)>,
        indices: &[u32],
        material: Material,
    ) {
        let name = Some(name.to_owned());
        let primitive = Primitive {
            attributes: attributes.into_iter().map(|(semantic, accessor)| (Valid(semantic), accessor)).collect(),
            indices: Some(self.accessor(indices, Type::Scalar)),
            material: Some(self.root.push(Material { name: name.clone(), ..material })),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: Default::default(),
        };
        let primitives = vec![primitive];
        let extras = Default::default();
        let mesh =
            self.root.push(json::Mesh { name: name.clone(), primitives, weights: None, extensions: None, extras });
        self.nodes.push(self.root.push(Node { name, mesh: Some(mesh), ..Node::default() }));
    }

    fn painted_object(&mut self, mesh: &PaintedMesh) {
        let attributes = vec![
            (Semantic::Positions, self.positions(&mesh.positions)),
            (Semantic::Normals, self.accessor(&mesh.normals, Type::Vec3)),
            (Semantic::Colors(0), self.accessor(&mesh.colours, Type::Vec3)),
        ];
        let material = Material { pbr_metallic_roughness: non_metal(mesh.roughness), ..Material::default() };
        self.object(&mesh.name, attributes, &mesh.indices, material);
    }

    fn write(self, file: &mut impl Write) -> io::Result<()> {
        let Self { mut root, bytes, nodes } = self;
        root.asset.generator = Some("Talweg".to_owned());
        // glTF allows neither an empty list of nodes nor an empty buffer.
        if !nodes.is_empty() {
            let scene = json::Scene { nodes, name: None, extensions: None, extras: Default::default() };
            root.scene = Some(root.push(scene));
            let byte_length = bytes.len().into();
            root.push(json::Buffer {
                byte_length,
                name: None,
                uri: None,
                extensions: None,
                extras: Default::default(),
            });
        }
        let bin = (!bytes.is_empty()).then(|| bytes.into());
        // The `gltf` crate works the header's length out for itself.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: root.to_vec()?.into(), bin }.to_writer(file).map_err(io::Error::other)
    }
}

/// Writes each mesh as an object.
pub fn write_meshes(file: &mut impl Write, meshes: &[PaintedMesh]) -> io::Result<()> {
    let mut glb = Builder::default();
    for mesh in meshes {
        glb.painted_object(mesh);
    }
    glb.write(file)
}

fn non_metal(roughness: f32) -> PbrMetallicRoughness {
    PbrMetallicRoughness {
        metallic_factor: StrengthFactor(0.0),
        roughness_factor: StrengthFactor(roughness),
        ..Default::default()
    }
}

impl LandMesh<'_> {
    /// Writes the mesh with its textures, its water and the `solids` that fill its holes. `albedo` covers the whole
    /// land, and has roughness in its alpha.
    pub fn write_glb(&self, file: &mut impl Write, albedo: &Picture, solids: &[PaintedMesh]) -> io::Result<()> {
        let window = self.window;
        let mut glb = Builder::default();
        let positions: Vec<_> = self.vertices.iter().map(|&sample| self.position(sample)).collect();
        let normals: Vec<_> = self.vertices.iter().map(|&sample| self.normal(sample)).collect();
        let tangents: Vec<_> = normals.iter().map(|&normal| tangent_of(normal).extend(1.0)).collect();
        // A sample is the middle of a texel.
        let corner = Vec2::new(window.first_column as f32, window.first_row as f32) - 0.5;
        let uv =
            |&[column, row]: &Sample| (Vec2::new(column as f32, row as f32) - corner) / (window.dims.cells() + 1.0);
        let attributes = vec![
            (Semantic::Positions, glb.positions(&positions)),
            (Semantic::Normals, glb.accessor(&normals, Type::Vec3)),
            (Semantic::Tangents, glb.accessor(&tangents, Type::Vec4)),
            (Semantic::TexCoords(0), glb.accessor(&self.vertices.iter().map(uv).collect::<Vec<_>>(), Type::Vec2)),
        ];
        let material = self.material(&mut glb, albedo)?;
        let triangles: Vec<_> = self.triangles.iter().copied().filter(|triangle| !self.is_in_hole(triangle)).collect();
        if !triangles.is_empty() {
            glb.object("terrain", attributes, triangles.as_flattened(), material);
        }
        for solid in solids {
            glb.painted_object(solid);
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
        let index = glb.texture("albedo", albedo, self.window, sampler)?;
        let base_color_texture = Some(Info { index, tex_coord: 0, extensions: None, extras: Default::default() });
        let index = glb.texture("normal", &self.normal_map(), Window::whole(self.window.dims), sampler)?;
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
        let surface =
            PbrMetallicRoughness { base_color_factor: PbrBaseColorFactor([0.02, 0.13, 0.15, 0.85]), ..non_metal(0.1) };
        let material =
            Material { alpha_mode: Valid(AlphaMode::Blend), pbr_metallic_roughness: surface, ..Material::default() };
        glb.object("water", attributes, triangles.as_flattened(), material);
    }
}
