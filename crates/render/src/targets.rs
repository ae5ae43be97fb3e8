//! The textures that a picture passes through.

use talweg_gpu::Gpu;
use wgpu::{TextureFormat, TextureUsages, TextureView};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const ALBEDO: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
/// Holds sRGB, but is not marked so: the last pass encodes, and nothing after it may do so again.
pub const OUTPUT: TextureFormat = TextureFormat::Rgba8Unorm;

pub struct Targets {
    pub size_pixels: [u32; 2],
    pub depth: TextureView,
    pub albedo: TextureView,
    pub normal: TextureView,
    /// The colour shader's results, and later the water shader's.
    pub user_output: [TextureView; 3],
    pub lit: TextureView,
    /// Holds a depth only where there is water, so that the water pass is spared the rest.
    pub wet: TextureView,
    pub watered: TextureView,
    /// The mean of the samples so far.
    pub mean: TextureView,
    pub output: TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, size_pixels: [u32; 2]) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = |format| gpu.texture(size_pixels, format, 1, usage).create_view(&Default::default());
        let [depth, albedo, normal, lit, wet, watered, mean, output] =
            [DEPTH, ALBEDO, HDR, HDR, DEPTH, HDR, HDR, OUTPUT].map(target);
        Self { size_pixels, depth, albedo, normal, user_output: [HDR; 3].map(target), lit, wet, watered, mean, output }
    }
}

pub struct ShadowMaps {
    pub side_texels: u32,
    pub both: TextureView,
    pub each: [TextureView; 2],
}

impl ShadowMaps {
    pub fn new(gpu: &Gpu, side_texels: u32) -> Self {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: side_texels, height: side_texels, depth_or_array_layers: 2 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let layer = |base_array_layer| wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer,
            array_layer_count: Some(1),
            ..Default::default()
        };
        let each = [0, 1].map(|index| texture.create_view(&layer(index)));
        Self { side_texels, both: texture.create_view(&Default::default()), each }
    }
}
