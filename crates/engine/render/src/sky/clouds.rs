//! The repeating noise that `render/clouds.wgsl` shapes clouds from.

use glam::{IVec3, Vec2, Vec3};
use rayon::prelude::*;
use talweg_core::{hash_u32, unit_float};
use talweg_exact::ExactMath;
use talweg_gpu::Gpu;
use talweg_scene::component;

component! {
    /// A layer of clouds that drift and cast shadows.
    Clouds as "clouds" in Weather, OpenToSystems, Single, SizedFor(8000.0), Icon("cloud") {
        /// Height of their bases.
        altitude_meters as "altitude": f32 = 2000.0, -100_000..=100_000, "m";
        /// Height of the tallest, from base to top.
        thickness_meters as "thickness": f32 = 600.0, 0.001..=100_000, "m";
        /// About how wide one is.
        size_meters as "size": f32 = 1500.0, 0.001..=1_000_000, "m";
        /// How much of the sky they cover.
        coverage as "coverage": f32 = 0.35, 0..=1;
        /// Their speed to the east and to the south.
        wind_meters_per_sec as "wind": Vec2 = Vec2::new(10.0, 0.0), -1e6..=1e6, "m/s";
        /// Carries them on to the horizon, instead of keeping them over the terrain.
        endless as "endless": bool = true;
        /// Chooses their shapes.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

const SIDE: usize = 64;

/// Worley noise that tiles the unit cube: one point in each cell of a grid with `cells` a side.
struct WorleyNoise {
    cells: i32,
    /// The points, in cell units. A border of one cell all round saves a search from wrapping.
    points: Vec<Vec3>,
}

impl WorleyNoise {
    fn new(cells: i32) -> Self {
        let side = cells + 2;
        let point = |at: i32| {
            let cell = IVec3::new(at % side, at / side % side, at / side / side) - 1;
            let number = cell.rem_euclid(IVec3::splat(cells)).dot(IVec3::new(1, 64, 4096));
            let bits = hash_u32((number + (cells << 20)) as u32);
            cell.as_vec3() + Vec3::new(unit_float(bits), unit_float(bits << 10), unit_float(bits << 20))
        };
        Self { cells, points: (0..side.pow(3)).map(point).collect() }
    }

    /// The distance from `p` to the nearest point, in cell units and at most 1.
    fn distance_to_nearest(&self, p: Vec3) -> f32 {
        let scaled = p * self.cells as f32;
        let side = self.cells + 2;
        let first = scaled.as_ivec3().dot(IVec3::new(1, side, side * side));
        let rows = (0..9).map(|row| &self.points[(first + (row % 3 + row / 3 * side) * side) as usize..][..3]);
        rows.flatten().map(|&point| scaled.distance_squared(point)).fold(1.0, f32::min).sqrt()
    }
}

/// The 3D noise texture. Red is broad and evenly spread from 0 to 1, so that a threshold on it is a coverage. Green is
/// fine billows.
pub fn cloud_noise(gpu: &Gpu) -> wgpu::TextureView {
    let octaves = [5, 11, 23].map(WorleyNoise::new);
    let texel = |at: usize| {
        let p = Vec3::new((at % SIDE) as f32, (at / SIDE % SIDE) as f32, (at / SIDE / SIDE) as f32) / SIDE as f32;
        let [coarse, medium, fine] = octaves.each_ref().map(|octave| octave.distance_to_nearest(p));
        // A logistic curve flattens the sum's bell-shaped spread.
        let broad = 1.0 / (1.0 + ((0.55 * coarse + 0.35 * medium + 0.1 * fine - 0.52) * 13.0).exact_exp());
        let billows = (0.5 * coarse + 0.32 * medium + 0.18 * fine - 0.25) * 1.8;
        [broad, billows].map(|value| half::f16::from_f32(value.clamp(0.0, 1.0)))
    };
    let texels: Vec<[half::f16; 2]> = (0..SIDE.pow(3)).into_par_iter().map(texel).collect();
    // Some drivers filter bytes to whole levels, which would cut clouds into slices.
    gpu.volume_of("cloud noise", [SIDE; 3], wgpu::TextureFormat::Rg16Float, bytemuck::cast_slice(&texels))
}
