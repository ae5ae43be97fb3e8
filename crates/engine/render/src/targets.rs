//! The textures that a picture passes through.

use std::sync::OnceLock;

use glam::UVec2;
use talweg_gpu::{Gpu, whole_view};
use wgpu::{TextureFormat, TextureUsages, TextureView};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const DEPTH_COPY: TextureFormat = TextureFormat::R32Float;
pub const ALBEDO: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
pub const WATER_POINTS: TextureFormat = TextureFormat::Rgba32Float;
/// The format of the finished picture. It holds sRGB but is not marked so: the last pass encodes, and nothing after it
/// may do so again.
pub const OUTPUT: TextureFormat = TextureFormat::Rgba8Unorm;

/// The least shorter side of the coarsest bloom level. Fixing it makes the glow spread over the same share of any
/// picture.
const LEAST_BLOOM_PIXELS: u32 = 6;

pub struct Targets {
    pub size_pixels: [u32; 2],
    pub depth: TextureView,
    /// A copy of `depth` for shaders to read.
    pub depth_copy: TextureView,
    pub albedo: TextureView,
    pub normal: TextureView,
    /// The colour shader's results, and later the water shader's.
    pub user_output: [TextureView; 3],
    pub lit: TextureView,
    /// A depth texture that marks the pixels with water, so that the water pass skips the rest.
    pub wet: TextureView,
    pub watered: TextureView,
    /// The mean of the samples so far, with their nearness in alpha.
    pub mean: TextureView,
    /// The bloom pyramid. The first level is half the picture's size, and each later level half the one before.
    pub bloom: Vec<TextureView>,
    pub output: TextureView,
    /// The textures that only some pictures need, which are made on first use.
    water_points: OnceLock<TextureView>,
    finishing: [OnceLock<TextureView>; 2],
}

/// A part of a picture that is too large to draw at once.
#[derive(Clone, Copy)]
pub struct Tile<'a> {
    pub origin_pixels: UVec2,
    pub size_pixels: UVec2,
    pub overview: &'a Overview,
}

/// A small copy of a whole picture, for what a tile needs from beyond its border.
pub struct Overview {
    /// Its size over the picture's.
    pub scale: f32,
    /// The picture before an image shader.
    pub composed: TextureView,
    pub bloom: TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, size_pixels: [u32; 2]) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = |label, format| whole_view(label, &gpu.texture(label, size_pixels, format, 1, usage));
        let halved = |size: [u32; 2]| size.map(|side| side.div_ceil(2));
        let bloom_sizes = std::iter::successors(Some(halved(size_pixels)), |&size| {
            let [width, height] = halved(size);
            (width.min(height) >= LEAST_BLOOM_PIXELS).then_some([width, height])
        });
        Self {
            size_pixels,
            depth: target("depth", DEPTH),
            depth_copy: target("depth copy", DEPTH_COPY),
            albedo: target("albedo", ALBEDO),
            normal: target("normal", HDR),
            user_output: ["user colour", "user normal", "user light"].map(|label| target(label, HDR)),
            lit: target("lit", HDR),
            wet: target("water coverage", DEPTH),
            watered: target("lit, with water", HDR),
            mean: target("mean of samples", HDR),
            bloom: bloom_sizes.map(|size| whole_view("bloom", &gpu.texture("bloom", size, HDR, 1, usage))).collect(),
            output: target("output", OUTPUT),
            water_points: OnceLock::new(),
            finishing: Default::default(),
        }
    }

    fn made<'a>(
        &self,
        gpu: &Gpu,
        slot: &'a OnceLock<TextureView>,
        label: &str,
        format: TextureFormat,
    ) -> &'a TextureView {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        slot.get_or_init(|| whole_view(label, &gpu.texture(label, self.size_pixels, format, 1, usage)))
    }

    /// The water shader's input.
    pub fn water_points(&self, gpu: &Gpu) -> &TextureView {
        self.made(gpu, &self.water_points, "water points", WATER_POINTS)
    }

    /// The mean after exposure and bloom.
    pub fn composed(&self, gpu: &Gpu) -> &TextureView {
        self.made(gpu, &self.finishing[0], "composed", HDR)
    }

    /// The mean after depth of field, and later the image shader's results.
    pub fn filtered(&self, gpu: &Gpu) -> &TextureView {
        self.made(gpu, &self.finishing[1], "filtered", HDR)
    }

    /// The colour pass's input. It borrows two textures that are not drawn until after that pass.
    pub fn grid_texels(&self) -> [TextureView; 2] {
        [self.lit.clone(), self.watered.clone()]
    }
}

pub struct ShadowMaps {
    pub side_texels: u32,
    pub all: TextureView,
    pub each: Vec<TextureView>,
}

impl ShadowMaps {
    pub fn new(gpu: &Gpu, side_texels: u32, count: u32) -> Self {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("shadow maps"),
            size: wgpu::Extent3d { width: side_texels, height: side_texels, depth_or_array_layers: count },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let layer = |base_array_layer| wgpu::TextureViewDescriptor {
            label: Some("shadow cascade"),
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer,
            array_layer_count: Some(1),
            ..Default::default()
        };
        let each = (0..count).map(|index| texture.create_view(&layer(index))).collect();
        Self { side_texels, all: whole_view("shadow maps", &texture), each }
    }
}
