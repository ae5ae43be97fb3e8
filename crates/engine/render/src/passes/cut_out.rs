//! The mip levels of a texture with holes.
//!
//! Plain averages would fall under the cutoff with distance, and darken with the colour that holes happen to have.
//! Here a coarser texel's alpha is the share of it that is covered, and its colour is that of the covered part.

use glam::{Vec3, Vec4};
use talweg_core::{AlphaMode, Image, Picture};
use talweg_loader::coarser_levels;
use talweg_scene::Srgb;

/// Every mip level, finest first. The finest keeps its alpha. Holes take the colour around them, since filtering reads
/// them too.
pub fn cut_out_levels(picture: &Picture, alpha_mode: AlphaMode) -> Vec<Picture> {
    let to_linear: [f32; 256] = std::array::from_fn(|level| Srgb::decode(level as f32 / 255.0));
    let coverage_of = |alpha: u8| match alpha_mode {
        AlphaMode::Opaque => 1.0,
        AlphaMode::Mask { cutoff } => f32::from(f32::from(alpha) / 255.0 >= cutoff),
        AlphaMode::Blend => f32::from(alpha) / 255.0,
    };
    let premultiplied = |[red, green, blue, alpha]: [u8; 4]| {
        Vec3::from([red, green, blue].map(|level| to_linear[usize::from(level)])).extend(1.0) * coverage_of(alpha)
    };
    let half = Image::from_fn((picture.width / 2).max(1), (picture.height / 2).max(1), |x, y| {
        (0..4).map(|at| premultiplied(picture.at(2 * x + at % 2, 2 * y + at / 2))).sum::<Vec4>() / 4.0
    });
    let coarser = coarser_levels(&half, |four| four.into_iter().sum::<Vec4>() / 4.0);

    let mut levels = Vec::new();
    let mut around = Picture { width: 1, height: 1, pixels: vec![[0; 4]] };
    for level in coarser.iter().rev().chain([&half]) {
        around = Image::from_fn(level.width, level.height, |x, y| match level.at(x, y) {
            pixel if pixel.w > 0.0 => {
                let colour = (pixel.truncate() / pixel.w).map(Srgb::encode);
                colour.extend(pixel.w).to_array().map(|part| (part * 255.0).round() as u8)
            }
            _ => with_alpha(around.at(x / 2, y / 2), 0),
        });
        levels.push(around.clone());
    }
    if picture.pixels.len() == 1 {
        levels.clear();
    }
    levels.push(Image::from_fn(picture.width, picture.height, |x, y| match picture.at(x, y) {
        pixel if coverage_of(pixel[3]) > 0.0 => pixel,
        pixel => with_alpha(around.at(x / 2, y / 2), pixel[3]),
    }));
    levels.reverse();
    levels
}

fn with_alpha([red, green, blue, _]: [u8; 4], alpha: u8) -> [u8; 4] {
    [red, green, blue, alpha]
}
