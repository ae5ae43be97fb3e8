//! Materials from sets of images.

use glam::Vec3;
use image::{Rgb, RgbImage};
use talweg_core::hash_u32;

use super::{Passes, WALL, from_the_south};
use crate::support::{Project, assert_near};

const SHADER: &str = r#"import talweg::images::{image_layer};
import talweg::materials::{finished};
/// @material("rock")
var rock: texture_2d<f32>;
fn colour(s: Surface) -> Material {
    var paint = finished(s, image_layer(s, rock, 5.0));
    paint.emission = paint.albedo;
    return paint;
}"#;

fn wall_of(maps: &[(&str, RgbImage)]) -> Project {
    let project = from_the_south(WALL, "");
    project.write("colour.wgsl", SHADER);
    project.write("rock/licence.txt", "");
    for (name, map) in maps {
        map.save(project.path(&format!("rock/{name}"))).unwrap();
    }
    project
}

fn plain(colour: [u8; 3]) -> RgbImage {
    RgbImage::from_pixel(16, 16, Rgb(colour))
}

#[test]
fn a_set_keeps_its_colour_and_its_normals_tilt_the_right_way_in_either_convention() {
    for (name, normal) in [("Rock_NormalGL.png", [166, 179, 230]), ("rock_nor_dx_2k.png", [166, 76, 230])] {
        let project = wall_of(&[("Rock_Color.png", plain([188, 128, 64])), (name, plain(normal))]);
        let passes = Passes::of(&project, "--size 50x50 --set sun.intensity=0");
        assert_near(&passes.at(["R", "G", "B"], 25, 25), &[0.503, 0.216, 0.051], 0.01);
        let normal = Vec3::from(passes.at(["N.X", "N.Y", "N.Z"], 25, 25));
        assert!(normal.x > 0.2 && normal.y > 0.4, "{name}: {normal}");
    }
}

#[test]
fn a_set_does_not_repeat() {
    let blotches = RgbImage::from_fn(32, 32, |x, y| Rgb([(hash_u32(y / 4 * 8 + x / 4) >> 24) as u8; 3]));
    let passes = Passes::of(&wall_of(&[("albedo.png", blotches)]), "--size 400x200 --set sun.intensity=0");
    // The images are 20 pixels wide. Neighbours share a patch, so it is far repeats that would show as a pattern.
    let mean_change = |shift: usize| {
        let change = |at: usize| {
            passes.at(["R"], at % 200, 40 + at / 200)[0] - passes.at(["R"], at % 200 + shift, 40 + at / 200)[0]
        };
        (0..200 * 120).map(|at| change(at).abs()).sum::<f32>() / (200.0 * 120.0)
    };
    assert!(
        mean_change(110) > 0.1 && mean_change(100) > 0.75 * mean_change(110),
        "{} and {}",
        mean_change(100),
        mean_change(110)
    );
}

#[test]
fn a_folder_that_is_missing_or_has_no_albedo_is_an_error_that_names_it() {
    let project = wall_of(&[("normal.png", plain([128, 128, 255]))]);
    project.run("check .").fails_saying(&["colour.wgsl", "rock", "albedo"]);
    project.replace("colour.wgsl", "\"rock\"", "\"stone\"");
    project.run("check .").fails_saying(&["colour.wgsl", "stone"]);
}
