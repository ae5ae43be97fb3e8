//! A `.gltf` or `.glb` file taken apart, and the bytes that its buffer views and images name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;

use super::meshopt;
use super::schema::{Document, Versioned, item};

/// Gives the bytes of a file that the model names, by its path relative to the model.
pub type ReadBeside<'a> = &'a mut dyn FnMut(&Path) -> Result<Vec<u8>, String>;

/// The extensions that a model may require, besides any `KHR_materials_` one. `docs/import.md` says what becomes of
/// each.
const KNOWN_EXTENSIONS: [&str; 21] = [
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "EXT_texture_webp",
    // These image formats are refused only where a colour has no other image.
    "KHR_texture_basisu",
    "EXT_texture_avif",
    "EXT_texture_astc",
    // The remaining extensions do not change a model's shape or colours at rest.
    "KHR_lights_punctual",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "EXT_mesh_manifold",
];
const GLB_HEADER_BYTES: u32 = 12;
/// The limit on the total unpacked size of the buffer views that are read.
const MAX_VIEW_BYTES: usize = 1 << 30;

/// The document, and a `.glb`'s binary chunk.
pub fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), String> {
    let invalid = |cause: &dyn std::fmt::Display| format!("it is not valid glTF: {cause}");
    let (json, chunk) = match bytes.strip_prefix(b"glTF").and_then(|rest| rest.get(4..)?.first_chunk()) {
        // The `gltf` crate subtracts the header from this length unchecked.
        Some(&length) if u32::from_le_bytes(length) < GLB_HEADER_BYTES => {
            return Err(invalid(&"its header is damaged"));
        }
        Some(_) => gltf::Glb::from_slice(bytes).map(|glb| (glb.json, glb.bin)).map_err(|error| invalid(&error))?,
        None => (bytes.into(), None),
    };
    let text = talweg_core::text::decode(&json);
    let mut tree: Value = serde_json::from_str(&text).map_err(|error| invalid(&error))?;
    respell_whole_numbers(&mut tree);
    let version = Versioned::deserialize(&tree).map_err(|error| invalid(&error))?.asset.version;
    if version.split('.').next() != Some("2") {
        return Err(format!("it is glTF {version}; export it as glTF 2.0"));
    }
    let document = Document::deserialize(tree).map_err(|error| invalid(&error))?;
    let is_known = |name: &&String| KNOWN_EXTENSIONS.contains(&name.as_str()) || name.starts_with("KHR_materials_");
    match document.extensions_required.iter().find(|name| !is_known(name)) {
        Some(name) => Err(format!("it needs the extension {name}, which cannot be read; export it without")),
        None => Ok((document, chunk.map(Vec::from))),
    }
}

/// Turns whole floats into integers, since glTF lets an integer be written as `4.0`.
fn respell_whole_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for element in items {
                respell_whole_numbers(element);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                respell_whole_numbers(member);
            }
        }
        _ => {
            if let Some(number) = value.as_f64()
                && number == f64::from(number as u32)
            {
                *value = (number as u32).into();
            }
        }
    }
}

/// The relative path that a URI names, or `None` if the data is in the URI itself.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    if uri.starts_with("data:") {
        return None;
    }
    // Some exporters on Windows leave backslashes in.
    Some(String::from_utf8_lossy(&urlencoding::decode_binary(uri.as_bytes())).replace('\\', "/").into())
}

/// The buffers of a model. Each is read when it is first needed, since a buffer that only stands in for compressed data
/// may not exist.
pub struct Container<'a> {
    pub document: &'a Document,
    read_beside: ReadBeside<'a>,
    buffers: HashMap<usize, Vec<u8>>,
    views: HashMap<usize, Rc<[u8]>>,
    view_bytes: usize,
}

impl<'a> Container<'a> {
    pub fn new(document: &'a Document, binary_chunk: Option<Vec<u8>>, read_beside: ReadBeside<'a>) -> Self {
        let is_chunk_used = document.buffers.first().is_some_and(|buffer| buffer.uri.is_none());
        let mut buffers = HashMap::new();
        if is_chunk_used && let Some(chunk) = binary_chunk {
            buffers.insert(0, chunk);
        }
        Self { document, read_beside, buffers, views: HashMap::new(), view_bytes: 0 }
    }

    pub fn read_uri(&mut self, uri: &str) -> Result<Vec<u8>, String> {
        match path_of(uri) {
            Some(path) => (self.read_beside)(&path),
            None => gltf::buffer::Data::from_source(gltf::buffer::Source::Uri(uri), None)
                .map(|data| data.0)
                .map_err(|error| format!("data that is written into it is damaged: {error}")),
        }
    }

    /// The bytes of a buffer view, unpacked if the view is compressed.
    pub fn view(&mut self, index: usize) -> Result<Rc<[u8]>, String> {
        if let Some(bytes) = self.views.get(&index) {
            return Ok(Rc::clone(bytes));
        }
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let packed = view.extensions.meshopt.as_ref();
        let length = packed.map_or(view.byte_length, |packed| packed.count.saturating_mul(packed.byte_stride));
        self.view_bytes = self.view_bytes.saturating_add(length);
        if self.view_bytes > MAX_VIEW_BYTES {
            return Err(format!("its buffer views come to more than the limit of {} GiB", MAX_VIEW_BYTES >> 30));
        }
        let bytes: Rc<[u8]> = match packed {
            Some(packed) => meshopt::unpack(packed, self.part(packed.buffer, packed.byte_offset, packed.byte_length)?)
                .map_err(|cause| format!("the meshopt data of buffer view {index} is damaged: {cause}"))?
                .into(),
            None => self.part(view.buffer, view.byte_offset, length)?.into(),
        };
        self.views.insert(index, Rc::clone(&bytes));
        Ok(bytes)
    }

    fn part(&mut self, buffer: usize, offset: usize, length: usize) -> Result<&[u8], String> {
        if !self.buffers.contains_key(&buffer) {
            let uri = item(&self.document.buffers, buffer, "buffer")?.uri.as_ref();
            let bytes = self.read_uri(uri.ok_or("its binary chunk is missing")?)?;
            self.buffers.insert(buffer, bytes);
        }
        let part = self.buffers[&buffer].get(offset..).and_then(|rest| rest.get(..length));
        part.ok_or_else(|| format!("buffer {buffer} is cut short"))
    }
}
