//! A mesh on the GPU, with its textures.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use talweg_core::{AlphaMode, Mesh, MeshTexture, Picture, Wrap};
use talweg_gpu::Binding::{Sampler, Texture, Uniform};
use talweg_gpu::{Binding, Gpu};
use talweg_loader::{mipmapped_texture, picture_texture};
pub use talweg_meshes::Finish;
use wgpu::{BindingResource, BufferUsages};

use super::cut_out::cut_out_levels;

pub(super) const PART_BINDINGS: &[Binding] = &[Texture, Sampler, Uniform];
/// `PART_BINDINGS`, followed by the bindings of `render/model_maps.wgsl`.
pub(super) const MAP_BINDINGS: &[Binding] = &[Texture, Sampler, Uniform, Uniform, Texture, Texture, Texture, Texture];
/// The index of the map of emission, which alone has colours, in `MeshFinish::maps`.
const EMISSION: usize = 3;

talweg_core::gpu_struct! {
    #[wgsl("render/mesh", PartMaterial)]
    struct PartMaterial {
        cutoff: f32,
        is_blended: u32,
        roughness: f32,
        metallic: f32,
    }
}

talweg_core::gpu_struct! {
    #[wgsl("render/model_maps", Maps)]
    #[derive(Default)]
    struct Maps {
        axes: [Vec4; 4],
        offsets: [Vec4; 4],
        emission: Vec3,
        normal_scale: f32,
        occlusion_strength: f32,
        _padding: [u32; 3],
    }
}

#[derive(Clone)]
pub struct MeshPart {
    pub(super) vertices: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
    pub(super) index_count: u32,
    pub(super) texture: wgpu::BindGroup,
    /// The bindings for drawing the part again. The detailed plants and boulders have none.
    pub(super) maps: Option<wgpu::BindGroup>,
    /// Whether the part has anything that only drawing it again can show.
    pub has_maps: bool,
    pub(super) finish: Finish,
    pub(super) is_one_sided: bool,
}

impl MeshPart {
    pub fn new(gpu: &Gpu, mesh: &Mesh) -> Self {
        Self::with_uploads(gpu, mesh, &mut Uploads::default())
    }

    /// Uploads several meshes. Meshes that share a picture share its upload.
    pub fn of_each(gpu: &Gpu, meshes: &[Mesh]) -> Vec<Self> {
        let mut uploads = Uploads::default();
        meshes.iter().map(|mesh| Self::with_uploads(gpu, mesh, &mut uploads)).collect()
    }

    fn with_uploads(gpu: &Gpu, mesh: &Mesh, uploads: &mut Uploads) -> Self {
        let mut maps = Maps::default();
        let mut textures = [None; 4];
        if let Some(finish) = &mesh.finish {
            maps.emission = finish.emission;
            maps.occlusion_strength = finish.occlusion_strength;
            // The white that stands in for a missing map would tilt the normal.
            maps.normal_scale = if finish.maps[0].is_some() { finish.normal_scale } else { 0.0 };
            for (index, map) in finish.maps.iter().enumerate().filter_map(|(index, map)| Some((index, map.as_ref()?))) {
                maps.axes[index] = map.uv_transform.matrix2.to_cols_array().into();
                maps.offsets[index] = map.uv_transform.translation.extend(map.takes_second_uv.into()).extend(0.0);
                textures[index] = Some(&map.texture);
            }
        }
        let colours = uploads.view_of(gpu, mesh.texture.as_ref(), true, mesh.alpha_mode);
        let views: [_; 4] =
            std::array::from_fn(|index| uploads.view_of(gpu, textures[index], index == EMISSION, AlphaMode::Opaque));
        let sampler = sampler_of(gpu, mesh.texture.as_ref().or(textures.into_iter().flatten().next()));
        let uniforms = [material_of(gpu, mesh), gpu.uniform("model maps", &maps)];
        let mut resources = vec![BindingResource::TextureView(&colours), BindingResource::Sampler(&sampler)];
        resources.extend(uniforms.iter().map(wgpu::Buffer::as_entire_binding));
        resources.extend(views.iter().map(BindingResource::TextureView));
        let finish = if mesh.alpha_mode == AlphaMode::Opaque { Finish::Plain } else { Finish::Holed };
        Self {
            maps: Some(gpu.bind("model maps", MAP_BINDINGS, &resources)),
            has_maps: maps.emission != Vec3::ZERO || textures.iter().any(Option::is_some),
            ..Self::finished(
                gpu,
                mesh,
                finish,
                gpu.bind("mesh texture", PART_BINDINGS, &resources[..PART_BINDINGS.len()]),
            )
        }
    }

    /// The texture of a built-in plant, whose picture holds data and not colours. Without a picture, the texture is
    /// white.
    pub fn texture(gpu: &Gpu, picture: Option<&Picture>) -> wgpu::BindGroup {
        let view = picture_texture(gpu, "mesh texture", picture.unwrap_or(&white()), false);
        let sampler = sampler_of(gpu, None);
        let material = material_of(gpu, &Mesh::default());
        let resources =
            [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler), material.as_entire_binding()];
        gpu.bind("mesh texture", PART_BINDINGS, &resources)
    }

    pub fn finished(gpu: &Gpu, mesh: &Mesh, finish: Finish, texture: wgpu::BindGroup) -> Self {
        Self {
            vertices: gpu.buffer_of("mesh vertices", BufferUsages::VERTEX, &mesh.vertices),
            indices: gpu.buffer_of("mesh indices", BufferUsages::INDEX, &mesh.indices),
            index_count: mesh.indices.len() as u32,
            texture,
            maps: None,
            has_maps: false,
            finish,
            is_one_sided: mesh.is_one_sided,
        }
    }
}

fn white() -> Picture {
    Picture { width: 1, height: 1, pixels: vec![[u8::MAX; 4]] }
}

/// A picture, by its address, with whether it is in sRGB and what its alpha means.
type Source = (Option<*const Picture>, bool, AlphaMode);

#[derive(Default)]
struct Uploads(Vec<(Source, wgpu::TextureView)>);

impl Uploads {
    /// Without a texture, the view is of one white pixel.
    fn view_of(
        &mut self,
        gpu: &Gpu,
        texture: Option<&MeshTexture>,
        is_srgb: bool,
        alpha_mode: AlphaMode,
    ) -> wgpu::TextureView {
        let source = (texture.map(|texture| Arc::as_ptr(&texture.picture)), is_srgb, alpha_mode);
        if let Some((_, view)) = self.0.iter().find(|(known, _)| *known == source) {
            return view.clone();
        }
        let label = "mesh texture";
        let view = match texture {
            None => picture_texture(gpu, label, &white(), is_srgb),
            Some(texture) if alpha_mode == AlphaMode::Opaque => picture_texture(gpu, label, &texture.picture, is_srgb),
            Some(texture) => {
                let levels = cut_out_levels(&texture.picture, alpha_mode);
                mipmapped_texture(gpu, label, wgpu::TextureFormat::Rgba8UnormSrgb, &levels[0], &levels[1..])
            }
        };
        self.0.push((source, view.clone()));
        view
    }
}

fn material_of(gpu: &Gpu, mesh: &Mesh) -> wgpu::Buffer {
    let material = PartMaterial {
        cutoff: if let AlphaMode::Mask { cutoff } = mesh.alpha_mode { cutoff } else { 0.0 },
        is_blended: (mesh.alpha_mode == AlphaMode::Blend).into(),
        roughness: mesh.finish.as_ref().map_or(-1.0, |finish| finish.roughness.clamp(0.0, 1.0)),
        metallic: mesh.finish.as_ref().map_or(0.0, |finish| finish.metallic.clamp(0.0, 1.0)),
    };
    gpu.uniform("part material", &material)
}

fn sampler_of(gpu: &Gpu, texture: Option<&MeshTexture>) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] =
        texture.map_or([Wrap::Repeat; 2], |texture| texture.wrap).map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
    let is_nearest = texture.is_some_and(|texture| texture.is_nearest);
    let filter = if is_nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("mesh texture"),
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}
