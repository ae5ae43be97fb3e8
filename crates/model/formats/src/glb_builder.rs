//! Putting a binary glTF 2.0 file together.

use std::io::{self, Write};

use glam::Vec3;
use gltf::json;
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::material::{PbrMetallicRoughness, StrengthFactor};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::texture::Sampler;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Material, Node, Texture};
use talweg_core::Picture;
use talweg_fields::Window;

use crate::{Channels, encode_picture};

/// A document with one buffer and one scene.
#[derive(Default)]
pub struct Builder {
    pub root: json::Root,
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
    pub fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], shape: Type) -> Index<Accessor> {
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

    pub fn positions(&mut self, positions: &[Vec3]) -> Index<Accessor> {
        let index = self.accessor(positions, Type::Vec3);
        let accessor = &mut self.root.accessors[index.value()];
        accessor.min = Some(positions.iter().copied().fold(Vec3::MAX, Vec3::min).to_array()[..].into());
        accessor.max = Some(positions.iter().copied().fold(Vec3::MIN, Vec3::max).to_array()[..].into());
        index
    }

    pub fn texture(
        &mut self,
        name: &str,
        picture: &Picture,
        window: Window,
        channels: Channels,
        sampler: Index<Sampler>,
    ) -> io::Result<Index<Texture>> {
        let mut png = Vec::new();
        encode_picture(&mut png, picture, window, channels)?;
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
    pub fn object(
        &mut self,
        name: &str,
        attributes: Vec<(Semantic, Index<Accessor>)>,
        indices: &[u32],
        material: Material,
    ) {
        let primitive = self.primitive(name, attributes, indices, material);
        self.node(name, vec![primitive]);
    }

    pub fn primitive(
        &mut self,
        name: &str,
        attributes: Vec<(Semantic, Index<Accessor>)>,
        indices: &[u32],
        material: Material,
    ) -> Primitive {
        Primitive {
            attributes: attributes.into_iter().map(|(semantic, accessor)| (Valid(semantic), accessor)).collect(),
            indices: Some(self.accessor(indices, Type::Scalar)),
            material: Some(self.root.push(Material { name: Some(name.to_owned()), ..material })),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: Default::default(),
        }
    }

    pub fn node(&mut self, name: &str, primitives: Vec<Primitive>) {
        let name = Some(name.to_owned());
        let extras = Default::default();
        let mesh =
            self.root.push(json::Mesh { name: name.clone(), primitives, weights: None, extensions: None, extras });
        self.nodes.push(self.root.push(Node { name, mesh: Some(mesh), ..Node::default() }));
    }

    pub fn write(self, file: &mut impl Write) -> io::Result<()> {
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

pub fn non_metal(roughness: f32) -> PbrMetallicRoughness {
    PbrMetallicRoughness {
        metallic_factor: StrengthFactor(0.0),
        roughness_factor: StrengthFactor(roughness),
        ..Default::default()
    }
}
