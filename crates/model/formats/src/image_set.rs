//! A material as artists download it: a folder of albedo, normal, roughness and height images.
//!
//! A shader has few textures to spare, so a set is packed into one. Its left half has the square root of the albedo and
//! the height's upper byte. Its right half has the normal's x and y, the roughness and the height's lower byte.

use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use image::imageops::FilterType;
use talweg_core::{FileContent, Image, Picture, paths};
use talweg_scene::Srgb;

use crate::images::{decode, is_float};

/// Larger images are reduced to this.
const MAX_SIDE_PIXELS: u32 = 2048;
const USUAL_ROUGHNESS: f32 = 0.9;
const EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "exr"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MapKind {
    Albedo,
    /// A normal map whose green points up the image, as OpenGL has it.
    Normal,
    /// A normal map whose green points down the image.
    DirectXNormal,
    Roughness,
    Gloss,
    Height,
}

/// The kind of map that a file's name ends in, as ambientCG, Poly Haven, Megascans and Substance name them.
fn kind_of(path: &Path) -> Option<MapKind> {
    if !EXTENSIONS.iter().any(|extension| paths::has_extension(path, extension)) {
        return None;
    }
    let stem = path.file_stem()?.to_string_lossy().to_lowercase();
    let mut is_directx = false;
    for word in stem.rsplit(|letter: char| !letter.is_alphanumeric()) {
        let kind = match word.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
            "albedo" | "basecolor" | "basecolour" | "color" | "colour" | "col" | "diffuse" | "diff" => MapKind::Albedo,
            "normaldx" => MapKind::DirectXNormal,
            "normal" | "nor" | "nrm" if is_directx => MapKind::DirectXNormal,
            "normal" | "nor" | "nrm" | "normalgl" => MapKind::Normal,
            "roughness" | "rough" => MapKind::Roughness,
            "gloss" | "glossiness" | "smoothness" => MapKind::Gloss,
            "height" | "displacement" | "disp" => MapKind::Height,
            "dx" | "directx" => {
                is_directx = true;
                continue;
            }
            "gl" | "ogl" | "opengl" | "map" => continue,
            // A size such as `2k` or `2048` says nothing of the kind.
            _ if word.trim_end_matches('k').bytes().all(|byte| byte.is_ascii_digit()) => continue,
            _ => return None,
        };
        return Some(kind);
    }
    None
}

/// Picks a set's maps from the files of its folder.
pub fn choose_maps(mut files: Vec<PathBuf>) -> Result<Vec<(MapKind, PathBuf)>, String> {
    use MapKind::{Albedo, DirectXNormal, Gloss, Height, Normal, Roughness};
    files.sort();
    // macOS leaves a `._` file beside each that it zips.
    files.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.'));
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let of_kind = |kind| files.iter().filter(move |path| kind_of(path) == Some(kind));
    let mut maps = Vec::new();
    for alternatives in [&[Albedo][..], &[Normal, DirectXNormal], &[Roughness, Gloss], &[Height]] {
        let Some((kind, path)) = alternatives.iter().find_map(|&kind| Some((kind, of_kind(kind).next()?))) else {
            continue;
        };
        // One map in two formats is no cause for doubt.
        if let Some(other) = of_kind(kind).find(|other| other.file_stem() != path.file_stem()) {
            return Err(format!(
                "`{}` and `{}` are the same kind of map; give each set a folder of its own",
                name(path),
                name(other)
            ));
        }
        maps.push((kind, path.clone()));
    }
    if maps.first().is_none_or(|(kind, _)| *kind != Albedo) {
        return Err("it has no PNG, JPEG, WebP or EXR whose name ends in `albedo`, `color` or `diffuse`".to_owned());
    }
    Ok(maps)
}

#[derive(Clone, Copy)]
struct Texel {
    albedo_and_height: Vec4,
    normal_and_roughness: Vec3,
}

/// The packed texture's mip levels, finest first. `maps` is as `choose_maps` gives it.
pub fn pack_image_set(maps: &[(MapKind, FileContent)]) -> Result<Vec<Picture>, String> {
    let mut texels = Image { width: 0, height: 0, pixels: Vec::new() };
    for (kind, file) in maps {
        let image = decode(&file.bytes).map_err(|cause| format!("cannot use `{}`: {cause}", file.path.display()))?;
        if *kind == MapKind::Albedo {
            let longer = image.width().max(image.height());
            let scale = longer.next_power_of_two().min(MAX_SIDE_PIXELS) as f32 / longer as f32;
            [texels.width, texels.height] =
                [image.width(), image.height()].map(|side| ((0.75 * side as f32 * scale) as usize).next_power_of_two());
            let blank = Texel { albedo_and_height: Vec4::ZERO, normal_and_roughness: Vec3::Z * USUAL_ROUGHNESS };
            texels.pixels = vec![blank; texels.width * texels.height];
        }
        let is_linear = is_float(&image);
        let pixels = image.resize_exact(texels.width as u32, texels.height as u32, FilterType::Triangle).into_rgb32f();
        for (texel, pixel) in texels.pixels.iter_mut().zip(pixels.pixels()) {
            let value = Vec3::from(pixel.0.map(|part| if part.is_finite() { part } else { 0.0 }));
            texel.set(*kind, value, is_linear);
        }
    }
    stretch_heights(&mut texels.pixels);
    let halved = |finer: &Image<Texel>| {
        let mean = |x: usize, y: usize| {
            let four = [0, 1, 2, 3].map(|at| finer.at(2 * x + at % 2, 2 * y + at / 2));
            Texel {
                albedo_and_height: four.iter().map(|texel| texel.albedo_and_height).sum::<Vec4>() / 4.0,
                normal_and_roughness: four.iter().map(|texel| texel.normal_and_roughness).sum::<Vec3>() / 4.0,
            }
        };
        (finer.width > 1).then(|| Image::from_fn(finer.width / 2, (finer.height / 2).max(1), mean))
    };
    Ok(std::iter::successors(Some(texels), halved).map(|level| packed(&level)).collect())
}

impl Texel {
    fn set(&mut self, kind: MapKind, value: Vec3, is_linear: bool) {
        let tilt = 2.0 * value.truncate() - 1.0;
        let roughness = self.normal_and_roughness.z;
        match kind {
            MapKind::Albedo => {
                let albedo = if is_linear { value } else { value.map(Srgb::decode) };
                // Without a map of heights, what is lighter is taken to stand out.
                self.albedo_and_height = albedo.extend(albedo.element_sum());
            }
            MapKind::Normal => self.normal_and_roughness = tilt.extend(roughness),
            MapKind::DirectXNormal => self.normal_and_roughness = (tilt * Vec2::new(1.0, -1.0)).extend(roughness),
            MapKind::Roughness => self.normal_and_roughness.z = value.x,
            MapKind::Gloss => self.normal_and_roughness.z = 1.0 - value.x,
            MapKind::Height => self.albedo_and_height.w = value.x,
        }
    }
}

/// Puts the mean height at a half, and the furthest from it at 0 or 1. Far ground has the mean, and so does not move.
fn stretch_heights(texels: &mut [Texel]) {
    let heights = || texels.iter().map(|texel| texel.albedo_and_height.w);
    let mean = (heights().map(f64::from).sum::<f64>() / texels.len() as f64) as f32;
    let spread = heights().map(|height| (height - mean).abs()).fold(1e-3, f32::max);
    for texel in texels {
        texel.albedo_and_height.w = 0.5 + 0.5 * (texel.albedo_and_height.w - mean) / spread;
    }
}

fn packed(level: &Image<Texel>) -> Picture {
    Picture::from_fn(2 * level.width, level.height, |x, y| {
        let Texel { albedo_and_height, normal_and_roughness } = level.at(x % level.width, y);
        let height_levels = 255.0 * albedo_and_height.w;
        let parts = if x < level.width {
            albedo_and_height.xyz().max(Vec3::ZERO).map(f32::sqrt).extend(height_levels.floor() / 255.0)
        } else {
            (0.5 * normal_and_roughness.truncate() + 0.5).extend(normal_and_roughness.z).extend(height_levels.fract())
        };
        parts.to_array().map(|part| (255.0 * part).round() as u8)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(names: &str) -> Result<Vec<(MapKind, String)>, String> {
        let maps = choose_maps(names.split(' ').map(PathBuf::from).collect())?;
        Ok(maps.into_iter().map(|(kind, path)| (kind, path.display().to_string())).collect())
    }

    #[test]
    fn maps_are_told_apart_as_libraries_name_them() {
        use MapKind::*;
        for (names, kinds) in [
            (
                "R3.png R3_2K-JPG_Color.jpg R3_2K-JPG_NormalDX.jpg R3_2K-JPG_NormalGL.jpg R3_2K-JPG_Displacement.jpg",
                &[Albedo, Normal, Height][..],
            ),
            (
                "rough_rock_diff_4k.jpg rough_rock_nor_dx_4k.exr rough_rock_rough_4k.jpg ._rough_rock_diff_4k.jpg",
                &[Albedo, DirectXNormal, Roughness],
            ),
            (
                "x_2K_Albedo.JPG x_2K_AO.jpg x_2K_Gloss.jpg x_2K_Displacement.exr x_2K_Displacement.jpg",
                &[Albedo, Gloss, Height],
            ),
            ("Cliff_Base_Color.png Cliff_Normal_OpenGL.png Cliff_Height.png colour.txt", &[Albedo, Normal, Height]),
        ] {
            assert_eq!(Vec::from_iter(chosen(names).unwrap().into_iter().map(|(kind, _)| kind)), kinds, "{names}");
        }
    }

    #[test]
    fn two_sets_in_one_folder_are_refused_by_name() {
        let cause = chosen("a_color.png b_color.png").unwrap_err();
        assert!(cause.contains("a_color.png") && cause.contains("b_color.png"), "{cause}");
        assert!(chosen("a_normal.png").unwrap_err().contains("albedo"));
    }
}
