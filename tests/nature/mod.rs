//! Climate, and the solvers that come with Talweg.

mod climate;
mod coast;
mod cover;
mod dunes;
mod glacier;
mod snow;
mod vegetation;

use proptest::prelude::*;
use talweg_fields::{Dims, Grid};

use crate::erosion::extremes;
use crate::support::{Project, assert_near, correlation, difference, largest_difference, seeded};

const HILLS: &str = "500.0 + 1400.0 * noise::fbm2(p.pos / 5000.0, noise::fractal(6))";
/// Each natural process, with a field that it writes.
const PROCESSES: [(&str, &str); 5] =
    [("snow", "snow"), ("glacier", "ice"), ("dunes", "sand"), ("coast", "sand"), ("vegetation", "canopy")];

/// A process is slow to run, and most tests look at several of its maps.
fn land(size_meters: u32, resolution: usize, expression: &str, more: &str) -> Project {
    crate::erosion::land(size_meters, resolution, expression, more).keeping_results()
}

fn hills_with(process: &str) -> Project {
    land(8000, 129, HILLS, &format!(r#"(name: "sea", sea: (level: 100)), (name: "it", {process}: (cells: 64)),"#))
}

/// The x and the z of each sample of a square grid, on a terrain of `size_meters`.
fn places(grid: &Grid, size_meters: f32) -> [Grid; 2] {
    let dims = grid.dims();
    let cell = size_meters / grid.dims().cells().x;
    [
        Grid::from_fn(dims, |x, _| x as f32 * cell - size_meters / 2.0),
        Grid::from_fn(dims, |_, y| y as f32 * cell - size_meters / 2.0),
    ]
}

#[test]
fn each_looks_the_same_in_a_preview_and_an_export_and_stays_inside_its_mask() {
    for (process, field) in PROCESSES {
        let project = hills_with(process);
        let [preview, export] = [129, 505].map(|side| {
            project.export(&format!("--map {field} --resolution {side}")).resample_linear(Dims::square(129))
        });
        assert!(
            preview.range().1 > 0.1 && correlation(&preview, &export) > 0.95,
            "{process}: {}",
            correlation(&preview, &export)
        );

        project.replace(
            "scene.ron",
            "(cells: 64)),",
            r#"(cells: 64, mask: "none")), (name: "none", mask: (), shader: "none.wgsl"),"#,
        );
        project.write("none.wgsl", "fn mask(s: Surface) -> f32 { return 0.0; }");
        assert_eq!(project.export(&format!("--map {field}")).range(), (0.0, 0.0), "{process}");
    }
}

#[test]
fn under_play_each_comes_to_what_the_stack_does() {
    for (process, member, duration, secs) in [
        ("snow", "snow", "days", 6.0),
        ("dunes", "sand", "age", 8.0),
        ("coast", "sand", "years", 5.0),
        ("vegetation", "canopy", "years", 5.0),
        ("glacier", "ice", "years", 10.0),
    ] {
        let project = hills_with(process);
        // What is played runs on the GPU, and so has the bytes of a draft.
        let map = format!("--map it.{member} --backend gpu");
        let steady = if process == "glacier" { "--set it.warming=0" } else { "" };
        let played = project.export(&format!("{map} {steady} --set it.{duration}=0 --set it.live=true --time {secs}"));
        assert_eq!(played, project.export(&format!("{map} {steady}")), "{process}");
        assert!(
            project.export(&format!("--map {member} --set it.{duration}=0 --set it.live=true --time {secs}")).range().1
                > 0.1
        );
    }
}

#[test]
fn a_copy_of_the_shader_gives_the_same_and_takes_the_settings() {
    for (process, field) in PROCESSES {
        let project = hills_with(process);
        project.write("copy.wgsl", talweg_shader::Library::text_of(&format!("nature/{process}")));
        assert_eq!(
            project.export(&format!("--map {field}")),
            project.export(&format!("--map {field} --set it.shader=copy.wgsl"))
        );
        project.run("check . --set it.shader=copy.wgsl").succeeds();
    }
    let project = hills_with("snow");
    let parameter = "/// @range(0, 100)\nvar<private> snowfall: f32;\nstruct State { snow: f32 }";
    project.write("own.wgsl", format!("{parameter} fn start(c: Cell) -> State {{ return State(snowfall); }} fn update(c: Cell) -> State {{ return state_at(0, 0); }}"));
    assert_eq!(project.export("--map snow --set it.shader=own.wgsl --set it.snowfall=7").range(), (7.0, 7.0));
    project.run("check . --set it.snowfall=101").fails_saying(&["snowfall", "100"]);
}

#[test]
fn covers_stack_up_and_bedrock_lies_under_them() {
    let project = hills_with(r#"glacier: (cells: 64, carving: 0)), (name: "second", snow"#);
    let [height, ice, snow, bedrock] =
        ["height", "ice", "snow", "bedrock"].map(|map| project.export(&format!("--map {map}")));
    assert!(ice.range().1 > 20.0 && snow.range().1 > 1.0);
    assert!(largest_difference(&difference(&difference(&height, &ice), &snow), &bedrock) < 0.1);
    assert!(largest_difference(&bedrock, &project.export("--no-erosion")) < 0.1);
}

#[test]
fn masks_count_only_where_they_are_named_and_enabled() {
    let project = hills_with("snow");
    let plain = project.export("");
    let masks = ["snow", "water", "temperature"].map(|name| format!("(name: {name:?}, mask: (base: 0.5)),")).concat();
    project.replace("scene.ron", "(cells: 64)),", &format!("(cells: 64)), {masks}"));
    assert_eq!(project.export(""), plain);
    assert_eq!(project.export("--set it.mask=water --set water.enabled=false"), plain);
    assert_ne!(project.export("--set it.mask=water"), plain);
    project.replace("scene.ron", "(cells: 64)", r#"(cells: 64, mask: "nope")"#);
    project.run("export . -o out.r32").fails_saying(&["scene.ron:", "`nope`"]);
}

#[test]
fn a_second_step_takes_up_the_cover_of_the_first() {
    let project = hills_with(r#"glacier: (cells: 64)), (name: "second", glacier"#);
    let [with, without] = ["--set second.years=0", "--set second.enabled=false"]
        .map(|flag| project.export(&format!("--map bedrock {flag}")));
    assert!(largest_difference(&with, &without) < 0.01);
}

#[test]
fn a_colour_shader_that_knows_nothing_of_snow_gets_it_and_one_that_reads_it_does_not() {
    let project = land(1000, 33, "0.0", r#"(name: "it", snow: (chill: 20, cells: 16)),"#);
    project.write("plain.wgsl", "fn colour(s: Surface) -> Material { return material(vec3f(0.0)); }");
    project.write("own.wgsl", format!("/// @map(snow)\nvar snow: texture_2d<f32>;\n{}", project.read("plain.wgsl")));
    project.write(
        "short.wgsl",
        "import talweg::ground;\nfn colour(s: Surface) -> Material { return ground::natural(s); }",
    );
    let brightness = |flags: &str| {
        project.run(&format!("export . -o colour.png --map albedo --set terrain.shader={flags}")).succeeds();
        f32::from(project.picture("colour.png")[(16, 16)][1])
    };
    assert_near(
        &["plain.wgsl", "short.wgsl", "own.wgsl", "plain.wgsl --set it.enabled=false"].map(brightness),
        &[241.0, 241.0, 0.0, 0.0],
        1.0,
    );
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    #[ignore = "it is slow; `cargo xtask soak` runs it"]
    fn slow_no_setting_in_range_gives_a_height_that_is_not_finite(
        picks in prop::collection::vec(0..3_usize, 60),
        size in prop::sample::select(vec!["0.01", "3000", "10000000", "5000x3"]),
        resolution in prop::sample::select(vec![2, 40]),
    ) {
        let picks = &mut picks.into_iter();
        let all = ["climate", "coast", "glacier", "dunes", "snow", "vegetation"];
        let names = ["coast", "glacier", "dunes", "snow", "vegetation"];
        let steps = names.map(|name| format!("(name: {name:?}, {name}: ()),")).concat();
        // The finest grids and the longest ice age would only take long.
        let quick = names.map(|name| format!("--set {name}.cells=16 ")).concat() + "--set glacier.years=400";
        let settings = all.map(|name| extremes(name, picks)).concat();
        let project = land(100, resolution, "200.0 * noise::fbm2(p.uv * 3.0, noise::fractal(5))", &format!(r#"(name: "sea", sea: ()), (name: "climate", climate: ()), {steps}"#));
        for map in ["height", "canopy"] {
            let values = project.export(&format!("--map {map} --set terrain.size={size} {settings} {quick}"));
            prop_assert!(values.values().iter().all(|value| value.abs() < 1e7), "{:?} with {size} {settings}", values.range());
        }
    }
}
