//! An image that a user's shader reads, on the CPU and on the GPU alike.

use std::sync::OnceLock;

use glam::Vec4;
use talweg_core::{Image, Picture};
use talweg_fields::Grid;
use talweg_formats::Pixels;
use talweg_gpu::Gpu;
use talweg_interpreter::{Resource, Texels, TextureShape};
use talweg_scene::Srgb;
use wgpu::TextureFormat;

use crate::textures::{coarser_levels, coarser_pictures};

pub struct UserImage {
    label: String,
    shape: TextureShape,
    /// The texels of each mip level in turn.
    words: Vec<u32>,
    /// Uploaded when a pass on the GPU first needs it.
    view: OnceLock<wgpu::TextureView>,
}

impl UserImage {
    /// Keeps the depth that the image's file has. `is_srgb` does not count for floats, which are linear already.
    pub fn new(label: &str, pixels: Pixels, is_srgb: bool) -> Self {
        let image = match pixels {
            Pixels::EightBit(picture) => return Self::of_picture(label, &picture, is_srgb),
            Pixels::SixteenBit(mut image) if is_srgb => {
                for pixel in &mut image.pixels {
                    *pixel = pixel.truncate().map(Srgb::decode).extend(pixel.w);
                }
                image
            }
            Pixels::SixteenBit(image) | Pixels::Float(image) => image,
        };
        let coarser = coarser_levels(&image, |four| four.into_iter().sum::<Vec4>() / 4.0);
        Self::of_levels(label, Texels::Rgba32Float, &image, &coarser)
    }

    pub fn of_picture(label: &str, picture: &Picture, is_srgb: bool) -> Self {
        let texels = if is_srgb { Texels::Rgba8UnormSrgb } else { Texels::Rgba8Unorm };
        Self::of_levels(label, texels, picture, &coarser_pictures(picture, is_srgb))
    }

    /// An image of data, with its mip levels given, finest first.
    pub fn of_mip_levels(label: &str, levels: &[Picture]) -> Self {
        Self::of_levels(label, Texels::Rgba8Unorm, &levels[0], &levels[1..])
    }

    pub fn of_grid(label: &str, grid: &Grid) -> Self {
        let image = Image { width: grid.dims().columns, height: grid.dims().rows, pixels: grid.values().to_vec() };
        Self::of_levels(label, Texels::R32Float, &image, &[])
    }

    fn of_levels<Pixel: bytemuck::Pod>(
        label: &str,
        texels: Texels,
        finest: &Image<Pixel>,
        coarser: &[Image<Pixel>],
    ) -> Self {
        let levels = || [finest].into_iter().chain(coarser).map(|level| bytemuck::cast_slice::<_, u8>(&level.pixels));
        let mut words = Vec::with_capacity(levels().map(|bytes| bytes.len() / 4).sum());
        for bytes in levels() {
            words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        }
        let size = [finest.width as u32, finest.height as u32];
        let shape = TextureShape { size, mip_levels: 1 + coarser.len() as u32, texels };
        Self { label: label.to_owned(), shape, words, view: OnceLock::new() }
    }

    pub fn rows(&self) -> u32 {
        self.shape.size[1]
    }

    pub fn resource(&self) -> Resource<'_> {
        Resource::Texture(self.shape, &self.words)
    }

    /// Levels that are larger than the device takes are left out.
    pub fn view(&self, gpu: &Gpu) -> &wgpu::TextureView {
        self.view.get_or_init(|| {
            let (format, words_a_texel) = match self.shape.texels {
                Texels::R32Float => (TextureFormat::R32Float, 1),
                Texels::Rgba32Float => (TextureFormat::Rgba32Float, 4),
                Texels::Rgba8Unorm => (TextureFormat::Rgba8Unorm, 1),
                Texels::Rgba8UnormSrgb => (TextureFormat::Rgba8UnormSrgb, 1),
            };
            let largest_side = gpu.device.limits().max_texture_dimension_2d;
            let mut rest = &self.words[..];
            let mut finest_size = None;
            let mut levels: Vec<&[u8]> = Vec::new();
            for level in 0..self.shape.mip_levels {
                let [width, height] = self.shape.size.map(|side| (side >> level).max(1));
                let words = rest.split_off(..words_a_texel * width as usize * height as usize).unwrap_or_default();
                if width.max(height) <= largest_side {
                    finest_size.get_or_insert([width, height]);
                    levels.push(bytemuck::cast_slice(words));
                }
            }
            gpu.texture_of(&self.label, finest_size.unwrap_or(self.shape.size), format, &levels)
        })
    }
}
