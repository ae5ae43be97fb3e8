//! Writing meshes with their materials as binary glTF 2.0.

use std::io::{self, Write};

use glam::{Vec2, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::extensions::material::{EmissiveStrength, EmissiveStrengthFactor};
use gltf::json::material::{
    AlphaCutoff, AlphaMode, EmissiveFactor, NormalTexture, OcclusionTexture, PbrMetallicRoughness, StrengthFactor,
};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Material, Texture, extensions};
use talweg_core::{Mesh, MeshFinish, MeshTexture, Wrap};
use talweg_fields::{Dims, Window};

use crate::Channels;
use crate::glb_builder::{Builder, non_metal};

const MATT_ROUGHNESS: f32 = 0.9;
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

/// Writes each list of meshes as an object of its name.
pub fn write_objects(file: &mut impl Write, objects: &[(String, Vec<Mesh>)]) -> io::Result<()> {
    let mut writer = ModelWriter { glb: Builder::default(), textures: Vec::new() };
    for (name, meshes) in objects {
        let mut primitives = Vec::new();
        for mesh in meshes.iter().filter(|mesh| !mesh.indices.is_empty()) {
            primitives.push(writer.primitive(name, mesh)?);
        }
        if !primitives.is_empty() {
            writer.glb.node(name, primitives);
        }
    }
    writer.glb.write(file)
}

struct ModelWriter<'a> {
    glb: Builder,
    /// Those written so far, which levels of detail share.
    textures: Vec<(&'a MeshTexture, Index<Texture>)>,
}

impl<'a> ModelWriter<'a> {
    fn primitive(&mut self, name: &str, mesh: &'a Mesh) -> io::Result<Primitive> {
        let positions: Vec<_> = mesh.vertices.iter().map(|vertex| vertex.position).collect();
        let colours: Vec<_> = mesh
            .vertices
            .iter()
            .map(|vertex| vertex.colour.extend(vertex.alpha).clamp(Vec4::ZERO, Vec4::ONE))
            .collect();
        let mut attributes = vec![
            (Semantic::Positions, self.glb.positions(&positions)),
            (Semantic::Colors(0), self.glb.accessor(&colours, Type::Vec4)),
        ];
        // Without normals a mesh is shaded flat, in glTF as in Talweg.
        if mesh.vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO) {
            let normals: Vec<_> = mesh.vertices.iter().map(|vertex| vertex.normal.normalize_or(Vec3::Y)).collect();
            attributes.push((Semantic::Normals, self.glb.accessor(&normals, Type::Vec3)));
        }
        let mut uv_sets = vec![mesh.vertices.iter().map(|vertex| Vec2::from(vertex.uv)).collect()];
        let mut material = match &mesh.finish {
            Some(finish) => self.finished(mesh, finish, &mut uv_sets)?,
            None => Material { pbr_metallic_roughness: non_metal(MATT_ROUGHNESS), ..Material::default() },
        };
        if let Some(texture) = &mesh.texture {
            material.pbr_metallic_roughness.base_color_texture = Some(info(self.texture(texture)?, 0));
        }
        material.double_sided = !mesh.is_one_sided;
        match mesh.alpha_mode {
            talweg_core::AlphaMode::Opaque => {}
            talweg_core::AlphaMode::Blend => material.alpha_mode = Valid(AlphaMode::Blend),
            talweg_core::AlphaMode::Mask { cutoff } => {
                material.alpha_mode = Valid(AlphaMode::Mask);
                material.alpha_cutoff = Some(AlphaCutoff(cutoff));
            }
        }
        for (uvs, number) in uv_sets.iter().zip(0..) {
            attributes.push((Semantic::TexCoords(number), self.glb.accessor(uvs, Type::Vec2)));
        }
        Ok(self.glb.primitive(name, attributes, &mesh.indices, material))
    }

    /// A map's transform is applied to a set of texture coordinates, which is added to `uv_sets` if it is new.
    fn finished(&mut self, mesh: &Mesh, finish: &'a MeshFinish, uv_sets: &mut Vec<Vec<Vec2>>) -> io::Result<Material> {
        let mut maps = [None; 4];
        for (written, map) in maps.iter_mut().zip(&finish.maps) {
            let Some(map) = map else { continue };
            let own_uvs =
                mesh.vertices.iter().map(|vertex| if map.takes_second_uv { vertex.second_uv } else { vertex.uv });
            let uvs: Vec<_> = own_uvs.map(|uv| map.uv_transform.transform_point2(uv.into())).collect();
            let set = uv_sets.iter().position(|known| *known == uvs).unwrap_or_else(|| {
                uv_sets.push(uvs);
                uv_sets.len() - 1
            });
            *written = Some((self.texture(&map.texture)?, set as u32));
        }
        let [normal, roughness_and_metal, occlusion, emission] = maps;
        let strength = finish.emission.max_element().max(1.0);
        Ok(Material {
            pbr_metallic_roughness: PbrMetallicRoughness {
                metallic_factor: StrengthFactor(finish.metallic),
                metallic_roughness_texture: roughness_and_metal.map(|(index, set)| info(index, set)),
                ..non_metal(finish.roughness)
            },
            normal_texture: normal.map(|(index, tex_coord)| NormalTexture {
                index,
                tex_coord,
                scale: finish.normal_scale,
                extensions: None,
                extras: Default::default(),
            }),
            occlusion_texture: occlusion.map(|(index, tex_coord)| OcclusionTexture {
                index,
                tex_coord,
                strength: StrengthFactor(finish.occlusion_strength),
                extensions: None,
                extras: Default::default(),
            }),
            emissive_texture: emission.map(|(index, set)| info(index, set)),
            emissive_factor: EmissiveFactor((finish.emission / strength).to_array()),
            extensions: (strength > 1.0).then(|| self.emissive_strength(strength)),
            ..Material::default()
        })
    }

    fn emissive_strength(&mut self, strength: f32) -> extensions::material::Material {
        self.glb.root.extensions_used = vec![EMISSIVE_STRENGTH.to_owned()];
        let emissive_strength = Some(EmissiveStrength { emissive_strength: EmissiveStrengthFactor(strength) });
        extensions::material::Material { emissive_strength }
    }

    fn texture(&mut self, texture: &'a MeshTexture) -> io::Result<Index<Texture>> {
        let MeshTexture { picture, wrap, is_nearest } = texture;
        let is_same = |known: &MeshTexture| {
            std::sync::Arc::ptr_eq(&known.picture, picture) && known.wrap == *wrap && known.is_nearest == *is_nearest
        };
        if let Some(&(_, index)) = self.textures.iter().find(|(known, _)| is_same(known)) {
            return Ok(index);
        }
        let [wrap_s, wrap_t] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => Valid(WrappingMode::Repeat),
            Wrap::Mirror => Valid(WrappingMode::MirroredRepeat),
            Wrap::Clamp => Valid(WrappingMode::ClampToEdge),
        });
        let mag_filter = Some(Valid(if *is_nearest { MagFilter::Nearest } else { MagFilter::Linear }));
        let min_filter = Some(Valid(MinFilter::LinearMipmapLinear));
        let sampler = self.glb.root.push(Sampler { mag_filter, min_filter, wrap_s, wrap_t, ..Sampler::default() });
        let whole = Window::whole(Dims::new(picture.width, picture.height));
        let name = format!("texture_{}", self.textures.len());
        let index = self.glb.texture(&name, picture, whole, Channels::Rgba, sampler)?;
        self.textures.push((texture, index));
        Ok(index)
    }
}

fn info(index: Index<Texture>, tex_coord: u32) -> Info {
    Info { index, tex_coord, extensions: None, extras: Default::default() }
}
