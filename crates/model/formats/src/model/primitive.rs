//! The triangles of one primitive, morphed and skinned.

use glam::{Mat3, Mat4, Vec3, Vec4, Vec4Swizzles};
use talweg_core::Vertex;

use super::accessor::{AccessorReader, Elements};
use super::draco::DracoMesh;
use super::material::Surface;
use super::schema::{Primitive, item};

/// OpenGL's numbers for the primitive modes. Lower numbers are points and lines.
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

#[derive(Clone, Default)]
pub struct Triangles {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

/// The morph weights and skin with which a node poses its mesh.
pub struct Pose<'a> {
    pub morph_weights: &'a [f32],
    /// Each joint's matrix from the mesh's space to the model's. Without a skin there are none.
    pub joints: &'a [Mat4],
}

struct PrimitiveReader<'r, 'a> {
    reader: &'r mut AccessorReader<'a>,
    primitive: &'r Primitive,
    draco: Option<DracoMesh>,
    morph_weights: &'r [f32],
}

impl Triangles {
    /// Reads a primitive's triangles. Points and lines have no area, and give none.
    pub fn read(
        reader: &mut AccessorReader,
        primitive: &Primitive,
        surface: &Surface,
        pose: &Pose,
    ) -> Result<Self, String> {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        if mode < TRIANGLES {
            return Ok(Self::default());
        }
        let draco = match &primitive.extensions.draco {
            Some(extension) => Some(DracoMesh::decode(reader, extension)?),
            None => None,
        };
        let mut source = PrimitiveReader { reader, primitive, draco, morph_weights: pose.morph_weights };
        let Some(positions) = source.attribute("POSITION", Vec4::ZERO, None)? else { return Ok(Self::default()) };
        let count = positions.len();
        let mut attribute_or_default = |name: &str, default: Vec4| {
            Ok::<_, String>(source.attribute(name, default, Some(count))?.unwrap_or_else(|| vec![default; count]))
        };
        // The renderer shades flat where there is no normal.
        let normals = attribute_or_default("NORMAL", Vec4::ZERO)?;
        let colours = attribute_or_default("COLOR_0", Vec4::ONE)?;
        let uvs = attribute_or_default(&format!("TEXCOORD_{}", surface.uv_set), Vec4::ZERO)?;
        let second_uvs =
            attribute_or_default(&format!("TEXCOORD_{}", surface.second_uv_set.unwrap_or(surface.uv_set)), Vec4::ZERO)?;
        let skinning = source.skinning(pose.joints, count)?;

        // Primitives may share their vertices, so only those that this one uses are kept.
        let mut triangles = Self::default();
        let mut kept_as = vec![None; count];
        for corner in source.corners(mode, count)? {
            let at = corner as usize;
            let kept = kept_as.get_mut(at).ok_or_else(|| format!("a triangle uses vertex {corner} of {count}"))?;
            let index = *kept.get_or_insert_with(|| {
                let colour = colours[at] * surface.colour;
                let uv = surface.uv_transform.transform_point2(uvs[at].xy()).to_array();
                let vertex = Vertex {
                    position: positions[at].xyz(),
                    normal: normals[at].xyz(),
                    colour: colour.xyz(),
                    uv,
                    alpha: colour.w,
                    second_uv: second_uvs[at].xy().to_array(),
                };
                triangles.vertices.push(skinning.get(at).map_or(vertex, |&matrix| transformed(vertex, matrix)));
                triangles.vertices.len() as u32 - 1
            });
            triangles.indices.push(index);
        }
        if skinning.first().is_some_and(is_mirror) {
            reverse_winding(&mut triangles.indices);
        }
        Ok(triangles)
    }

    /// Adds a copy of `other`, moved by `matrix`.
    pub fn append(&mut self, other: &Self, matrix: Mat4) {
        let first_vertex = self.vertices.len() as u32;
        let first_index = self.indices.len();
        self.vertices.extend(other.vertices.iter().map(|&vertex| transformed(vertex, matrix)));
        self.indices.extend(other.indices.iter().map(|index| first_vertex + index));
        if is_mirror(&matrix) {
            reverse_winding(&mut self.indices[first_index..]);
        }
    }
}

fn transformed(vertex: Vertex, matrix: Mat4) -> Vertex {
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).xyz());
    // The cofactor matrix is the inverse transpose but for its scale, and exists even for a matrix that flattens a
    // mesh.
    let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let normal: Vec3 = cofactors * vertex.normal * if is_mirror(&matrix) { -1.0 } else { 1.0 };
    Vertex { position: (matrix * vertex.position.extend(1.0)).xyz(), normal: normal.normalize_or_zero(), ..vertex }
}

fn is_mirror(matrix: &Mat4) -> bool {
    Mat3::from_mat4(*matrix).determinant() < 0.0
}

fn reverse_winding(indices: &mut [u32]) {
    for triangle in indices.chunks_exact_mut(3) {
        triangle.swap(1, 2);
    }
}

impl PrimitiveReader<'_, '_> {
    fn stored(&mut self, name: &str) -> Result<Option<Elements>, String> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let id = self.primitive.extensions.draco.as_ref().and_then(|extension| extension.attributes.get(name));
        let Some((draco, &id)) = self.draco.as_ref().zip(id) else { return self.reader.read(index).map(Some) };
        let mut elements = draco.attribute(id)?;
        elements.normalise_as(item(&self.reader.container.document.accessors, index, "accessor")?);
        Ok(Some(elements))
    }

    /// Reads an attribute, with its morph targets added in. `default` fills the components that an element lacks.
    fn attribute(&mut self, name: &str, default: Vec4, count: Option<usize>) -> Result<Option<Vec<Vec4>>, String> {
        let Some(elements) = self.stored(name)? else { return Ok(None) };
        if let Some(count) = count.filter(|&count| elements.count() < count) {
            return Err(format!("a mesh has {count} vertices, and only {} of {name}", elements.count()));
        }
        let mut values = elements.vectors(default);
        for (target, &weight) in self.primitive.targets.iter().zip(self.morph_weights) {
            if weight != 0.0
                && let Some(&index) = target.get(name)
            {
                for (value, change) in values.iter_mut().zip(self.reader.read(index)?.vectors(Vec4::ZERO)) {
                    *value += weight * change;
                }
            }
        }
        Ok(Some(values))
    }

    /// The matrix of each vertex, or none if the mesh has no skin.
    fn skinning(&mut self, joints: &[Mat4], count: usize) -> Result<Vec<Mat4>, String> {
        if joints.is_empty() {
            return Ok(Vec::new());
        }
        let mut sums = vec![Mat4::ZERO; count];
        for set in 0.. {
            let indices = self.attribute(&format!("JOINTS_{set}"), Vec4::ZERO, Some(count))?;
            let weights = self.attribute(&format!("WEIGHTS_{set}"), Vec4::ZERO, Some(count))?;
            let Some((indices, weights)) = indices.zip(weights) else { break };
            for (sum, (indices, weights)) in sums.iter_mut().zip(indices.into_iter().zip(weights)) {
                for slot in (0..4).filter(|&slot| weights[slot] > 0.0) {
                    *sum += *item(joints, indices[slot] as usize, "joint")? * weights[slot];
                }
            }
        }
        // The last element is the sum of the weights, which rounding leaves short of 1.
        Ok(sums.into_iter().map(|sum| if sum.w_axis.w > 0.0 { sum / sum.w_axis.w } else { Mat4::IDENTITY }).collect())
    }

    /// The vertex indices, three for each triangle.
    fn corners(&mut self, mode: u32, vertex_count: usize) -> Result<Vec<u32>, String> {
        let listed: Vec<u32> = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => return Ok(draco.corners()),
            (None, Some(index)) => self.reader.read(index)?.numbers.into_iter().map(|number| number as u32).collect(),
            (None, None) => (0..vertex_count as u32).collect(),
        };
        let threes = listed.array_windows();
        match mode {
            TRIANGLES => Ok(listed.as_chunks::<3>().0.concat()),
            TRIANGLE_STRIP => Ok(threes
                .enumerate()
                .flat_map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect()),
            TRIANGLE_FAN => Ok(threes.flat_map(|&[_, b, c]| [b, c, listed[0]]).collect()),
            _ => Err(format!("a mesh has the mode {mode}, which is unknown")),
        }
    }
}
