//! A terrain with `wrap`, laid two by two, has no seam.

use talweg_fields::{Dims, Grid, Window};

use crate::erosion::land;
use crate::support::{Project, assert_near, elevation, largest_difference, numbers};

const HILLS: &str = "300.0 + 400.0 * noise::fbm2(p.pos / 1500.0 + 3.0, noise::fractal(6))";

fn wrapping(expression: &str, more: &str) -> Project {
    let project = land(4000, 257, expression, more);
    project.replace("scene.ron", "resolution: 257", "resolution: 257, wrap: true");
    project.keeping_results()
}

/// The root mean square of the change of slope across column `line` and row `line`, with the map laid two by two.
fn bending(grid: &Grid, line: usize) -> f64 {
    let period = grid.dims().columns - 1;
    let lines = [line + period - 1, line, line + 1].map(|line| line % period);
    let bends = (0..period).flat_map(|along| [lines.map(|x| grid.at(x, along)), lines.map(|y| grid.at(along, y))]);
    (bends.map(|[a, b, c]| f64::from(a - 2.0 * b + c).powi(2)).sum::<f64>() / (2 * period) as f64).sqrt()
}

/// Opposite edges must be equal, and the seam no rougher and no smoother than the lines within the map are.
#[track_caller]
fn assert_seamless(grid: &Grid, what: &str) {
    let last = grid.dims().columns - 1;
    assert!(grid.row(0) == grid.row(last) && (0..=last).all(|y| grid.at(0, y) == grid.at(last, y)), "{what}");
    let mut within: Vec<_> = (3..last - 2).map(|line| bending(grid, line)).collect();
    within.sort_by(f64::total_cmp);
    let usual = 0.7 * within[0]..=1.1 * within[within.len() - 1];
    for line in [last - 1, 0, 1] {
        assert!(usual.contains(&bending(grid, line)), "{what}: {} at {line}, for {usual:?}", bending(grid, line));
    }
    assert!(*usual.end() > 0.0, "{what} is flat");
}

#[test]
fn every_step_leaves_edges_that_join() {
    let steps = [
        ("layer: (), shader: \"elevation.wgsl\"", "slope"),
        ("fluvial: ()", "wear"),
        ("fluvial: (relief: \"rounded\")", "deposit"),
        ("amplify: ()", "curvature"),
        ("thermal: (talus_angle: 15, reach: 100)", "deposit"),
        ("droplets: ()", "wear"),
        ("cliffs: ()", "slope"),
        ("terrace: ()", "occlusion"),
        ("snow: (chill: 12)", "snow"),
        ("glacier: (chill: 14, cells: 96)", "temperature"),
        ("dunes: (cells: 128)", "sand"),
        ("vegetation: ()", "canopy"),
        ("plates: (surrounded: false)", "rainfall"),
    ];
    for (step, map) in steps {
        let project = wrapping(HILLS, &format!(r#"(name: "step", {step}),"#));
        assert_seamless(&project.export(""), step);
        assert_seamless(&project.export(&format!("--map {map}")), &format!("{map} after {step}"));
    }
}

#[test]
fn plates_join_on_a_grid_that_is_finer_than_their_own() {
    let project = wrapping("0.0", r#"(name: "step", plates: (count: 2, surrounded: false)),"#);
    assert_seamless(&project.export("--resolution 769"), "plates");
}

#[test]
fn a_shader_that_tiles_by_itself_is_left_as_it_is() {
    let project = wrapping("100.0 * noise::tiling2(5.0 * p.uv, vec2f(5.0))", "");
    let heights = project.export("");
    assert_seamless(&heights, "tiling noise");
    assert!(largest_difference(&heights, &project.export("--set terrain.wrap=false")) < 1e-3);
}

#[test]
fn turning_wrap_on_and_off_reuses_nothing_from_the_other() {
    let steps = r#"(name: "rivers", fluvial: ()), (name: "winter", snow: (chill: 12)),"#;
    let project = wrapping(HILLS, steps);
    let wrapped = project.export("");
    assert!(project.export("--set terrain.wrap=false") == land(4000, 257, HILLS, steps).export(""));
    assert!(project.export("") == wrapped);
}

#[test]
fn a_river_crosses_the_edge_and_all_rain_reaches_the_sea() {
    // The ridge is west of the basin, so the western land can drain only across the edge.
    let ridge = "100.0 * cos(6.2831853 * (p.uv.x - 0.3)) + 20.0 * cos(6.2831853 * p.uv.y) + 3.0 * noise::tiling2(9.0 * p.uv, vec2f(9.0))";
    let project = wrapping(ridge, r#"(name: "rivers", fluvial: (strength: 0.3)),"#);
    let flow = project.export("--map flow");
    assert!(flow.range().1 > 0.99 * 4000.0 * 4000.0, "{:?}", flow.range());
    let across_edge = (0..256).map(|row| flow.at(0, row)).sum::<f32>();
    assert!(across_edge > 0.25 * 4000.0 * 4000.0, "{across_edge}");
    assert_seamless(&project.export(""), "the land");
}

#[test]
fn a_landform_and_a_stroke_go_on_past_the_edge() {
    let steps = [
        "mountain: (position: (2000, 0), radius: 400, height: 50, roughness: 0)",
        r#"sculpt: (strokes: [("raise", 400, 50, (2000, 0))])"#,
    ];
    for step in steps {
        let heights = wrapping("0.0", &format!(r#"(name: "step", {step}),"#)).export("");
        let [west, east] = [8, 248].map(|column| heights.at(column, 128));
        assert!(west > 10.0 && (west - east).abs() < 0.01 && heights.at(128, 128).abs() < 1e-3, "{west} {east} {step}");
    }
}

#[test]
fn a_solver_spreads_across_the_edges_and_loses_nothing() {
    let project = wrapping("0.0", r#"(name: "heat", solver: (steps: 60), shader: "heat.wgsl"),"#);
    project.write(
        "heat.wgsl",
        "struct State { warmth: f32 }
        fn start(c: Cell) -> State { return State(f32(all(c.index == vec2i(1)))); }
        fn update(c: Cell) -> State {
            let around = state_at(1, 0).warmth + state_at(-1, 0).warmth + state_at(0, 1).warmth + state_at(0, -1).warmth;
            return State(0.2 * (state_at(0, 0).warmth + around));
        }",
    );
    let warmth = project.export("--map heat.warmth");
    let period = warmth.cropped(Window::spanning(0..256, 0..256));
    assert!((period.sum() - 1.0).abs() < 1e-4, "{}", period.sum());
    assert!(warmth.at(254, 254) > 1e-4 && (warmth.at(254, 254) / warmth.at(4, 4) - 1.0).abs() < 1e-4);
}

/// A small flat terrain of 100 m that repeats after `cells`.
fn flat(cells: usize, entities: &str) -> Project {
    let project = Project::small(&elevation("0.0"), entities);
    project.replace("scene.ron", "resolution: 9", &format!("resolution: {}, wrap: true", cells + 1));
    project
}

#[test]
fn a_solver_reads_any_number_of_laps_away_whatever_its_border() {
    let project = flat(7, r#"(name: "it", solver: (steps: 1, reach: 256, border: "zero"), shader: "it.wgsl"),"#);
    project.write(
        "it.wgsl",
        "struct State { value: f32 }
        fn start(c: Cell) -> State { return State(f32(c.index.x + 10 * c.index.y)); }
        fn update(c: Cell) -> State { return state_at(255, -249); }",
    );
    let expected = Grid::from_fn(Dims::square(8), |x, y| ((x + 255) % 7 + 10 * ((y + 3) % 7)) as f32);
    for backend in ["cpu", "gpu"] {
        let values = project.export(&format!("--map it.value --backend {backend}"));
        assert_eq!(values.values(), expected.values(), "{backend}");
    }
}

#[test]
fn water_spreads_across_the_edges_as_it_does_anywhere_else() {
    for momentum in [false, true] {
        let depths_from = |position: &str| {
            let entities = format!(
                r#"(name: "spring", spring: (position: {position}, radius: 4, rate: 20)),
                (name: "water", simulation: (momentum: {momentum}, erosion: 0)),"#
            );
            let project = flat(40, &entities);
            project.run("simulate . --seconds 20 -o depth.r32 --map water").succeeds();
            project.grid("depth.r32")
        };
        let middle = depths_from("(0, 0)");
        let corner = depths_from("(40, -40)");
        // Water runs on both samples of the shared line, which are joined only in the export.
        let shifted = Grid::from_fn(middle.dims(), |x, y| middle.at((x + 25) % 41, (y + 16) % 41));
        let inner = Window::spanning(2..39, 2..39);
        let difference = largest_difference(&corner.cropped(inner), &shifted.cropped(inner));
        assert!(corner.at(2, 38) > 0.02 && difference < 1e-3, "{} {difference}", corner.at(2, 38));
    }
}

#[test]
fn an_agent_that_leaves_by_one_edge_comes_in_by_the_other() {
    let project = wrapping("0.0", r#"(name: "ant", agents: (count: 1, steps: 100, dt: 1), shader: "ant.wgsl"),"#);
    project.write(
        "ant.wgsl",
        "struct Agent { pos: vec2f }
        struct Trace { scent: f32 }
        fn spawn(n: Now) -> Agent { return Agent(vec2f(1500.0, 0.0)); }
        fn behave(a: Agent, n: Now) -> Agent {
            emit(a.pos, Trace(1.0));
            return Agent(a.pos + vec2f(10.0, 0.0));
        }",
    );
    project.export_to("ant.json", "--map ant");
    assert_near(&numbers(&project.json("ant.json")["agents"][0]["pos"]), &[-1500.0, 0.0], 0.01);
    let scent = project.export("--map ant.scent");
    let [west, edge, east, middle] = [8, 0, 248, 128].map(|column| scent.at(column, 128));
    assert!(west > 0.0 && middle == 0.0, "{west} {middle}");
    assert_near(&[edge / west, east / west], &[1.0; 2], 0.2);
}

#[test]
fn masks_and_colours_join_too() {
    let project = wrapping(HILLS, r#"(name: "woods", mask: (), shader: "woods.wgsl"),"#);
    let patches = "0.5 + 0.5 * noise::fbm2(s.pos / 300.0, noise::fractal(3))";
    project.write("woods.wgsl", format!("import talweg::noise;\nfn mask(s: Surface) -> f32 {{ return {patches}; }}"));
    assert_seamless(&project.export("--map woods"), "a mask");

    project.replace("scene.ron", "wrap: true)", r#"wrap: true), shader: "colour.wgsl""#);
    let colour =
        format!("import talweg::noise;\nfn colour(s: Surface) -> Material {{ return material(vec3f({patches})); }}");
    project.write("colour.wgsl", colour);
    let dims = project.export_to("albedo.png", "--map albedo");
    let albedo = project.picture("albedo.png");
    assert_seamless(&Grid::from_fn(dims, |x, y| albedo.get_pixel(x as u32, y as u32)[1].into()), "the albedo");
}

#[test]
fn tiles_are_cut_from_one_build_and_are_not_built_apart() {
    let project = wrapping(HILLS, "");
    project.run("export . -o all --tiles 2").succeeds();
    assert_seamless(&crate::tiles::joined(&project, "all/height", 2), "the tiles");
    project.run("export . -o one --tiles 2 --tile 0,0").fails_saying(&["scene.ron", "`wrap`"]);
}
