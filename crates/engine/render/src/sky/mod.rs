//! The light from all around. The procedural sky and a user's image take the same path from here on.

mod atmosphere;
mod blur;
mod clouds;
mod fog;
mod night;

use std::f32::consts::{PI, TAU};

use talweg_exact::ExactMath;

pub use atmosphere::procedural_sky;
pub use clouds::{Clouds, cloud_noise};
pub use fog::Fog;
use glam::Vec3;
use half::f16;
pub use night::Night;
use talweg_core::{Image, Panorama};
use talweg_gpu::Gpu;

use crate::targets::HDR;

/// Slices of the blurred panorama, from roughness 0 to 1.
const SLICES: usize = 8;
const BLURRED_WIDTH: usize = 256;
const WIDEST: usize = 8192;

pub struct Environment {
    pub(crate) panorama: wgpu::TextureView,
    pub(crate) blurred: wgpu::TextureView,
    /// The share of the sun's colour that gets through the atmosphere.
    pub(crate) sun_tint: Vec3,
    /// A procedural sky has its sun in the north, and is turned to follow the scene's.
    pub(crate) is_procedural: bool,
    /// The panorama at the size that is blurred.
    small: Panorama,
    thumbnail: Panorama,
}

impl Environment {
    /// The procedural sky. `night` holds the moon's phase, and then the darkness from 0 to 1.
    pub fn procedural(gpu: &Gpu, sun_elevation_degrees: f32, night: Option<(f32, f32)>) -> Self {
        let panorama = Image::from_fn(BLURRED_WIDTH, BLURRED_WIDTH / 2, |x, y| {
            let direction = direction_of(x, y, BLURRED_WIDTH, BLURRED_WIDTH / 2);
            let day = procedural_sky(direction, sun_elevation_degrees);
            night.map_or(day, |(moon_phase, darkness)| day.lerp(atmosphere::night_sky(direction, moon_phase), darkness))
        });
        Self { sun_tint: atmosphere::sun_tint(sun_elevation_degrees), is_procedural: true, ..Self::new(gpu, &panorama) }
    }

    pub fn new(gpu: &Gpu, panorama: &Panorama) -> Self {
        let sharp = blur::resized(panorama, panorama.width.min(WIDEST), panorama.height.min(WIDEST / 2));
        let small = blur::resized(&sharp, BLURRED_WIDTH, BLURRED_WIDTH / 2);
        // A GGX lobe reflects over about twice its roughness squared, in radians.
        let slice =
            |index: usize| blur::blurred(&small, (1.6 * (index as f32 / (SLICES - 1) as f32).exact_powi(2)).min(0.9));
        let slices: Vec<_> = (0..SLICES).flat_map(|index| texels(&slice(index))).collect();
        Self {
            panorama: gpu.texture_of(
                "sky panorama",
                [sharp.width as u32, sharp.height as u32],
                HDR,
                &[bytemuck::cast_slice(&texels(&sharp))],
            ),
            blurred: gpu.volume_of(
                "blurred sky",
                [small.width, small.height, SLICES],
                HDR,
                bytemuck::cast_slice(&slices),
            ),
            sun_tint: Vec3::ONE,
            is_procedural: false,
            thumbnail: blur::resized(&small, 32, 16),
            small,
        }
    }

    /// The direction and light of each pixel of a small copy of the panorama, once that is turned clockwise.
    pub fn rays(&self, turn_degrees: f32) -> impl Iterator<Item = [Vec3; 2]> {
        let Panorama { width, height, pixels } = &self.small;
        let turn = glam::Mat3::from_rotation_y(-turn_degrees.to_radians());
        pixels
            .iter()
            .enumerate()
            .map(move |(at, &light)| [turn * direction_of(at % width, at / width, *width, *height), light])
    }

    /// The width of one of the `rays`.
    pub fn ray_radians(&self) -> f32 {
        TAU / self.small.width as f32
    }

    /// This sky with other light for each of its `rays`.
    pub fn repainted(&self, gpu: &Gpu, pixels: Vec<Vec3>) -> Self {
        let panorama = Panorama { pixels, ..self.small };
        Self { sun_tint: self.sun_tint, is_procedural: self.is_procedural, ..Self::new(gpu, &panorama) }
    }

    /// The weights of `soft_light` in `render/light.wgsl`: the panorama's first nine spherical harmonics, each with
    /// its normalisation and the cosine's attenuation of its band folded in.
    pub(crate) fn soft_light(&self, turn_degrees: f32) -> [Vec3; 9] {
        const SCALES: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];
        let Panorama { width, height, pixels } = &self.thumbnail;
        let turn = glam::Mat3::from_rotation_y(-turn_degrees.to_radians());
        let mut sums = [Vec3::ZERO; 9];
        let mut total_area = 0.0;
        for (at, &light) in pixels.iter().enumerate() {
            let Vec3 { x, y, z } = turn * direction_of(at % width, at / width, *width, *height);
            let area = (1.0 - y * y).sqrt();
            let terms = [1.0, x, y, z, x * y, y * z, x * z, 3.0 * y * y - 1.0, x * x - z * z];
            for ((sum, term), scale) in sums.iter_mut().zip(terms).zip(SCALES) {
                *sum += light * area * term * scale;
            }
            total_area += area;
        }
        sums.map(|sum| sum / total_area)
    }
}

/// The direction of a panorama's pixel.
fn direction_of(x: usize, y: usize, width: usize, height: usize) -> Vec3 {
    let (east, north) = (((x as f32 + 0.5) / width as f32 - 0.5) * TAU).exact_sin_cos();
    let (level, up) = ((y as f32 + 0.5) / height as f32 * PI).exact_sin_cos();
    Vec3::new(east * level, up, -north * level)
}

fn texels(panorama: &Panorama) -> Vec<f16> {
    let floats: Vec<f32> = panorama.pixels.iter().flat_map(|pixel| pixel.extend(1.0).to_array()).collect();
    half::vec::HalfFloatVecExt::from_f32_slice(&floats)
}
