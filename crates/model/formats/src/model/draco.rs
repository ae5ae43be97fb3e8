//! A primitive that Draco has compressed, as Blender's "Compression" option does.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::MAX_TRIANGLES;
use super::accessor::{AccessorReader, Elements};
use super::schema::Draco;

const MAX_DECODED_BYTES: u64 = 1 << 29;

pub struct DracoMesh(Mesh);

impl DracoMesh {
    pub fn decode(reader: &mut AccessorReader, draco: &Draco) -> Result<Self, String> {
        let bytes = reader.container.view(draco.buffer_view)?;
        let limits = DecodeLimits::default()
            .with_max_faces(MAX_TRIANGLES as u64)
            .with_max_points(3 * MAX_TRIANGLES as u64)
            .with_max_decoded_bytes(MAX_DECODED_BYTES);
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(&bytes).with_limits(limits), &mut mesh)
            .map_err(|cause| format!("the Draco data of buffer view {} cannot be read: {cause}", draco.buffer_view))?;
        reader.spend(4 * mesh.num_points() * mesh.num_attributes() as usize)?;
        Ok(Self(mesh))
    }

    pub fn attribute(&self, id: u32) -> Result<Elements, String> {
        let attribute = self.0.attribute_by_unique_id(id);
        let attribute = attribute.ok_or_else(|| format!("its Draco data has no attribute {id}"))?;
        let width = usize::from(attribute.num_components()).clamp(1, 4);
        Ok(Elements { width, numbers: attribute.read_f32s(self.0.num_points(), width) })
    }

    /// The vertex indices, three for each triangle.
    pub fn corners(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }
}
