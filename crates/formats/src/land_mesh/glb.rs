//! A land mesh as binary glTF 2.0.

use std::io::{self, Write};

use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use talweg_core::Picture;
use talweg_fields::Window;

use super::{LandMesh, Sample, tangent_of};
use crate::{Channels, encode_picture};

// glTF takes these numbers from OpenGL.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34_962;
const INDICES: u32 = 34_963;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const CLAMP_TO_EDGE: u32 = 33_071;

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
}

impl Buffer {
    fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], shape: &str) -> Value {
        let view = self.view(bytemuck::cast_slice(items));
        let (target, number) = if shape == "SCALAR" { (INDICES, UNSIGNED_INT) } else { (VERTICES, FLOAT) };
        self.views[view]["target"] = target.into();
        json!({ "bufferView": view, "componentType": number, "count": items.len(), "type": shape })
    }

    fn positions(&mut self, positions: &[Vec3]) -> Value {
        let mut accessor = self.accessor(positions, "VEC3");
        accessor["min"] = json!(positions.iter().copied().fold(Vec3::MAX, Vec3::min).to_array());
        accessor["max"] = json!(positions.iter().copied().fold(Vec3::MIN, Vec3::max).to_array());
        accessor
    }

    fn image(&mut self, name: &str, picture: &Picture, window: Window) -> io::Result<Value> {
        let mut png = Vec::new();
        encode_picture(&mut png, picture, window, Channels::Rgb)?;
        Ok(json!({ "name": name, "bufferView": self.view(&png), "mimeType": "image/png" }))
    }
}

impl LandMesh<'_> {
    /// `albedo` covers the whole land, and has roughness in its alpha.
    pub fn write_glb(&self, file: &mut impl Write, albedo: &Picture) -> io::Result<()> {
        let (window, mut buffer) = (self.window, Buffer::default());
        let positions: Vec<_> = self.vertices.iter().map(|&sample| self.position(sample)).collect();
        let normals: Vec<_> = self.vertices.iter().map(|&sample| self.normal(sample)).collect();
        let tangents: Vec<_> = normals.iter().map(|&normal| tangent_of(normal).extend(1.0)).collect();
        // A sample is the middle of a texel.
        let corner = Vec2::new(window.first_column as f32, window.first_row as f32) - 0.5;
        let uv =
            |&[column, row]: &Sample| (Vec2::new(column as f32, row as f32) - corner) / (window.dims.cells() + 1.0);
        let accessors = [
            buffer.positions(&positions),
            buffer.accessor(&normals, "VEC3"),
            buffer.accessor(&tangents, "VEC4"),
            buffer.accessor(&self.vertices.iter().map(uv).collect::<Vec<_>>(), "VEC2"),
            buffer.accessor(self.triangles.as_flattened(), "SCALAR"),
        ];
        let images = [
            buffer.image("albedo", albedo, window)?,
            buffer.image("normal", &self.normal_map(), Window::whole(window.dims))?,
        ];
        let roughness =
            albedo.pixels.iter().map(|pixel| f64::from(pixel[3])).sum::<f64>() / albedo.pixels.len() as f64 / 255.0;

        let mut document = json!({
            "asset": { "version": "2.0", "generator": "Talweg" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "terrain", "mesh": 0 }],
            "meshes": [{
                "name": "terrain",
                "primitives": [{
                    "attributes": { "POSITION": 0, "NORMAL": 1, "TANGENT": 2, "TEXCOORD_0": 3 },
                    "indices": 4,
                    "material": 0,
                }],
            }],
            "materials": [{
                "name": "terrain",
                "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicFactor": 0, "roughnessFactor": roughness },
                "normalTexture": { "index": 1 },
            }],
            "textures": [{ "source": 0, "sampler": 0 }, { "source": 1, "sampler": 0 }],
            "samplers": [{ "magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }],
            "images": images,
            "accessors": accessors,
        });
        self.add_water(&mut document, &mut buffer);
        document["buffers"] = json!([{ "byteLength": buffer.bytes.len() }]);
        document["bufferViews"] = buffer.views.into();
        // The writer works the length out for itself.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(buffer.bytes.into()) };
        glb.to_writer(file).map_err(io::Error::other)
    }

    /// As an object of its own, with a plain material that the user will want to replace.
    fn add_water(&self, document: &mut Value, buffer: &mut Buffer) {
        let (positions, triangles) = self.water();
        if triangles.is_empty() {
            return;
        }
        let mut add = |list: &str, item: Value| {
            let items = document[list].as_array_mut().expect("the document has this list");
            items.push(item);
            items.len() - 1
        };
        let attributes = json!({
            "POSITION": add("accessors", buffer.positions(&positions)),
            "NORMAL": add("accessors", buffer.accessor(&vec![Vec3::Y; positions.len()], "VEC3")),
        });
        let indices = add("accessors", buffer.accessor(triangles.as_flattened(), "SCALAR"));
        let surface =
            json!({ "baseColorFactor": [0.02, 0.13, 0.15, 0.85], "metallicFactor": 0, "roughnessFactor": 0.1 });
        let material =
            add("materials", json!({ "name": "water", "alphaMode": "BLEND", "pbrMetallicRoughness": surface }));
        let primitive = json!({ "attributes": attributes, "indices": indices, "material": material });
        let mesh = add("meshes", json!({ "name": "water", "primitives": [primitive] }));
        let node = add("nodes", json!({ "name": "water", "mesh": mesh }));
        document["scenes"][0]["nodes"] = json!([0, node]);
    }
}
