//! A mesh on the GPU, with its texture.

use std::sync::Arc;

use talweg_core::{AlphaMode, Mesh, MeshTexture, Picture, Wrap};
use talweg_gpu::{Binding, Gpu};
use talweg_loader::{mipmapped_texture, picture_texture};
use wgpu::{BindingResource, BufferUsages};

use super::cut_out::cut_out_levels;

pub(super) const PART_BINDINGS: &[Binding] = &[Binding::Texture, Binding::Sampler, Binding::Uniform];

talweg_core::gpu_struct! {
    #[wgsl("render/mesh", Transparency)]
    struct Transparency {
        cutoff: f32,
        is_blended: u32,
    }
}

/// How a mesh's surface is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Finish {
    Plain,
    /// Like `Plain`, but with holes or translucent.
    Holed,
    /// Flat pictures of twigs and leaves.
    Cards,
    Blades,
    Bark,
    Stone,
}

#[derive(Clone)]
pub struct MeshPart {
    pub(super) vertices: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
    pub(super) index_count: u32,
    pub(super) texture: wgpu::BindGroup,
    pub(super) finish: Finish,
    pub(super) is_one_sided: bool,
}

impl MeshPart {
    pub fn new(gpu: &Gpu, mesh: &Mesh) -> Self {
        Self::with_view(gpu, mesh, &view_of(gpu, mesh))
    }

    /// Uploads several meshes. Meshes that share a picture share its upload.
    pub fn of_each(gpu: &Gpu, meshes: &[Mesh]) -> Vec<Self> {
        let mut views = Vec::new();
        let mut parts = Vec::new();
        for mesh in meshes {
            let source = (mesh.texture.as_ref().map(|texture| Arc::as_ptr(&texture.picture)), mesh.alpha_mode);
            let index = views.iter().position(|(known, _)| *known == source).unwrap_or(views.len());
            if index == views.len() {
                views.push((source, view_of(gpu, mesh)));
            }
            parts.push(Self::with_view(gpu, mesh, &views[index].1));
        }
        parts
    }

    fn with_view(gpu: &Gpu, mesh: &Mesh, view: &wgpu::TextureView) -> Self {
        let finish = if mesh.alpha_mode == AlphaMode::Opaque { Finish::Plain } else { Finish::Holed };
        Self::finished(gpu, mesh, finish, bind(gpu, view, mesh.texture.as_ref(), mesh.alpha_mode))
    }

    /// The texture of a built-in plant, whose picture holds data and not colours. Without a picture, the texture is
    /// white.
    pub fn texture(gpu: &Gpu, picture: Option<&Picture>) -> wgpu::BindGroup {
        let view = picture_texture(gpu, "mesh texture", picture.unwrap_or(&white()), false);
        bind(gpu, &view, None, AlphaMode::Opaque)
    }

    pub fn finished(gpu: &Gpu, mesh: &Mesh, finish: Finish, texture: wgpu::BindGroup) -> Self {
        Self {
            vertices: gpu.buffer_of("mesh vertices", BufferUsages::VERTEX, &mesh.vertices),
            indices: gpu.buffer_of("mesh indices", BufferUsages::INDEX, &mesh.indices),
            index_count: mesh.indices.len() as u32,
            texture,
            finish,
            is_one_sided: mesh.is_one_sided,
        }
    }
}

fn white() -> Picture {
    Picture { width: 1, height: 1, pixels: vec![[u8::MAX; 4]] }
}

fn view_of(gpu: &Gpu, mesh: &Mesh) -> wgpu::TextureView {
    let label = "mesh texture";
    match &mesh.texture {
        None => picture_texture(gpu, label, &white(), true),
        Some(texture) if mesh.alpha_mode == AlphaMode::Opaque => picture_texture(gpu, label, &texture.picture, true),
        Some(texture) => {
            let levels = cut_out_levels(&texture.picture, mesh.alpha_mode);
            mipmapped_texture(gpu, label, wgpu::TextureFormat::Rgba8UnormSrgb, &levels[0], &levels[1..])
        }
    }
}

fn bind(gpu: &Gpu, view: &wgpu::TextureView, texture: Option<&MeshTexture>, alpha_mode: AlphaMode) -> wgpu::BindGroup {
    let [address_mode_u, address_mode_v] =
        texture.map_or([Wrap::Repeat; 2], |texture| texture.wrap).map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
    let is_nearest = texture.is_some_and(|texture| texture.is_nearest);
    let filter = if is_nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("mesh texture"),
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    let transparency = Transparency {
        cutoff: if let AlphaMode::Mask { cutoff } = alpha_mode { cutoff } else { 0.0 },
        is_blended: (alpha_mode == AlphaMode::Blend).into(),
    };
    let transparency = gpu.uniform("mesh transparency", &transparency);
    let resources =
        [BindingResource::TextureView(view), BindingResource::Sampler(&sampler), transparency.as_entire_binding()];
    gpu.bind("mesh texture", PART_BINDINGS, &resources)
}
