//! A material: its colour, its transparency and its maps.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use talweg_core::{AlphaMode, MeshFinish, MeshMap, MeshTexture, Picture, Wrap};

use super::container::Container;
use super::schema;
use super::schema::{Material, Texture, TextureUse, item};
use crate::images::decode_stored_picture;

/// OpenGL's numbers for a sampler's settings.
const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33_071;
const MIRRORED_REPEAT: u32 = 33_648;
/// Clear glass keeps this much alpha, in place of its reflections.
const ALPHA_OF_GLASS: f32 = 0.125;
/// A map of gloss is not read, and the factor that goes with one is usually that of a mirror.
const LEAST_ROUGHNESS_FROM_GLOSS: f32 = 0.5;
/// The most pixels that the textures of one model may have in all: two images of the largest size.
const MAX_PIXELS: usize = 1 << 29;

pub struct Surface {
    /// The base colour in linear light, with alpha.
    pub colour: Vec4,
    pub texture: Option<MeshTexture>,
    /// Which `TEXCOORD_` places the texture.
    pub uv_set: usize,
    pub uv_transform: Affine2,
    /// Which `TEXCOORD_` places the maps that do not follow the texture.
    pub second_uv_set: Option<usize>,
    pub finish: Option<MeshFinish>,
    pub alpha_mode: AlphaMode,
    pub is_one_sided: bool,
}

impl Default for Surface {
    /// The surface of a mesh with no material. It is two-sided, since its maker may have given no thought to its sides.
    fn default() -> Self {
        Self {
            colour: Vec4::ONE,
            texture: None,
            uv_set: 0,
            uv_transform: Affine2::IDENTITY,
            second_uv_set: None,
            finish: None,
            alpha_mode: AlphaMode::Opaque,
            is_one_sided: false,
        }
    }
}

impl Material {
    /// The factor and the texture that give the material's colour.
    pub fn colour(&self) -> (Vec4, Option<&TextureUse>) {
        let (factor, texture) = match &self.extensions.specular_glossiness {
            Some(glossy) => (glossy.diffuse_factor, &glossy.diffuse_texture),
            None => (self.pbr_metallic_roughness.base_color_factor, &self.pbr_metallic_roughness.base_color_texture),
        };
        (factor.map_or(Vec4::ONE, Vec4::from), texture.as_ref())
    }

    /// The textures for `MeshFinish::maps`.
    pub fn maps(&self) -> [Option<&TextureUse>; 4] {
        let metallic_roughness = &self.pbr_metallic_roughness.metallic_roughness_texture;
        [&self.normal_texture, metallic_roughness, &self.occlusion_texture, &self.emissive_texture].map(Option::as_ref)
    }

    /// The material's numbers, with no maps yet.
    fn finish(&self) -> MeshFinish {
        let extensions = &self.extensions;
        let mut roughness = self.pbr_metallic_roughness.roughness_factor.unwrap_or(1.0);
        let mut metallic = self.pbr_metallic_roughness.metallic_factor.unwrap_or(1.0);
        if let Some(glossy) = &extensions.specular_glossiness {
            roughness = (1.0 - glossy.glossiness_factor.unwrap_or(1.0)).max(LEAST_ROUGHNESS_FROM_GLOSS);
            metallic = 0.0;
        }
        // An unlit material has its light painted in, and stands among lit things best as a matt one.
        if extensions.unlit.is_some() {
            roughness = 1.0;
            metallic = 0.0;
        }
        let strength = extensions.emissive_strength.as_ref().and_then(|strength| strength.emissive_strength);
        MeshFinish {
            roughness,
            metallic,
            emission: Vec3::from(self.emissive_factor) * strength.unwrap_or(1.0),
            normal_scale: self.normal_texture.as_ref().and_then(|used| used.scale).unwrap_or(1.0),
            occlusion_strength: self.occlusion_texture.as_ref().and_then(|used| used.strength).unwrap_or(1.0),
            maps: Default::default(),
        }
    }

    /// The share of light that passes through the material, if that is the same everywhere, or else 0. Metal passes
    /// none.
    fn transmission(&self) -> f32 {
        let Some(transmission) = &self.extensions.transmission else { return 0.0 };
        if transmission.transmission_texture.is_some() {
            return 0.0;
        }
        let metallic = self.pbr_metallic_roughness.metallic_factor.unwrap_or(1.0);
        transmission.transmission_factor * (1.0 - metallic)
    }
}

impl TextureUse {
    fn uv_set(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }

    fn uv_transform(&self) -> Affine2 {
        let transform = &self.extensions.transform;
        let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
        // The rotation is anticlockwise in a picture, whose v runs down.
        let across = talweg_exact::direction(-transform.rotation);
        Affine2::from_cols(scale.x * across, scale.y * across.perp(), transform.offset.into())
    }
}

impl Texture {
    /// The index of the texture's image, or `None` if it has none. An image that cannot be read is an error.
    pub fn image(&self) -> Result<Option<usize>, String> {
        let readable = self.source.or_else(|| self.extensions.get("EXT_texture_webp")?.source);
        match self.extensions.iter().find(|(_, other)| other.source.is_some()) {
            Some((name, _)) if readable.is_none() => Err(format!(
                "a texture is stored only by the extension {name}, which cannot be read; export it with PNG, JPEG or \
                 WebP textures"
            )),
            _ => Ok(readable),
        }
    }
}

/// A model's decoded images by index, so that each is decoded once.
#[derive(Default)]
pub struct Pictures(HashMap<usize, Arc<Picture>>);

impl Pictures {
    pub fn surface(&mut self, container: &mut Container, material: &Material) -> Result<Surface, String> {
        let (colour, texture) = material.colour();
        let alpha_mode = match material.alpha_mode {
            schema::AlphaMode::Opaque => AlphaMode::Opaque,
            schema::AlphaMode::Mask => AlphaMode::Mask { cutoff: material.alpha_cutoff.unwrap_or(0.5) },
            schema::AlphaMode::Blend => AlphaMode::Blend,
        };
        let mut surface = Surface { colour, alpha_mode, is_one_sided: !material.double_sided, ..Surface::default() };
        if material.transmission() > 0.0 && alpha_mode == AlphaMode::Opaque {
            surface.alpha_mode = AlphaMode::Blend;
            surface.colour.w = 1.0 - (1.0 - ALPHA_OF_GLASS) * material.transmission();
        }
        if let Some(used) = texture {
            surface.uv_transform = used.uv_transform();
            surface.uv_set = used.uv_set();
            surface.texture = self.texture(container, item(&container.document.textures, used.index, "texture")?)?;
        }
        let mut finish = material.finish();
        for (map, used) in finish.maps.iter_mut().zip(material.maps()) {
            let Some(used) = used else { continue };
            let takes_second_uv = used.uv_set() != surface.uv_set || surface.uv_transform.matrix2.determinant() == 0.0;
            let mut uv_transform = used.uv_transform();
            if takes_second_uv {
                surface.second_uv_set.get_or_insert(used.uv_set());
            } else {
                // The vertices' coordinates have been through the colour's transform already.
                uv_transform *= surface.uv_transform.inverse();
            }
            let texture = self.texture(container, item(&container.document.textures, used.index, "texture")?)?;
            *map = texture.map(|texture| MeshMap { texture, takes_second_uv, uv_transform });
        }
        surface.finish = Some(finish);
        Ok(surface)
    }

    fn texture(&mut self, container: &mut Container, texture: &Texture) -> Result<Option<MeshTexture>, String> {
        let Some(image) = texture.image()? else { return Ok(None) };
        let sampler = match texture.sampler {
            Some(index) => item(&container.document.samplers, index, "sampler")?,
            None => &schema::Sampler::default(),
        };
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Ok(Some(MeshTexture {
            picture: self.picture(container, image)?,
            wrap,
            is_nearest: sampler.mag_filter == NEAREST,
        }))
    }

    fn picture(&mut self, container: &mut Container, index: usize) -> Result<Arc<Picture>, String> {
        if let Some(picture) = self.0.get(&index) {
            return Ok(Arc::clone(picture));
        }
        if self.0.values().map(|picture| picture.pixels.len()).sum::<usize>() > MAX_PIXELS {
            return Err(format!("its textures have more than the limit of {MAX_PIXELS} pixels"));
        }
        let image = item(&container.document.images, index, "image")?;
        let decoded = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => decode_stored_picture(&container.view(view)?),
            (Some(uri), None) => decode_stored_picture(&container.read_uri(uri)?),
            (None, None) => Err("it has no data".to_owned()),
        };
        let picture = Arc::new(decoded.map_err(|cause| format!("of its image {index}, {cause}"))?);
        self.0.insert(index, Arc::clone(&picture));
        Ok(picture)
    }
}
