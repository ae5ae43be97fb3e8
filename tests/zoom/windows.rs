//! `--window`, against a whole build at the same spacing.

use talweg_fields::{Dims, Grid, Window};

use super::{RIVERS, mountains};
use crate::erosion::measures::band;
use crate::support::{Project, correlation, difference, largest_difference, numbers, root_mean_square};

/// On a terrain of 4 km, this window is `SAME_PART` of a whole build of 1025.
const WINDOW: &str = "--window=500,-250,1000 --resolution 257";
const SAME_PART: Window = Window { first_column: 512, first_row: 320, dims: Dims::square(257) };

/// A map in the window, and the same part of the whole build's.
fn both_ways(project: &Project, flags: &str) -> [Grid; 2] {
    let whole = project.export(&format!("--resolution 1025 {flags}"));
    [project.export(&format!("{WINDOW} {flags}")), whole.cropped(SAME_PART)]
}

fn error_over_relief([window, whole]: &[Grid; 2]) -> f64 {
    let (lowest, highest) = whole.range();
    root_mean_square(&difference(window, whole)) / f64::from(highest - lowest)
}

#[test]
fn a_window_is_the_land_of_a_whole_build() {
    let stacks = [
        RIVERS,
        r#"(name: "finer", amplify: ()),"#,
        r#"(name: "rivers", fluvial: (relief: "rounded", finest_cell: 10)), (name: "finer", amplify: (cell: 31.25)),"#,
        r#"(name: "walls", cliffs: ()), (name: "frost", thermal: ()), (name: "winter", snow: ()), (name: "stream", river: ()),"#,
    ];
    for stack in stacks {
        let error = error_over_relief(&both_ways(&mountains(stack).keeping_results(), ""));
        println!("{error:.5} of the relief with {stack}");
        assert!(error <= 0.005, "{error} with {stack}");
    }
}

#[test]
#[ignore = "it is slow; `cargo xtask soak` runs it"]
fn slow_windows_of_the_templates_are_their_whole_builds_at_4097() {
    for (template, size_meters) in [("alpine", 8000), ("continent", 500_000)] {
        let project = Project::of_template(template);
        let whole = project.export("--resolution 4097");
        for (column, row) in [(3, 4), (4, 2), (0, 5)] {
            let side = f64::from(size_meters) / 8.0;
            let [x, z] = [column, row].map(|index| (index as f64 - 3.5) * side);
            let window = project.export(&format!("--window={x},{z},{side} --resolution 513"));
            let part = Window { first_column: 512 * column, first_row: 512 * row, dims: window.dims() };
            let error = error_over_relief(&[window, whole.cropped(part)]);
            println!("{template} at {x}, {z}: {error:.5} of the relief");
            assert!(error <= 0.005);
        }
    }
}

#[test]
fn windows_that_touch_have_the_same_bits_along_their_border() {
    let project = mountains(RIVERS).keeping_results();
    for map in ["height", "flow", "slope"] {
        let [here, east, south] = [(130, -70), (230, -70), (130, 30)]
            .map(|(x, z)| project.export(&format!("--window={x},{z},100 --resolution 101 --map {map}")));
        assert!((0..101).all(|row| here.at(100, row).to_bits() == east.at(0, row).to_bits()), "{map}");
        assert_eq!(here.row(100), south.row(0), "{map}");
        assert_ne!(here.row(0), south.row(0), "{map}");
    }
}

#[test]
fn a_window_has_the_rivers_that_run_into_it() {
    let [window, whole] = both_ways(&mountains(RIVERS).keeping_results(), "--map flow");
    let largest = [window.range().1, whole.range().1];
    assert!(largest[1] > 1.2 * 1000.0 * 1000.0, "the river must come from outside: {largest:?}");
    assert!((0.9..1.1).contains(&(largest[0] / largest[1])), "{largest:?}");
    assert!(correlation(&window.map(f32::ln), &whole.map(f32::ln)) > 0.9);
}

#[test]
fn a_window_has_the_local_edits_and_the_cover_of_the_whole() {
    let more = r#"(name: "winter", snow: (chill: 12)),
        (name: "hand", sculpt: (strokes: [("raise", 120, 40, (500, -250))])), (name: "pad", site: (position: (200, -500))),"#;
    let project = mountains(&format!("{RIVERS} {more}")).keeping_results();
    let edited = both_ways(&project, "");
    let unedited = project.export(&format!("{WINDOW} --set hand.enabled=false"));
    assert!(error_over_relief(&edited) <= 0.005 && largest_difference(&edited[0], &unedited) > 20.0);
    for map in ["snow", "site"] {
        let [window, whole] = both_ways(&project, &format!("--map {map}"));
        assert!(whole.range().1 > 0.1 && correlation(&window, &whole) > 0.99, "{map}");
    }
}

#[test]
fn a_window_has_the_plants_and_colours_of_the_whole() {
    let more = r#"(name: "trees", scatter: (spacing: 40)), (name: "woods", vegetation: (spacing: 40)),"#;
    let project = mountains(more).keeping_results();
    project.replace("scene.ron", "resolution: 257)", r#"resolution: 257), shader: "colour.wgsl""#);
    project.write(
        "colour.wgsl",
        "import talweg::ground;\nfn colour(s: Surface) -> Material { return ground::natural(s); }",
    );
    let places = |flags: &str| {
        project.export_to("copies.json", &format!("--map scatter {flags}"));
        let list = project.json("copies.json");
        let copies =
            list["scatters"].as_array().unwrap().iter().flat_map(|scatter| scatter["copies"].as_array().unwrap());
        let places = copies.map(|copy| numbers(&copy["position"])).map(|position| [position[0], position[2]]);
        let mut within: Vec<_> = places.filter(|[x, z]| (x - 500.0).abs().max((z + 250.0).abs()) < 499.0).collect();
        within.sort_by(|a, b| a.partial_cmp(b).unwrap());
        within
    };
    let in_window = places(WINDOW);
    assert!(in_window.len() > 600);
    assert_eq!(in_window, places("--resolution 1025"));

    project.export_to("window.png", &format!("--map albedo {WINDOW}"));
    project.export_to("whole.png", "--map albedo --resolution 1025");
    let whole = project.picture("whole.png");
    let window = project.picture("window.png");
    let is_unlike =
        |&(x, y, pixel): &(u32, u32, &image::Rgb<u8>)| pixel[1].abs_diff(whole.get_pixel(512 + x, 320 + y)[1]) > 6;
    assert!(window.enumerate_pixels().filter(is_unlike).count() < 257 * 257 / 50);
}

#[test]
fn each_finer_window_adds_relief_down_to_ten_centimetres() {
    let project = mountains(RIVERS).keeping_results();
    for side_meters in [1600.0, 400.0, 100.0, 25.0] {
        let [coarse, fine] =
            [65, 257].map(|side| project.export(&format!("--window=400,-200,{side_meters} --resolution {side}")));
        let inner = Window::spanning(16..240, 16..240);
        let fine_relief = |grid: &Grid| root_mean_square(&band(grid, 1.0).cropped(inner));
        let resampled = coarse.resample_cubic(fine.dims());
        let added_meters = fine_relief(&difference(&fine, &resampled));
        println!("{side_meters} m: {added_meters:.4} m added, to {:.4} m", fine_relief(&resampled));
        assert!(added_meters > 0.3 * fine_relief(&resampled) && added_meters > 0.003 * side_meters / 256.0);
        assert!(correlation(&fine, &resampled) > 0.99);
    }
}

#[test]
fn the_program_exports_a_window_for_an_engine_and_draws_one() {
    let project = mountains(r#"(name: "trees", scatter: (spacing: 20)),"#);
    project.run("export . -o part --for unity --window=-1000,500,256 --resolution 129").succeeds();
    let record = project.json("part/import.json");
    assert_eq!([&record["size"], &record["middle"]].map(numbers), [[256.0, 256.0], [-1000.0, 500.0]]);
    let list = project.json("part/scatter.json");
    let copies = list["scatters"][0]["copies"].as_array().unwrap();
    assert!(copies.len() > 100);
    assert!(copies.iter().all(|copy| numbers(&copy["position"]).iter().step_by(2).all(|meters| meters.abs() <= 256.0)));

    // These ripples are far too fine for the scene's own grid.
    let project = crate::erosion::land(4000, 65, "select(0.0, 0.5 * sin(p.pos.x), p.cell < 2.0)", "");
    let picture = project.render("--window=300,300,100 --resolution 129 --size 160x90");
    let middle_row: Vec<_> = (40..120).map(|x| picture.get_pixel(x, 45)[1]).collect();
    assert!(middle_row.iter().max().unwrap() - middle_row.iter().min().unwrap() > 25, "{middle_row:?}");
}

#[test]
fn a_window_that_cannot_be_built_is_refused_with_the_reason() {
    let project = mountains("");
    for command in ["export . -o out.r32", "render . -o out.png"] {
        let with = |window: &str| project.run(&format!("{command} --window={window}"));
        with("1900,0,500").fails_saying(&["scene.ron", "past the terrain", "-2000 to 2000"]);
        with("0,0,0.01").fails_saying(&["scene.ron", "the limit on this terrain"]);
        for malformed in ["0,0", "0,0,-5", "nan,0,5", "0,0,inf"] {
            assert_eq!(with(malformed).code, Some(2), "{malformed}");
        }
    }
    let seen = mountains(r#"(name: "seen", sightline: ()),"#);
    seen.run("export . -o out.r32 --window=0,0,100 --map seen").fails_saying(&["`seen`"]);
    assert!(!project.path("out.r32").exists());
}
