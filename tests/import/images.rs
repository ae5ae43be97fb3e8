//! Images at the depth that their files have, turned as a viewer turns them, and filtered at full precision.

use image::{ImageBuffer, ImageEncoder, Luma, Rgb};
use talweg_scene::Srgb;

use super::imported;
use crate::support::{Outcome, Project, assert_near, elevation};

/// The heights of a 9 by 9 terrain whose shader returns `expression`, on a device with no optional features.
fn heights_with(project: &Project, hint: &str, expression: &str) -> Vec<f32> {
    let header = format!("import talweg::texture::{{sample, sample_map}};\n/// {hint}\nvar image: texture_2d<f32>;\n");
    project.write("elevation.wgsl", header + &elevation(expression));
    Outcome::of(project.command("export . -o out.r32").env("TALWEG_LEAST_DEVICE", "1")).succeeds();
    project.floats("out.r32")
}

fn across(value: impl Fn(f32) -> f32) -> Vec<f32> {
    (0..81).map(|at| value((at % 9) as f32)).collect()
}

#[test]
fn sixteen_bits_and_floats_keep_their_values() {
    let project = Project::small("", "");
    ImageBuffer::from_fn(9, 9, |x, _| Luma([30_000 + 7 * x as u16])).save(project.path("ramp.png")).unwrap();
    let level = |x: f32| (30_000.0 + 7.0 * x) / 65_535.0;
    let texel = "sample(image, (p.uv * 8.0 + 0.5) / 9.0, 0.0).g";
    assert_near(&heights_with(&project, r#"@texture("ramp.png", data)"#, texel), &across(level), 1e-6);
    assert_near(&heights_with(&project, r#"@texture("ramp.png")"#, texel), &across(|x| Srgb::decode(level(x))), 1e-6);
    let brush = talweg_assets::decode_brush_image(&project.bytes("ramp.png")).unwrap();
    assert_near(brush.values(), &across(level), 1e-6);

    let meters = |x: f32| 115.01 * x - 20.0;
    ImageBuffer::from_fn(9, 9, |x, _| Rgb([0.0, meters(x as f32), 0.0])).save(project.path("rgb.exr")).unwrap();
    let grey = exr::prelude::SpecificChannels::build().with_channel("Y");
    let grey = grey.with_pixel_fn(|at: exr::math::Vec2<usize>| (meters(at.x() as f32),));
    exr::prelude::WritableImage::write(&exr::prelude::Image::from_channels((9, 9), grey))
        .to_file(project.path("grey.exr"))
        .unwrap();
    for hint in [r#"@texture("rgb.exr")"#, r#"@texture("grey.exr", data)"#] {
        assert_near(&heights_with(&project, hint, texel), &across(meters), 1e-3);
    }
}

#[test]
fn a_float_image_is_linear_where_it_is_a_colour() {
    let project = Project::empty();
    ImageBuffer::from_pixel(2, 2, Rgb([0.215_86_f32, 0.0, 7.0])).save(project.path("wood.exr")).unwrap();
    assert_eq!(talweg_formats::decode_picture(&project.bytes("wood.exr")).unwrap().at(0, 0), [128, 0, 255, 255]);
}

#[test]
fn filtering_leaves_no_terraces() {
    let project = Project::small("", r#"(name: "ramp", mask: (), shader: "ramp.wgsl"),"#);
    project.write("ramp.wgsl", "fn mask(s: Surface) -> f32 { return 0.5 + 0.01 * s.uv.x; }");
    // All the samples lie within a 256th of a texel.
    let of_mask = heights_with(&project, "@map(ramp)", "1e6 * (sample_map(image, vec2f(0.3 + p.uv.x * 4e-4)) - 0.503)");
    assert_near(&of_mask, &across(|x| 0.5 * x), 0.15);

    ImageBuffer::from_fn(2, 2, |x, _| Luma([255 * x as u8])).save(project.path("step.png")).unwrap();
    let hint = r#"@texture("step.png", data)"#;
    let close = heights_with(&project, hint, "1e4 * sample(image, vec2f(0.25 + p.uv.x * 4e-4), 0.0).r");
    assert_near(&close, &across(|x| x), 0.01);
    let repeated = heights_with(&project, hint, "sample(image, vec2f(p.uv.x - 3.0), 0.0).r");
    assert_near(&repeated[..9], &[0.5, 0.25, 0.0, 0.25, 0.5, 0.75, 1.0, 0.75, 0.5], 1e-5);
    let blurred = heights_with(&project, hint, "sample(image, vec2f(0.25), exp2(2.0 * p.uv.x - 1.0)).r");
    assert_near(&blurred, &across(|x| (x / 4.0).min(1.0) * 128.0 / 255.0), 1e-4);
}

#[test]
fn a_picture_is_turned_as_its_exif_says() {
    // The EXIF block has one tag, the orientation, which turns the picture a quarter turn clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::png::PngEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder.write_image(&[1, 2, 3, 4, 5, 6], 3, 2, image::ExtendedColorType::L8).unwrap();
    let turned = [4, 1, 5, 2, 6, 3];

    let picture = talweg_formats::decode_picture(&bytes).unwrap();
    assert_eq!((picture.width, picture.pixels.iter().map(|pixel| pixel[0]).collect::<Vec<_>>()), (2, turned.to_vec()));
    assert_near(
        talweg_assets::decode_brush_image(&bytes).unwrap().values(),
        &turned.map(|level| f32::from(level) / 255.0),
        1e-6,
    );
    assert_eq!(talweg_formats::decode_panorama(&bytes).unwrap().width, 2);
    let project = Project::empty();
    project.write("turned.png", bytes);
    assert_eq!(imported(&project, "turned.png --cell-size 1"), (turned.map(f32::from).to_vec(), vec![1.0, 2.0]));
}
