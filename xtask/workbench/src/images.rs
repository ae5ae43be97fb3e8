//! The images that the templates use.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use image::{GrayImage, Luma, Rgb, Rgb32FImage, RgbImage};
use talweg_core::{hash_u32, unit_float};
use talweg_render::procedural_sky;
use talweg_scene::components::direction_from;

pub fn write_all() -> anyhow::Result<()> {
    let folder = crate::root().join("scenes/diorama");
    Rgb32FImage::from_fn(512, 256, |x, y| Rgb(evening(uv(x, y, 512, 256)).to_array()))
        .save(folder.join("evening.hdr"))?;
    GrayImage::from_fn(256, 256, |x, y| Luma([(grain(uv(x, y, 256, 256)) * 255.0) as u8]))
        .save(folder.join("grain.png"))?;
    RgbImage::from_fn(256, 256, |x, y| Rgb(wood(uv(x, y, 256, 256)).as_u8vec3().to_array()))
        .save(folder.join("wood.png"))?;
    Ok(())
}

fn uv(x: u32, y: u32, width: u32, height: u32) -> Vec2 {
    Vec2::new((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32)
}

/// Fractal value noise from 0 to 1 that repeats every unit of `at`, with `cells` features each way in its first octave.
fn tiling_noise(at: Vec2, cells: [i32; 2], octaves: i32, gain: f32) -> f32 {
    let octave = |index: i32| {
        let period = glam::IVec2::from(cells) << index;
        let p = at * period.as_vec2();
        let value = |x, y| {
            let corner = (p.floor().as_ivec2() + glam::ivec2(x, y)).rem_euclid(period).as_uvec2();
            unit_float(hash_u32(hash_u32(corner.x + 7919 * index as u32) ^ corner.y))
        };
        let t = p.fract_gl().map(|t| t * t * (3.0 - 2.0 * t));
        let along = |y| value(0, y) + (value(1, y) - value(0, y)) * t.x;
        Vec2::new(along(0) + (along(1) - along(0)) * t.y, 1.0) * gain.powi(index)
    };
    let sum: Vec2 = (0..octaves).map(octave).sum();
    sum.x / sum.y
}

/// A low sun in the north under streaks of lit cloud, over a plain that is lost in warm haze.
fn evening(uv: Vec2) -> Vec3 {
    const SUN_DEGREES: f32 = 16.0;
    let direction = direction_from((uv.x - 0.5) * 360.0, 90.0 - uv.y * 180.0);
    let toward_sun = 0.5 + 0.5 * direction.dot(direction_from(0.0, SUN_DEGREES));
    let sky = 2.0 * procedural_sky(direction.with_y(direction.y.max(0.0)), SUN_DEGREES);
    let overhead = Vec2::new(direction.x, direction.z) / (direction.y.abs() + 0.12) * 0.1;
    let cover =
        ((tiling_noise(overhead, [5, 11], 4, 0.55) - 0.5) * 5.0).clamp(0.0, 0.85) * (direction.y * 9.0).clamp(0.0, 1.0);
    let cloud = Vec3::new(0.62, 0.5, 0.52).lerp(Vec3::new(1.7, 1.15, 0.75), toward_sun.powi(3));

    let below = (-direction.y).max(0.0);
    let plain = Vec3::new(0.33, 0.235, 0.25).lerp(Vec3::new(0.05, 0.062, 0.115), (below * 1.45).min(1.0).powf(0.8));
    let mottle = 0.85 + 0.3 * tiling_noise(uv, [8, 6], 2, 0.5);
    sky.lerp(cloud, cover).lerp(plain * mottle, 1.0 - (-9.0 * below).exp())
}

fn grain(uv: Vec2) -> f32 {
    (0.55 + 1.5 * (tiling_noise(uv, [8, 8], 6, 0.8) - 0.5)).clamp(0.0, 1.0)
}

/// The sRGB colour of wood, from 0 to 255, with the grain running across.
fn wood(uv: Vec2) -> Vec3 {
    let rings = 0.5 + 0.5 * (TAU * 14.0 * uv.y + 7.0 * PI * tiling_noise(uv, [2, 4], 2, 0.4)).sin();
    let fibres = tiling_noise(uv, [4, 64], 3, 0.7);
    Vec3::new(176.0, 126.0, 80.0).lerp(Vec3::new(104.0, 64.0, 36.0), 0.4 * rings.powi(3) + 0.6 * fibres)
}
