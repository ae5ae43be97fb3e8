//! Users' images, and fields, as textures.

use glam::Vec4;
use half::f16;
use half::vec::HalfFloatVecExt;
use talweg_core::{Image, Picture, Srgb};
use talweg_fields::{FieldId, Grid};
use talweg_gpu::Gpu;

/// Uploads a picture with all its mip levels, which are averaged in linear light.
pub fn picture_texture(gpu: &Gpu, label: &str, picture: &Picture, is_srgb: bool) -> wgpu::TextureView {
    let to_linear: [f32; 256] = std::array::from_fn(|level| match is_srgb {
        true => Srgb::decode(level as f32 / 255.0),
        false => level as f32 / 255.0,
    });
    let decode = |[r, g, b, a]: [u8; 4]| {
        let [r, g, b] = [r, g, b].map(|level| to_linear[usize::from(level)]);
        Vec4::new(r, g, b, f32::from(a) / 255.0)
    };
    let encode = |linear: Vec4| {
        let colour = if is_srgb { linear.truncate().map(Srgb::encode) } else { linear.truncate() };
        colour.extend(linear.w).to_array().map(|part| (part * 255.0).round() as u8)
    };
    let halved = |finer: &Picture| {
        let mean =
            |x: usize, y: usize| (0..4).map(|at| decode(finer.at(2 * x + at % 2, 2 * y + at / 2))).sum::<Vec4>() / 4.0;
        let (width, height) = ((finer.width / 2).max(1), (finer.height / 2).max(1));
        (finer.pixels.len() > 1).then(|| Image::from_fn(width, height, |x, y| encode(mean(x, y))))
    };
    let coarser: Vec<Picture> = std::iter::successors(halved(picture), halved).collect();
    let largest_side = gpu.device.limits().max_texture_dimension_2d as usize;
    let levels: Vec<&Picture> =
        [picture].into_iter().chain(&coarser).filter(|level| level.width.max(level.height) <= largest_side).collect();
    let format = if is_srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    let bytes: Vec<&[u8]> = levels.iter().map(|level| level.pixels.as_flattened()).collect();
    gpu.texture_of(label, [levels[0].width as u32, levels[0].height as u32], format, &bytes)
}

/// Uploads a field for a `@map` parameter. Half floats do for a mask, and are all that some devices can filter.
pub fn field_texture(gpu: &Gpu, id: &FieldId, field: &Grid) -> wgpu::TextureView {
    let dims = field.dims().at_most(gpu.device.limits().max_texture_dimension_2d as usize);
    let reduced = (dims != field.dims()).then(|| field.resample_linear(dims));
    let (size, field) = ([dims.columns as u32, dims.rows as u32], reduced.as_ref().unwrap_or(field));
    let is_mask = matches!(id, FieldId::Mask(_));
    if !is_mask && gpu.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE) {
        return gpu.texture_of(id.name(), size, wgpu::TextureFormat::R32Float, &[bytemuck::cast_slice(field.values())]);
    }
    let clamped = (!is_mask).then(|| field.map(|value| value.clamp(f16::MIN.into(), f16::MAX.into())));
    let texels = Vec::<f16>::from_f32_slice(clamped.as_ref().unwrap_or(field).values());
    gpu.texture_of(id.name(), size, wgpu::TextureFormat::R16Float, &[bytemuck::cast_slice(&texels)])
}
