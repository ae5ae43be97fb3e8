//! Settings at the ends of their ranges, and shaders that are short to write and long to compile.

use talweg_erosion::droplets::Droplets;
use talweg_fields::{Dims, Grid};

use crate::support::{Project, elevation, stage};

const HILLS: &str = "40.0 * sin(p.pos.x / 13.0) * cos(p.pos.y / 17.0) + 9.0 * sin(p.pos.x / 3.0 + p.pos.y / 4.0)";

fn relief(grid: &Grid) -> f32 {
    grid.range().1 - grid.range().0
}

#[test]
fn droplets_that_would_flatten_the_grid_are_warned_of_and_the_default_count_does_not() {
    let project = Project::small(&elevation(HILLS), r#"(name: "rain", droplets: (droplets: 80000)),"#);
    project.replace("scene.ron", "resolution: 9", "resolution: 65");
    for words in ["check .", "export . -o out.r32"] {
        assert!(
            project
                .run(words)
                .succeeds()
                .stderr
                .contains("scene.ron:6:37: warning: 80000 droplets will flatten a grid of 65x65; about 1300")
        );
    }
    let designed = relief(&project.export("--no-erosion"));
    assert!(
        relief(&project.export("")) < 0.5 * designed
            && relief(&project.export("--set rain.droplets=1300")) > 0.8 * designed
    );
    assert!(!project.run("check . --set rain.droplets=1300").stderr.contains("warning"));
    assert_eq!(project.export("--set rain.droplets=auto"), project.export("--set rain.droplets=1300"));
    assert_eq!(Droplets::default().count_on(Dims::square(513)), 80_000);

    project.run("export . -o small.exr").succeeds();
    project.run("new imported --from small.exr --template valleys").succeeds();
    assert!(project.read("imported/scene.ron").contains("droplets: 1300"));
}

#[test]
fn droplets_of_radius_0_leave_no_pinnacles_on_either_backend() {
    let project = Project::small(&elevation(HILLS), r#"(name: "rain", droplets: (radius: 0, droplets: 20000)),"#);
    for backend in ["cpu", "gpu"] {
        let land = project.export(&format!("--set terrain.resolution=129 --backend {backend}"));
        let over_neighbours = |x: usize, y: usize| {
            let around = (0..9).filter(|&near| near != 4).map(|near| land.at(x + near % 3, y + near / 3));
            land.at(x + 1, y + 1) - around.fold(f32::MIN, f32::max)
        };
        let tallest = Grid::from_fn(Dims::square(127), over_neighbours).range().1;
        assert!(tallest < 0.01 * relief(&land), "{tallest} m of {} on the {backend}", relief(&land));
    }
}

#[test]
fn a_grid_of_long_thin_cells_is_not_eroded_as_a_huge_square_one() {
    let project = Project::small(&elevation(HILLS), r#"(name: "erosion", fluvial: ()),"#);
    let build = project.run("export . -o out.r32 --set terrain.resolution=16385x2 --json").succeeds().json();
    assert_eq!(stage(&build, "erosion")["levels"], 4);
    assert!(build["diagnostics"][0]["message"].as_str().unwrap().contains("finest gullies"), "{build}");
}

#[test]
fn copies_that_would_bury_the_land_are_drawn_in_part_and_exported_whole() {
    let entities = r#"(name: "trees", scatter: (size: 100000, spacing: 1)), (name: "logs", floater: (size: 100000, count: 10000)),"#;
    let project = Project::small(&elevation("0.0"), entities);
    let said = project.run("render . -o out.png --size 64x48").succeeds().stderr;
    assert_eq!(
        said.matches("10000 copies of 100000 m would bury the land, so at most 1 are drawn").count(),
        2,
        "{said}"
    );
    project.run("export . -o trees.json").succeeds();
    assert_eq!(project.json("trees.json")["scatters"][0]["copies"].as_array().unwrap().len(), 10_000);
}

/// `count` lines of code. `line` gets each line's number and the number of the line before.
fn doubling(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| line(number, number - 1) + "\n").collect()
}

#[test]
fn a_shader_that_would_stall_the_compiler_is_refused_at_its_place() {
    let calls = |count| {
        "fn f0(x: f32) -> f32 { return x + 1.0; }\n".to_owned()
            + &doubling(count, |number, previous| {
                format!("fn f{number}(x: f32) -> f32 {{ return f{previous}(x) * f{previous}(-x); }}")
            })
    };
    let constants = |maker: &str| {
        "const a0 = 1.0;\n".to_owned()
            + &doubling(40, |number, previous| format!("const a{number} = {maker}(a{previous}, a{previous});"))
    };
    let local = |count| {
        format!("fn f(i: u32) -> f32 {{\n    var a: array<f32, {count}>;\n    a[i] = 1.0;\n    return a[i / 2u];\n}}\n")
    };
    for (helpers, height, place, limit) in [
        (calls(20), "f20(p.pos.x)", ":19:", "limit is 2000000"),
        (constants("array"), "0.0", ":19:7", "limit of 2000000"),
        ("const A = array<f32, 100000000>();\n".to_owned(), "A[u32(p.uv.x)]", ":1:", "limit is 262144"),
        (
            "var<private> a: array<array<vec4f, 1000>, 1000>;\n".to_owned(),
            "a[1][u32(p.uv.x)].x",
            ":1:",
            "limit is 262144",
        ),
        (local(1_000_000), "f(u32(p.uv.x))", ":2:", "limit is 262144"),
    ] {
        Project::small(&(helpers + &elevation(height)), "")
            .run("check .")
            .fails_saying(&[&format!("elevation.wgsl{place}"), limit]);
    }

    let project = Project::small(&(local(1024) + &elevation("f(u32(p.uv.x))")), "");
    project.run("check .").succeeds();
    assert_eq!(project.export("").row(0), [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
    let outcome = project.run("export . -o out.r32 --backend gpu");
    if crate::support::GPU.is_software() {
        outcome.fails_saying(&["elevation.wgsl:3:5", "1024 numbers", "limit on a software driver is 120000"]);
    } else {
        outcome.succeeds();
    }

    // What folds away, is never called or is modest costs nothing.
    project.write("elevation.wgsl", constants("max") + &calls(30) + &local(64) + &elevation("a40 + f(0u) + f2(0.0)"));
    assert_eq!(project.export("").at(0, 0), 3.0);
}

#[test]
fn a_pass_that_comes_before_all_land_is_warned_of_unless_it_makes_its_own() {
    for (pass, is_idle) in
        [("amplify: ()", true), ("glacier: ()", true), ("fluvial: (uplift: 50)", false), ("dunes: ()", false)]
    {
        let project = Project::small(&elevation(HILLS), "");
        project.replace("scene.ron", r#"(name: "ground""#, &format!(r#"(name: "early", {pass}), (name: "ground""#));
        let warnings = project.run("check .").succeeds().stderr;
        assert_eq!(
            warnings.contains("`early` comes before there is any land; put it after `ground`"),
            is_idle,
            "{pass}"
        );
    }
}
