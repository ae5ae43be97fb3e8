//! `amplify` by example. The surveys are made here, of two kinds of land that look nothing alike.

use glam::Vec2;
use talweg_fields::{Dims, Grid, Window};

use super::amplify::{ascii_grid, surveyed};
use super::land;
use super::measures::{Measures, band, ridge_skew};
use crate::support::{Project, correlation, difference, root_mean_square};

/// Land with cells of 30 m, which rivers have cut.
fn dissected(seed: u32) -> Grid {
    let ridged = "1300.0 * noise::ridged2(p.pos / 6000.0, noise::fractal(5))";
    land(11520, 385, ridged, r#"(name: "rivers", fluvial: ()),"#).export(&format!("--set ground.seed={seed}"))
}

/// Land of the same size, with round hummocks and creases between them.
fn hummocky(seed: u32) -> Grid {
    let hummocks = "500.0 * noise::fbm2(p.pos / 4000.0, noise::fractal(3)) + 50.0 * noise::billow2(p.pos / 800.0, noise::fractal(2))";
    land(11520, 385, hummocks, "").export(&format!("--set ground.seed={seed}"))
}

fn by_example(truth: &Grid, example: &Grid) -> Project {
    let project = surveyed(truth);
    project.write("example.asc", ascii_grid(example, 30));
    project.replace("scene.ron", "amplify: ()", r#"amplify: (example: "example.asc")"#);
    project
}

fn fine_relief(heights: &Grid) -> f64 {
    root_mean_square(&band(heights, 1.0))
}

#[test]
fn a_survey_gets_the_kind_of_detail_that_its_example_has() {
    for (name, kind) in [("dissected", dissected as fn(u32) -> Grid), ("hummocky", hummocky)] {
        let truth = kind(1);
        let project = by_example(&truth, &kind(2));
        let made = project.export("");
        let error = |grid: &Grid| root_mean_square(&difference(grid, &truth));
        let bicubic = project.export("--no-erosion");
        let over_bicubic = error(&made) / error(&bicubic);
        let relief_share = fine_relief(&made) / fine_relief(&truth);
        let skews = [&made, &truth].map(|heights| ridge_skew(heights, f32::MIN));
        // The survey has hollows of its own, where its blur has dammed a gorge.
        let ponded = [&made, &bicubic].map(|heights| Measures::of(heights).ponded_share);
        let figures = format!(
            "{name}: {over_bicubic} of bicubic's error, {relief_share} of the relief, skews {skews:?}, ponded {ponded:?}"
        );
        println!("{figures}");
        assert!(over_bicubic <= 1.1 && (0.8..1.2).contains(&relief_share), "{figures}");
        assert!((skews[0] - skews[1]).abs() < 0.15 && ponded[0] <= ponded[1] + 0.02, "{figures}");
    }
}

#[test]
fn the_detail_is_the_same_in_a_preview_a_window_and_another_format_and_a_seed_changes_it() {
    let project = by_example(&dissected(1), &dissected(2)).keeping_results();
    let made = project.export("");
    let detail = |heights: &Grid| band(&heights.resample_linear(Dims::square(193)), 1.0);
    let likeness = |flags: &str| correlation(&detail(&made), &detail(&project.export(flags)));
    let [coarser, finer, reseeded] = ["--resolution 193", "--resolution 769", "--set detail.seed=5"].map(likeness);
    assert!(coarser > 0.95 && finer > 0.95 && reseeded < coarser, "{coarser} {finer} {reseeded}");

    let part = project.export("--resolution 769").cropped(Window::spanning(384..577, 192..385));
    let window = project.export("--window=1440,-1440,2880 --resolution 193");
    assert!(root_mean_square(&difference(&window, &part)) < 0.005 * f64::from(part.range().1 - part.range().0));

    project.gdal("gdal_translate -a_srs EPSG:32632 example.asc example.tif");
    assert!(project.export("--set detail.example=example.tif") == made);
}

#[test]
fn each_region_has_its_own_example() {
    let region = |name: &str, x: i32| {
        format!(
            r#"(name: "{name}", region: (points: [(0, -9000), ({x}, -9000), ({x}, 9000), (0, 9000)], border: 200)),
            (name: "{name} detail", parent: "{name}", amplify: (cell: 240, example: "{name}.asc")),"#
        )
    };
    let hills = "600.0 * noise::fbm2(p.pos / 3000.0, noise::fractal(3))";
    let project = land(7680, 257, hills, &(region("west", -9000) + &region("east", 9000)));
    project.write("west.asc", ascii_grid(&dissected(2), 30));
    project.write("east.asc", ascii_grid(&dissected(2).gaussian_blurred(4.0, Vec2::ONE), 30));
    let made = project.export("");
    let [west, east] = [0..112, 145..257].map(|columns| Window::spanning(columns, 0..257));
    let change = difference(&made, &project.export("--no-erosion"));
    let reliefs = [west, east].map(|half| fine_relief(&change.cropped(half)));
    assert!(reliefs[0] > 1.5 * reliefs[1] && reliefs[1] > 0.0, "{reliefs:?}");

    project.write("east.asc", ascii_grid(&hummocky(2), 30));
    let changed = project.export("");
    assert!(changed.cropped(west) == made.cropped(west) && changed.cropped(east) != made.cropped(east));
}

#[test]
fn an_example_that_cannot_serve_is_refused_with_the_reason() {
    let example = hummocky(2);
    let project = by_example(&hummocky(1), &example);
    let unfit = [
        (ascii_grid(&example.cropped(Window::spanning(0..40, 0..385)), 30), "too small"),
        (ascii_grid(&example, 200), "too coarse"),
        (ascii_grid(&example.map(|_| 12.5), 30), "is flat"),
        (ascii_grid(&Grid::from_fn(example.dims(), |x, _| x as f32), 30), "is flat"),
    ];
    for (text, cause) in unfit {
        project.write("example.asc", text);
        project.run("export . -o out.r32").fails_saying(&["scene.ron:1:", "example.asc", cause]);
    }
    project.run("export . -o out.r32 --set detail.example=gone.tif").fails_saying(&["gone.tif"]);
}
