//! Users' images and masks as textures.

use glam::Vec4;
use half::f16;
use half::vec::HalfFloatVecExt;
use talweg_core::{Image, Picture, Srgb};
use talweg_fields::Grid;
use talweg_gpu::Gpu;

/// Uploads a picture with all its mip levels, which are averaged in linear light.
pub fn picture_texture(gpu: &Gpu, picture: &Picture, is_srgb: bool) -> wgpu::TextureView {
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
    gpu.texture_of([levels[0].width as u32, levels[0].height as u32], format, &bytes)
}

/// Uploads a mask for a `@map` parameter.
pub fn map_texture(gpu: &Gpu, mask: &Grid) -> wgpu::TextureView {
    let dims = mask.dims().at_most(gpu.device.limits().max_texture_dimension_2d as usize);
    let reduced = (dims != mask.dims()).then(|| mask.resample_linear(dims));
    let texels = Vec::<f16>::from_f32_slice(reduced.as_ref().unwrap_or(mask).values());
    gpu.texture_of(
        [dims.columns as u32, dims.rows as u32],
        wgpu::TextureFormat::R16Float,
        &[bytemuck::cast_slice(&texels)],
    )
}

/// A three-dimensional texture, from its slices one after another.
pub fn volume_texture(
    gpu: &Gpu,
    [width, height, depth]: [usize; 3],
    format: wgpu::TextureFormat,
    bytes: &[u8],
) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: depth as u32 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D3,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    gpu.write_mip_level(&texture, 0, bytes);
    texture.create_view(&Default::default())
}
