//! A user's glTF model, flattened into one mesh for each material. It stands on the origin and is one unit high.

mod accessor;
mod container;
mod draco;
mod material;
mod meshopt;
mod nodes;
mod primitive;
mod schema;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use accessor::AccessorReader;
use container::{Container, ReadBeside, parse, path_of};
use glam::{Mat4, Vec3};
use material::{Pictures, Surface};
use nodes::PlacedNodes;
use primitive::{Pose, Triangles};
use schema::item;
use talweg_core::Mesh;

const MAX_TRIANGLES: usize = 1_000_000;
/// A model whose height is no more than this share of its width is flat, but for rounding.
const FLATNESS: f32 = 1e-5;

/// The other files that a model may need, by their paths relative to it. An invalid model needs none.
pub fn gltf_parts(bytes: &[u8]) -> Vec<PathBuf> {
    let Ok((document, _)) = parse(bytes) else { return Vec::new() };
    let buffers = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let used = document.materials.iter().flat_map(|material| material.maps().into_iter().chain([material.colour().1]));
    let images = used.filter_map(|used| {
        let image = document.textures.get(used?.index)?.image().ok()??;
        document.images.get(image)?.uri.as_deref()
    });
    buffers.chain(images).filter_map(path_of).collect()
}

pub fn decode_gltf(bytes: &[u8], read_beside: ReadBeside) -> Result<Vec<Mesh>, String> {
    let (document, binary_chunk) = parse(bytes)?;
    let mut reader = AccessorReader::new(Container::new(&document, binary_chunk, read_beside));
    let nodes = PlacedNodes::of(&document)?;
    let mut pictures = Pictures::default();
    let mut by_material = BTreeMap::new();
    let mut triangle_count = 0_usize;
    for &(node, model_from_node) in &nodes.visible {
        let Some(mesh) = node.mesh else { continue };
        let mesh = item(&document.meshes, mesh, "mesh")?;
        let joints = nodes.joints_of(node, &mut reader)?;
        let pose = Pose { morph_weights: node.weights.as_ref().unwrap_or(&mesh.weights), joints: &joints };
        // A skinned mesh follows its joints, and not its node.
        let model_from_node = if joints.is_empty() { model_from_node } else { Mat4::IDENTITY };
        let instances = node.instances(&mut reader)?;
        for primitive in &mesh.primitives {
            let (surface, merged) = match by_material.entry(primitive.material) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let surface = match primitive.material {
                        Some(index) => {
                            pictures.surface(&mut reader.container, item(&document.materials, index, "material")?)?
                        }
                        None => Surface::default(),
                    };
                    place.insert((surface, Triangles::default()))
                }
            };
            let triangles = Triangles::read(&mut reader, primitive, surface, &pose)?;
            // An empty primitive counts as one, since it takes time too.
            let primitive_triangles = (triangles.indices.len() / 3).max(1);
            triangle_count = triangle_count.saturating_add(primitive_triangles.saturating_mul(instances.len()));
            if triangle_count > MAX_TRIANGLES {
                return Err(format!("it has more than the limit of {MAX_TRIANGLES} triangles"));
            }
            for &node_from_instance in &instances {
                merged.append(&triangles, model_from_node * node_from_instance);
            }
        }
    }
    let mut meshes = Vec::new();
    for (surface, Triangles { vertices, indices }) in by_material.into_values() {
        let Surface { texture, alpha_mode, is_one_sided, finish, .. } = surface;
        if !indices.is_empty() {
            meshes.push(Mesh { vertices, indices, texture, alpha_mode, is_one_sided, finish });
        }
    }
    stand_on_origin(&mut meshes)?;
    Ok(meshes)
}

/// Scales a model to one unit high about the origin, which is where an artist puts its foot. A flat model is made one
/// unit wide.
fn stand_on_origin(meshes: &mut [Mesh]) -> Result<(), String> {
    let positions = || meshes.iter().flat_map(|mesh| &mesh.vertices).map(|vertex| vertex.position);
    let (Some(low), Some(high)) = (positions().reduce(Vec3::min), positions().reduce(Vec3::max)) else {
        return Err("it has no triangles; points and lines are not drawn".to_owned());
    };
    let extent = high - low;
    let is_flat = extent.y <= FLATNESS * extent.max_element();
    let size = if is_flat { extent.max_element() } else { extent.y };
    if !size.is_normal() || !positions().all(Vec3::is_finite) {
        return Err("it has no size, or a position that is not a number".to_owned());
    }
    let foot = if (low.y..high.y).contains(&0.0) { 0.0 } else { low.y };
    for vertex in meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
        vertex.position = (vertex.position - Vec3::Y * foot) / size;
    }
    Ok(())
}
