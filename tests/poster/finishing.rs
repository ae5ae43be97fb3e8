//! The sky's and the image's shaders, the lens, and the files.

use talweg_render::{FrameParams, Quality, Renderer, Still, View};

use super::{Passes, WALL, from_the_south};
use crate::support::{GPU, Project, assert_near, glowing, live_session, wait_until};

#[test]
fn an_exr_has_linear_light_above_white_and_depths_and_normals() {
    let project = from_the_south(WALL, "");
    project.write("colour.wgsl", glowing("vec3f(8.0, 0.5, 0.01)"));
    let passes = Passes::of(&project, "--size 101x101 --set sun.intensity=0 --set camera.tone_mapping=filmic");
    assert_near(&passes.at(["R", "G", "B", "Z"], 50, 50), &[8.0, 0.5, 0.01, 400.0], 0.05);
    assert_near(&passes.at(["N.X", "N.Y", "N.Z"], 50, 50), &[0.0, 0.124, 0.992], 0.02);
    assert!(passes.at(["Z"], 50, 2)[0] > 1e6);
}

#[test]
fn a_sky_shader_is_the_backdrop_and_lights_the_land() {
    let project = from_the_south(WALL, "");
    project.write("colour.wgsl", "fn colour(s: Surface) -> Material { return material(vec3f(0.5)); }");
    project.write(
        "sky.wgsl",
        "fn sky(r: SkyRay) -> vec3f { return vec3f(step(r.direction.z, 0.0), 0.0, step(0.0, r.direction.z)); }",
    );
    let passes = Passes::of(&project, "--size 100x100 --set sun.intensity=0 --set sky.shader=sky.wgsl");
    assert_near(&passes.at(["R", "G", "B"], 50, 2), &[1.0, 0.0, 0.0], 0.02);
    let [red, green, blue] = passes.at(["R", "G", "B"], 50, 40);
    assert!(blue > 0.15 && red < 0.4 * blue && green < 0.01, "{red}, {green}, {blue}");
}

#[test]
fn an_image_shader_reads_other_pixels_and_their_depths() {
    let project = from_the_south(WALL, "");
    let shader = "fn image(p: ImagePoint) -> vec3f { return vec3f(colour_at(vec2f(0.5)).r, 0.001 * depth_at(vec2f(0.5)), p.uv.x); }";
    project.write("image.wgsl", shader);
    let passes = Passes::of(&project, "--size 100x100 --set sun.intensity=0 --set camera.shader=image.wgsl");
    assert_near(&passes.at(["R", "G", "B"], 79, 2), &[0.25, 0.4, 0.795], 0.01);
}

#[test]
fn a_saved_sky_or_image_shader_shows_and_a_broken_one_leaves_the_last() {
    for (entity, head) in [("sky", "fn sky(r: SkyRay)"), ("camera", "fn image(p: ImagePoint)")] {
        let project = from_the_south(WALL, "");
        project.replace(
            "scene.ron",
            &format!("name: \"{entity}\","),
            &format!("name: \"{entity}\", shader: \"own.wgsl\","),
        );
        let save = |colour: &str| project.write("own.wgsl", format!("{head} -> vec3f {{ return {colour}; }}"));
        let corner = |session: &talweg_session::Session| {
            let drawable = session.status().drawable()?;
            Some(
                drawable
                    .still(&params_of(session, [32, 32]))
                    .picture(&mut Renderer::new(&GPU), &|_, _| Ok(()))
                    .unwrap()
                    .at(0, 0),
            )
        };
        save("vec3f(1.0, 0.0, 0.0)");
        let mut session = live_session(&project);
        session.settle();
        save("vec3f(0.0, 1.0, 0.0)");
        wait_until(&mut session, |session| session.is_settled() && corner(session).is_some_and(|pixel| pixel[1] > 250));
        save("1.0");
        wait_until(&mut session, |session| session.status().is_broken);
        assert!(corner(&session).unwrap()[1] > 250);
    }
}

#[test]
fn an_edge_out_of_focus_is_as_wide_as_a_thin_lens_makes_it() {
    let project = from_the_south(WALL, "");
    project.write("colour.wgsl", glowing("vec3f(step(0.0, s.pos.x))"));
    let blurred_pixels = |focus_meters: u32| {
        let lens = format!("--set camera.aperture=1 --set camera.focus={focus_meters}");
        let passes = Passes::of(&project, &format!("--size 40x600 --set sun.intensity=0 {lens}"));
        (0..40).filter(|&x| (0.02..0.98).contains(&passes.at(["R"], x, 300)[0])).count()
    };
    // At twice the distance in focus, the rays of one pixel are as far apart as the aperture is wide: 12 pixels.
    let widths = [400, 200].map(blurred_pixels);
    assert!(widths[0] <= 2 && (9..=14).contains(&widths[1]), "{widths:?}");
}

fn params_of(session: &talweg_session::Session, size_pixels: [u32; 2]) -> FrameParams {
    let camera = session.document().scene().single().unwrap();
    FrameParams { camera, size_pixels, time_secs: 0.0, view: View::Lit, quality: Quality::Full }
}

#[test]
fn a_picture_in_tiles_is_the_picture_drawn_whole() {
    let project = Project::of_template("valleys");
    project.write(
        "image.wgsl",
        "fn image(p: ImagePoint) -> vec3f { return mix(p.colour * p.uv.x, colour_at(1.0 - p.uv), 0.1); }",
    );
    project.replace("scene.ron", "name: \"camera\",", "name: \"camera\", shader: \"image.wgsl\",");
    let mut session = live_session(&project);
    let drawable = session.settle().drawable().unwrap().clone();
    let params = params_of(&session, [500, 310]);
    let renderer = &mut Renderer::new(&GPU);
    let [whole, tiled] = [500, 300].map(|tile_side_pixels| {
        Still { tile_side_pixels, ..drawable.still(&params) }.picture(renderer, &|_, _| Ok(())).unwrap()
    });
    let differences = whole.pixels.iter().zip(&tiled.pixels).map(|(a, b)| a[1].abs_diff(b[1]));
    let differing = differences.filter(|&levels| levels > 8).count();
    assert!(differing < whole.pixels.len() / 200, "{differing}");

    assert_eq!(project.render("--size 9000x8").dimensions(), (9000, 8));
}
