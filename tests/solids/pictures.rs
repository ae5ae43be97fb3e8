//! Solids as they are drawn.

use super::{land, with_solid};
use crate::support::glowing;

const PLAIN: &str = r#"(name: "camera", camera: (azimuth: 180, tone_mapping: "none", bloom: 0)), (name: "sun", sun: (azimuth: 270, elevation: 45, softness: 0)),"#;

#[test]
fn no_sky_shows_between_a_solid_and_the_land_from_near_or_far() {
    let sky = r#"(name: "sky", sky: (environment: "white.png", light: 0, haze: 1000000)),"#;
    let hills = "9.0 * sin(p.pos.x / 7.0) * sin(p.pos.y / 9.0)";
    let project =
        with_solid(hills, "max(p.land, -sdf::sphere(p.local - vec3f(14.0, 0.0, 0.0), 12.0))", &format!("{PLAIN}{sky}"));
    image::RgbImage::from_pixel(4, 2, image::Rgb([255; 3])).save(project.path("white.png")).unwrap();
    project.write("colour.wgsl", glowing("vec3f(0.0)"));
    for (distance, degrees, elevation, side) in [(60, 50, 75, 400), (120, 25, 50, 400), (3000, 2, 80, 48)] {
        let camera = format!(
            "--set camera.distance={distance} --set camera.field_of_view={degrees} --set camera.elevation={elevation}"
        );
        let picture = project.render(&format!("--size {side}x{side} --set sun.intensity=0 {camera}"));
        assert_eq!(picture.pixels().filter(|pixel| pixel[1] > 40).count(), 0, "{camera}");
    }
}

#[test]
fn a_solid_has_the_lands_colour_and_casts_its_shadow() {
    let sky = r#"(name: "sky", sky: (light: 0, haze: 1000000)),"#;
    let project =
        with_solid("0.0", "min(p.land, sdf::cuboid(p.local, vec3f(10.0, 36.0, 10.0)))", &format!("{PLAIN}{sky}"));
    let picture = project
        .render("--size 100x100 --set camera.elevation=90 --set camera.distance=5730 --set camera.field_of_view=1");
    let open = picture[(50, 90)];
    assert!(picture[(50, 50)][0].abs_diff(open[0]) <= 3 && open[0] > open[2] + 40, "{:?}, {open:?}", picture[(50, 50)]);
    // The pillar is 18 m high, and its east face is 5 m from the middle.
    assert!(picture[(70, 50)][0] < 10 && picture[(76, 50)][0].abs_diff(open[0]) <= 3);
}

#[test]
fn a_cave_grows_dark_away_from_its_mouth() {
    let cave = r#"(name: "cave", cave: (points: [(0, 0, 80), (0, 0, -40)], cells: 10)),"#;
    let project = land("40.0 * smoothstep(75.0, 65.0, p.pos.y)", &format!("{cave}{PLAIN}"));
    let [outside, mouth, deep] = [92, 62, 0].map(|z| {
        let eye = format!("--set camera.placement=eye --set camera.eye=0,3,{z} --set camera.direction=0,-1,-0.1");
        project.render(&format!("--size 32x32 --set sun.intensity=0.01 --set sun.azimuth=0 {eye}"))[(16, 16)][0]
    });
    assert!(outside > mouth && mouth > deep && deep < outside / 5, "{outside}, {mouth}, {deep}");
}
