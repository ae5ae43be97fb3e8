//! Tiles against the whole build.

use talweg_fields::Grid;

use super::{hills, joined};
use crate::erosion::measures::Flood;
use crate::support::{Project, correlation, difference, elevation, largest_difference, root_mean_square};

/// The root mean square of the change of slope across every line that is a multiple of `spacing`.
fn crease(heights: &Grid, spacing: usize) -> f64 {
    let side = heights.dims().columns;
    let lines = (spacing..side - 1).step_by(spacing).flat_map(|line| (0..side).map(move |along| (line, along)));
    let bends = lines.flat_map(|(line, along)| {
        [
            [line - 1, line, line + 1].map(|x| heights.at(x, along)),
            [line - 1, line, line + 1].map(|y| heights.at(along, y)),
        ]
    });
    let squares: Vec<_> = bends.map(|[a, b, c]| f64::from(a - 2.0 * b + c).powi(2)).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

#[track_caller]
fn assert_tiles_make_the_whole(project: &Project, side: usize, count: usize) {
    let tiled = format!("--resolution {side} --tiles {count}");
    project.run(&format!("export . -o all {tiled} --memory 4G")).succeeds();
    let [whole, uneroded] = ["", "--no-erosion"].map(|more| project.export(&format!("--resolution {side} {more}")));
    let heights = joined(project, "all/height", count);
    let spacing = (side - 1) / count;
    let likeness = correlation(&difference(&heights, &uneroded), &difference(&whole, &uneroded));
    let crease = crease(&heights, spacing) / crease(&whole, spacing);
    let rivers = Flood::of(&heights).rivers_in_place(&Flood::of(&whole));
    let figures = format!(
        "correlation {likeness}, rivers {rivers}, crease {crease}, {} m apart",
        root_mean_square(&difference(&heights, &whole))
    );
    println!("{side} in {count} by {count}: {figures}");
    assert!(likeness >= 0.99 && rivers >= 0.97 && crease < 1.02, "{figures}");

    project.run(&format!("export . -o one {tiled} --tile 1,1")).succeeds();
    assert!(project.bytes("one/height_x1_y1.r32") == project.bytes("all/height_x1_y1.r32"));
    assert!(!project.path("one/height_x0_y0.r32").exists());
}

#[test]
fn alpine_in_tiles_is_the_whole_alpine() {
    assert_tiles_make_the_whole(&Project::of_template("alpine"), 1025, 2);
}

#[test]
#[ignore = "it is slow; `cargo xtask soak` runs it"]
fn slow_alpine_in_sixteen_tiles_at_4097_is_the_whole_alpine() {
    assert_tiles_make_the_whole(&Project::of_template("alpine"), 4097, 4);
}

#[test]
fn rounded_land_and_amplified_land_in_tiles_are_the_whole_land() {
    let old = hills(
        r#"(name: "rivers", fluvial: ()), (name: "frost", thermal: ()), (name: "rills", droplets: (droplets: 20000)),"#,
    );
    old.replace("scene.ron", "version: 3", "version: 1");
    assert_tiles_make_the_whole(&old, 1025, 2);
    assert_tiles_make_the_whole(&hills(r#"(name: "finer", amplify: ()),"#), 1025, 2);
}

#[test]
fn steps_that_look_only_nearby_give_the_very_bits_of_the_whole() {
    let project = hills(
        r#"(name: "steep", mask: (), shader: "steep.wgsl"), (name: "steps", terrace: ()), (name: "more", layer: (), shader: "more.wgsl"),
        (name: "hand", sculpt: (strokes: [("raise", 300, 20, (-900, -40, 700, 60)), ("smooth", 200, 1, (0, 0, 90, 900))])),"#,
    );
    project.write("steep.wgsl", "fn mask(s: Surface) -> f32 { return fract(0.1 * s.slope + s.uv.x); }");
    project.write("more.wgsl", elevation("p.below + 0.001 * p.below * p.below + p.cell"));
    project.run("export . -o all --tiles 4 --memory 4G --map height --map steep").succeeds();
    for map in ["height", "steep"] {
        assert_eq!(
            largest_difference(&joined(&project, &format!("all/{map}"), 4), &project.export(&format!("--map {map}"))),
            0.0,
            "{map}"
        );
    }
}

#[test]
#[ignore = "it is slow; `cargo xtask soak` runs it"]
fn slow_solvers_and_natural_processes_work_in_tiles() {
    for (template, map) in
        [("raindrops", "height"), ("glacier", "ice"), ("coast", "height"), ("desert", "sand"), ("floodplain", "height")]
    {
        let project = Project::of_template(template);
        project.run(&format!("export . -o all --resolution 1025 --tiles 2 --memory 4G --map {map}")).succeeds();
        let likeness = correlation(
            &joined(&project, &format!("all/{map}"), 2),
            &project.export(&format!("--resolution 1025 --map {map}")),
        );
        assert!(likeness > 0.99, "{template}: {likeness}");
    }
}

#[test]
fn tiles_on_the_device_meet_and_are_the_cpus() {
    let project = hills(r#"(name: "frost", thermal: (talus_angle: 12, reach: 30)),"#);
    project.run("export . -o all --tiles 2 --memory 4G --backend gpu --map wear").succeeds();
    assert!(correlation(&joined(&project, "all/wear", 2), &project.export("--map wear --backend cpu")) > 0.999);
}

#[test]
fn what_cannot_be_built_in_tiles_says_so_by_name() {
    let project = Project::of_template("river");
    project
        .run("export . -o all --resolution 1025 --tiles 2 --memory 4G --time 5 --map water")
        .fails_saying(&["running water", "cannot be built in tiles"]);
    assert!(!project.path("all").exists());
    Project::of_template("life")
        .run("export . -o all --tiles 2 --memory 4G --time 5")
        .fails_saying(&["`life` is live", "cannot be built in tiles"]);
}
