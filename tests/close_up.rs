//! Materials, cameras on the ground, and what lies far off.

use image::RgbImage;

use crate::render::from_above;
use crate::support::{Project, elevation, glowing};

fn luminances(picture: &RgbImage) -> Vec<f32> {
    picture.pixels().map(|pixel| talweg_scene::Srgb::decode(f32::from(pixel.0[1]) / 255.0)).collect()
}

fn mean_and_deviation(picture: &RgbImage) -> (f32, f32) {
    let values = luminances(picture);
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32).sqrt())
}

#[test]
fn each_material_has_grain_from_near_by_and_its_plain_colour_from_afar() {
    for name in ["rock", "scree", "turf", "soil", "sand", "snow"] {
        let seen_over = |side_meters: f32| {
            let project = from_above(side_meters, &elevation("0.0"), "");
            let albedo = format!("materials::{name}(materials::grain(s), vec3f(0.25)).albedo");
            project.write("colour.wgsl", format!("import talweg::materials;\n{}", glowing(&albedo)));
            mean_and_deviation(&project.render("--size 200x200"))
        };
        let near = seen_over(6.0);
        let far = seen_over(6000.0);
        assert!(near.1 > 0.001 && (near.0 - 0.25).abs() < 0.06, "{name} from near by: {near:?}");
        assert!(far.1 < 0.001 && (far.0 - 0.25).abs() < 0.005, "{name} from afar: {far:?}");
    }
}

#[test]
fn grain_is_not_stretched_on_a_cliff() {
    let project = from_above(100.0, &elevation("0.0"), "");
    let wall =
        "var t = s; t.pos = vec2f(s.pos.x, 3.0); t.height = s.pos.y; var m = material(vec3f(0.0)); m.roughness = 1.0;
        m.emission = materials::rock(materials::grain(t), vec3f(0.25)).albedo; return m;";
    project.write("colour.wgsl", format!("import talweg::materials;\nfn colour(s: Surface) -> Material {{ {wall} }}"));
    let values = luminances(&project.render("--size 200x200"));
    let [across, up] = [1, 200].map(|step| values.iter().zip(&values[step..]).map(|(a, b)| (a - b).abs()).sum::<f32>());
    assert!(up > 10.0 && (0.8..1.25).contains(&(across / up)), "{across} {up}");
}

/// A slope that glows with its own position, under a black sky.
fn chart(more: &str) -> Project {
    let project = Project::small(&elevation("20.0 + 0.2 * p.pos.x"), more);
    project.replace("scene.ron", "resolution: 9)", r#"resolution: 9), shader: "colour.wgsl""#);
    project.write("colour.wgsl", glowing("vec3f(s.uv.x, 0.5, s.uv.y)"));
    project
}

fn largest_difference(a: &RgbImage, b: &RgbImage) -> u8 {
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(u8::MAX)
}

#[test]
fn an_eye_sees_the_same_as_its_orbit_on_the_ground_and_along_a_spline() {
    let project = chart(
        r#"(name: "path", spline: (points: [(10, -40), (10, 40)], width: 0.001, shoulder: 0), enabled: false),
        (name: "camera", camera: (target: (10, 22, 0), azimuth: 0, elevation: 45, distance: 14.142136, speed: 5)),"#,
    );
    let view = |flags: &str| project.render(&format!("--size 64x64 {flags}"));
    let orbit = view("");
    for flags in ["placement=eye --set camera.eye=(10,32,-10)", "placement=ground --set camera.eye=(10,10,-10)"] {
        assert!(
            largest_difference(&orbit, &view(&format!("--set camera.direction=(0,-3,3) --set camera.{flags}"))) <= 1,
            "{flags}"
        );
    }
    project.replace(
        "scene.ron",
        "speed: 5)",
        r#"speed: 5, placement: "ground", eye: (0, 10, 0), direction: (1, -1, 0)), parent: "path""#,
    );
    assert!(largest_difference(&orbit, &view("--time 6")) <= 1 && largest_difference(&orbit, &view("--time 2")) > 10);
}

#[test]
fn a_horizon_leaves_no_void_below_the_eye_and_does_not_change_the_terrain() {
    let project = chart(
        r##"(name: "horizon", horizon: ()), (name: "sky", sky: (backdrop: "colour", backdrop_colour: "#000000")),
        (name: "camera", camera: (placement: "eye", eye: (35, 50, 30), field_of_view: 80, tone_mapping: "none")),"##,
    );
    for direction in ["(1,0,0)", "(1,0,1)", "(-1,0,0.3)", "(0,0,-1)"] {
        let void_pixels = |flags: &str| {
            let picture = project.render(&format!("--size 160x160 --set camera.direction={direction} {flags}"));
            picture.rows().skip(82).flatten().filter(|pixel| pixel.0[1] < 180).count()
        };
        assert!(void_pixels("") == 0 && void_pixels("--set horizon.enabled=false") > 500, "{direction}");
    }
    let down = "--size 32x32 --set camera.eye=(0,50,0) --set camera.direction=(0,-1,0)";
    assert!(project.render(down) == project.render(&format!("{down} --set horizon.enabled=false")));
}

#[test]
fn fog_hides_half_at_its_visibility_and_nothing_above_its_top() {
    let fog = r##"(name: "fog", fog: (depth: 10, visibility: 8, billows: 0, colour: "#000000")),"##;
    let project = from_above(100.0, &elevation("select(0.0, 11.0, p.pos.x > 0.0)"), fog);
    project.write("colour.wgsl", glowing("vec3f(0.8)"));
    let values = luminances(&project.render("--size 100x100 --set camera.distance=400 --set camera.field_of_view=14"));
    // The fog's density fades over its top 40%, so that part counts for half of its depth.
    assert!(
        (values[5020] - 0.4).abs() < 0.015 && (values[5080] - 0.8).abs() < 0.01,
        "{} {}",
        values[5020],
        values[5080]
    );
}

#[test]
fn night_changes_nothing_by_day_and_brings_stars_and_moonlight_after_dark() {
    let camera = r#"(name: "night", night: ()), (name: "camera", camera: (placement: "ground", field_of_view: 60, exposure: 2)),"#;
    let project = Project::small(&elevation("0.0"), camera);
    let view = |flags: &str| project.render(&format!("--size 300x300 {flags}"));
    assert!(view("") == view("--set night.enabled=false"));
    let [night, starless, moonless] = ["", "--set night.stars=0", "--set night.moon_phase=0"]
        .map(|flags| view(&format!("--set sun.elevation=-10 {flags}")));
    let stars =
        night.pixels().zip(starless.pixels()).filter(|(with, without)| with.0[1].saturating_sub(without.0[1]) > 30);
    assert!((20..2000).contains(&stars.count()));
    assert!(night[(150, 280)].0[2] > moonless[(150, 280)].0[2] + 30);
}
