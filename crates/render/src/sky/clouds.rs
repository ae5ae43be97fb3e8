//! The repeating noise that `render/clouds.wgsl` shapes clouds from.

use glam::{IVec3, Vec3};
use rayon::prelude::*;
use talweg_core::{hash_u32, unit_float};
use talweg_gpu::Gpu;

use crate::textures::volume_texture;

const SIDE: usize = 64;

/// The distance to the nearest of one point in each of `cells` cubed cells, which repeat over the unit cube.
fn nearest_point(p: Vec3, cells: i32) -> f32 {
    let scaled = p * cells as f32;
    let home = scaled.floor().as_ivec3();
    let squared_distance = |at: i32| {
        let cell = home + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1;
        let bits = hash_u32(
            (cell + cells).rem_euclid(IVec3::splat(cells)).dot(IVec3::new(1, 64, 4096)) as u32 + ((cells as u32) << 20),
        );
        let point = Vec3::new(unit_float(bits), unit_float(bits << 10), unit_float(bits << 20));
        scaled.distance_squared(cell.as_vec3() + point)
    };
    (0..27).map(squared_distance).fold(1.0, f32::min).sqrt()
}

/// Red is broad and evenly spread from 0 to 1, so that a threshold on it is a coverage. Green is fine billows.
pub fn cloud_noise(gpu: &Gpu) -> wgpu::TextureView {
    let texel = |at: usize| {
        let p = Vec3::new((at % SIDE) as f32, (at / SIDE % SIDE) as f32, (at / SIDE / SIDE) as f32) / SIDE as f32;
        let [coarse, medium, fine] = [5, 11, 23].map(|cells| nearest_point(p, cells));
        // A logistic curve flattens the sum's bell-shaped spread.
        let broad = 1.0 / (1.0 + ((0.55 * coarse + 0.35 * medium + 0.1 * fine - 0.52) * 13.0).exp());
        let billows = (0.5 * coarse + 0.32 * medium + 0.18 * fine - 0.25) * 1.8;
        [broad, billows].map(|value| (value * 255.0) as u8)
    };
    let texels: Vec<[u8; 2]> = (0..SIDE.pow(3)).into_par_iter().map(texel).collect();
    volume_texture(gpu, [SIDE; 3], wgpu::TextureFormat::Rg8Unorm, texels.as_flattened())
}
