//! A user's glTF model, flattened into meshes that stand on the origin and are one unit high.

use std::path::{Path, PathBuf};

use glam::{Mat3, Mat4, Vec3};
use gltf::buffer::Data;
use talweg_core::{Mesh, Picture, Vertex};

use crate::decode_picture;

const MAX_TRIANGLES: usize = 1_000_000;
const MAX_NODES: usize = 100_000;

/// Gives the bytes of a file that the model names, by its path relative to the model.
type ReadBeside<'a> = &'a mut dyn FnMut(&Path) -> Result<Vec<u8>, String>;

/// The other files that a model may need, by their paths relative to it. One that is not valid needs none.
pub fn gltf_parts(bytes: &[u8]) -> Vec<PathBuf> {
    let Ok(model) = parse(bytes) else { return Vec::new() };
    let buffers = model.as_json().buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let images = model.materials().filter_map(|material| {
        match material.pbr_metallic_roughness().base_color_texture()?.texture().source().source() {
            gltf::image::Source::Uri { uri, .. } => Some(uri),
            gltf::image::Source::View { .. } => None,
        }
    });
    buffers.chain(images).filter(|uri| !uri.starts_with("data:")).map(path_of).collect()
}

fn parse(bytes: &[u8]) -> Result<gltf::Gltf, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    gltf::Gltf::from_slice(bytes).map_err(|error| format!("it is not valid glTF: {error}"))
}

fn path_of(uri: &str) -> PathBuf {
    String::from_utf8_lossy(&urlencoding::decode_binary(uri.as_bytes())).into_owned().into()
}

pub fn decode_gltf(bytes: &[u8], read_beside: ReadBeside) -> Result<Vec<Mesh>, String> {
    let gltf::Gltf { document, mut blob } = parse(bytes)?;
    let mut buffers = Vec::new();
    for buffer in document.buffers() {
        let data = match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().ok_or("its binary chunk is missing")?,
            gltf::buffer::Source::Uri(uri) => read_uri(uri, read_beside)?,
        };
        buffers.push(Data(data));
    }
    for view in document.views() {
        if view.offset().saturating_add(view.length()) > buffers[view.buffer().index()].len() {
            return Err(format!("buffer {} is cut short", view.buffer().index()));
        }
    }

    let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("it has no scene")?;
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut meshes, mut triangles, mut nodes) = (Vec::new(), 0, 0);
    while let Some((node, parent)) = pending.pop() {
        let model_from_node = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        pending.extend(node.children().map(|child| (child, model_from_node)));
        let primitives = node.mesh().into_iter().flat_map(|mesh| mesh.primitives());
        for primitive in primitives.filter(|primitive| primitive.mode() == gltf::mesh::Mode::Triangles) {
            let corners = primitive.indices().or(primitive.get(&gltf::Semantic::Positions));
            triangles += corners.map_or(0, |accessor| accessor.count() / 3);
            if triangles > MAX_TRIANGLES {
                return Err(format!("it has more than the limit of {MAX_TRIANGLES} triangles"));
            }
            let texture = base_texture(&primitive.material(), &buffers, read_beside)?;
            meshes.push(Mesh { texture, ..read_primitive(&primitive, &buffers, model_from_node)? });
        }
        nodes += 1;
        if nodes > MAX_NODES {
            return Err(format!("its nodes form a loop, or number more than the limit of {MAX_NODES}"));
        }
    }
    stand_on_origin(&mut meshes)?;
    Ok(meshes)
}

fn read_uri(uri: &str, read_beside: ReadBeside) -> Result<Vec<u8>, String> {
    if uri.starts_with("data:") {
        return Data::from_source(gltf::buffer::Source::Uri(uri), None)
            .map(|data| data.0)
            .map_err(|error| error.to_string());
    }
    read_beside(&path_of(uri))
}

fn base_texture(
    material: &gltf::Material,
    buffers: &[Data],
    read_beside: ReadBeside,
) -> Result<Option<Picture>, String> {
    let Some(info) = material.pbr_metallic_roughness().base_color_texture() else { return Ok(None) };
    let bytes = match info.texture().source().source() {
        gltf::image::Source::View { view, .. } => {
            buffers[view.buffer().index()][view.offset()..][..view.length()].to_vec()
        }
        gltf::image::Source::Uri { uri, .. } => read_uri(uri, read_beside)?,
    };
    let mut picture = decode_picture(&bytes).map_err(|cause| format!("of its texture, {cause}"))?;
    if material.alpha_mode() == gltf::material::AlphaMode::Opaque {
        picture.pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
    }
    Ok(Some(picture))
}

fn read_primitive(primitive: &gltf::Primitive, buffers: &[Data], model_from_node: Mat4) -> Result<Mesh, String> {
    check_accessors(primitive)?;
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
    let [r, g, b, _] = primitive.material().pbr_metallic_roughness().base_color_factor();
    let vertex = |position: [f32; 3]| Vertex {
        position: model_from_node.transform_point3(position.into()),
        // The renderer shades flat where there is no normal.
        normal: Vec3::ZERO,
        colour: Vec3::new(r, g, b),
        uv: [0.0; 2],
    };
    let mut vertices: Vec<_> = reader.read_positions().ok_or("a mesh has no positions")?.map(vertex).collect();
    let turn = Mat3::from_mat4(model_from_node).inverse().transpose();
    for (vertex, normal) in vertices.iter_mut().zip(reader.read_normals().into_iter().flatten()) {
        vertex.normal = (turn * Vec3::from(normal)).normalize_or_zero();
    }
    for (vertex, colour) in
        vertices.iter_mut().zip(reader.read_colors(0).into_iter().flat_map(|all| all.into_rgb_f32()))
    {
        vertex.colour *= Vec3::from(colour);
    }
    for (vertex, uv) in vertices.iter_mut().zip(reader.read_tex_coords(0).into_iter().flat_map(|all| all.into_f32())) {
        vertex.uv = uv;
    }
    let indices: Vec<u32> =
        reader.read_indices().map_or_else(|| (0..vertices.len() as u32).collect(), |all| all.into_u32().collect());
    match indices.iter().find(|&&index| index as usize >= vertices.len()) {
        Some(index) => Err(format!("a triangle uses vertex {index} of {}", vertices.len())),
        None => Ok(Mesh { vertices, indices, texture: None }),
    }
}

/// The glTF crate's readers panic on an accessor that is empty or not of the type that the format demands.
fn check_accessors(primitive: &gltf::Primitive) -> Result<(), String> {
    use gltf::Semantic::{Colors, Normals, Positions, TexCoords};
    use gltf::accessor::DataType::{F32, U8, U16, U32};
    use gltf::accessor::Dimensions::{Scalar, Vec2, Vec3, Vec4};
    let rules = [
        ("positions", primitive.get(&Positions), &[Vec3][..], &[F32][..]),
        ("normals", primitive.get(&Normals), &[Vec3], &[F32]),
        ("colours", primitive.get(&Colors(0)), &[Vec3, Vec4], &[U8, U16, F32]),
        ("texture coordinates", primitive.get(&TexCoords(0)), &[Vec2], &[U8, U16, F32]),
        ("indices", primitive.indices(), &[Scalar], &[U8, U16, U32]),
    ];
    for (what, accessor, shapes, types) in rules {
        if let Some(accessor) = accessor {
            let stride = accessor.view().and_then(|view| view.stride()).unwrap_or(accessor.size());
            let is_typed = shapes.contains(&accessor.dimensions()) && types.contains(&accessor.data_type());
            if !is_typed || stride < accessor.size() || !(1..=3 * MAX_TRIANGLES).contains(&accessor.count()) {
                return Err(format!("a mesh's {what} are empty, too many, or not stored as glTF requires"));
            }
        }
    }
    Ok(())
}

/// Scales about the origin, which is where an artist puts the foot of a model.
fn stand_on_origin(meshes: &mut [Mesh]) -> Result<(), String> {
    let heights = || meshes.iter().flat_map(|mesh| &mesh.vertices).map(|vertex| vertex.position.y);
    let (lowest, highest) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
    if highest <= lowest || !(highest - lowest).is_normal() {
        return Err("it has no triangles, or no height".to_owned());
    }
    let foot = if (lowest..highest).contains(&0.0) { 0.0 } else { lowest };
    for vertex in meshes.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
        vertex.position = (vertex.position - Vec3::Y * foot) / (highest - lowest);
    }
    Ok(())
}
