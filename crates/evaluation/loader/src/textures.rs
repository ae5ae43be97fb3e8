//! Pictures and fields as textures.

use glam::Vec4;
use talweg_core::{Image, Picture};
use talweg_fields::{FieldId, Grid};
use talweg_gpu::Gpu;
use talweg_scene::Srgb;
use wgpu::TextureFormat;

/// Uploads a picture with all its mip levels.
pub fn picture_texture(gpu: &Gpu, label: &str, picture: &Picture, is_srgb: bool) -> wgpu::TextureView {
    let format = if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    mipmapped_texture(gpu, label, format, picture, &coarser_pictures(picture, is_srgb))
}

/// A picture's `coarser_levels`, averaged in linear light.
pub fn coarser_pictures(picture: &Picture, is_srgb: bool) -> Vec<Picture> {
    let to_linear: [f32; 256] = std::array::from_fn(|level| {
        let value = level as f32 / 255.0;
        if is_srgb { Srgb::decode(value) } else { value }
    });
    let decode = |[r, g, b, a]: [u8; 4]| {
        let [r, g, b] = [r, g, b].map(|level| to_linear[usize::from(level)]);
        Vec4::new(r, g, b, f32::from(a) / 255.0)
    };
    let encode = |linear: Vec4| {
        let colour = if is_srgb { linear.truncate().map(Srgb::encode) } else { linear.truncate() };
        colour.extend(linear.w).to_array().map(|part| (part * 255.0).round() as u8)
    };
    coarser_levels(picture, |four| encode(four.map(decode).into_iter().sum::<Vec4>() / 4.0))
}

/// The mip levels below `finest`, each half the size of the last, down to one pixel. `mean` makes one pixel of four.
pub fn coarser_levels<Pixel: Copy + Send + Sync>(
    finest: &Image<Pixel>,
    mean: impl Fn([Pixel; 4]) -> Pixel + Sync,
) -> Vec<Image<Pixel>> {
    let halved = |finer: &Image<Pixel>| {
        let pixel = |x: usize, y: usize| mean(std::array::from_fn(|at| finer.at(2 * x + at % 2, 2 * y + at / 2)));
        (finer.pixels.len() > 1).then(|| Image::from_fn((finer.width / 2).max(1), (finer.height / 2).max(1), pixel))
    };
    std::iter::successors(halved(finest), halved).collect()
}

/// Uploads an image and its mip levels. Levels that are larger than the device takes are left out.
pub fn mipmapped_texture<Pixel: bytemuck::Pod>(
    gpu: &Gpu,
    label: &str,
    format: TextureFormat,
    finest: &Image<Pixel>,
    coarser: &[Image<Pixel>],
) -> wgpu::TextureView {
    let largest_side = gpu.device.limits().max_texture_dimension_2d as usize;
    let levels: Vec<_> =
        [finest].into_iter().chain(coarser).filter(|level| level.width.max(level.height) <= largest_side).collect();
    let bytes: Vec<&[u8]> = levels.iter().map(|level| bytemuck::cast_slice(&level.pixels)).collect();
    gpu.texture_of(label, [levels[0].width as u32, levels[0].height as u32], format, &bytes)
}

/// Uploads a field for a `@map` parameter.
pub fn field_texture(gpu: &Gpu, id: &FieldId, field: &Grid) -> wgpu::TextureView {
    let dims = field.dims().at_most(gpu.device.limits().max_texture_dimension_2d as usize);
    let reduced = (dims != field.dims()).then(|| field.resample_linear(dims));
    let values = reduced.as_ref().unwrap_or(field).values();
    gpu.texture_of(id.name(), dims.into(), TextureFormat::R32Float, &[bytemuck::cast_slice(values)])
}
