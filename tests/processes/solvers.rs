//! Solvers against known answers, and their members as fields.

use std::f32::consts::PI;

use super::{add, assert_all, project, solver};
use crate::support::{elevation, largest_difference, stage};

const LAPLACIAN: &str =
    "(state_at(1, 0).value + state_at(-1, 0).value + state_at(0, 1).value + state_at(0, -1).value - 4.0 * own)";

#[test]
fn diffusion_follows_its_exact_solution() {
    // A Gaussian's variance grows by 2Dt: from 25 m² to 85, with D = 0.5 m²/s over 60 s.
    let shader =
        solver("exp(-dot(c.pos, c.pos) / 50.0)", &format!("own + 0.5 * c.dt / (c.cell * c.cell) * {LAPLACIAN}"));
    let found = project("solver: (steps: 300, dt: 0.2)", &shader).export("--map it.value --set terrain.resolution=129");
    let exact = talweg_fields::Grid::from_fn(found.dims(), |column, row| {
        let [x, z] = [column, row].map(|index| index as f32 * 100.0 / 128.0 - 50.0);
        25.0 / 85.0 * (-(x * x + z * z) / 170.0).exp()
    });
    assert!(largest_difference(&found, &exact) < 0.002 * 25.0 / 85.0, "{}", largest_difference(&found, &exact));
}

#[test]
fn a_glider_returns_on_a_wrapped_grid() {
    let life = "struct State { alive: u32 }
        fn start(c: Cell) -> State {
            return State(u32(all(c.index < vec2i(3))) * ((0x1e2u >> u32(min(3 * c.index.y + c.index.x, 9))) & 1u));
        }
        fn update(c: Cell) -> State {
            var near = 0u;
            for (var i = 0; i < 9; i++) { near += state_at(i % 3 - 1, i / 3 - 1).alive; }
            return State(u32(near == 3u || (near == 4u && state_at(0, 0).alive == 1u)));
        }";
    let project = project(r#"solver: (border: "wrap")"#, life);
    let after = |steps: u32| project.export(&format!("--map it.alive --set it.steps={steps}"));
    let start = after(0);
    let moved = after(4);
    assert_eq!(start.sum(), 5.0);
    assert!((0..81).all(|at| moved.at((at % 9 + 1) % 9, (at / 9 + 1) % 9) == start.at(at % 9, at / 9)));
    assert_eq!(after(36).values(), start.values());
}

#[test]
fn each_border_gives_what_it_says() {
    let project = project("solver: (steps: 1, reach: 2)", &solver("f32(c.index.x + 1)", "state_at(-2, 0).value"));
    for (border, first) in [("clamp", [1.0, 1.0, 1.0]), ("wrap", [8.0, 9.0, 1.0]), ("zero", [0.0, 0.0, 1.0])] {
        assert_eq!(project.export(&format!("--map it.value --set it.border={border}")).row(4)[..3], first, "{border}");
    }
}

#[test]
fn passes_run_in_order_and_members_of_every_type_are_fields() {
    let shader = "struct State { count: i32, way: vec3f, clock: vec2f }
        fn start(c: Cell) -> State { return State(-1, vec3f(c.pos, c.below), vec2f(0.0)); }
        fn update_twice(c: Cell) -> State { var s = state_at(0, 0); s.count *= 2; return s; }
        fn update(c: Cell) -> State { var s = state_at(0, 0); s.count -= 1; s.clock = vec2f(c.time, f32(c.step)); return s; }";
    let project = project("solver: (steps: 3, dt: 0.25)", shader);
    for (member, value) in [("count", -15.0), ("clock.x", 0.5), ("clock.y", 2.0)] {
        assert_all(&project.export(&format!("--map it.{member}")), value);
    }
    assert_eq!(project.export("--map it.way.y").at(3, 8), 50.0);
    assert_eq!(project.export("--map it.way.z").values(), project.export("").values());
}

#[test]
fn height_becomes_the_land_and_a_finer_export_keeps_its_detail() {
    let project = project("solver: (steps: 4)", &solver("c.below", "own + 0.5").replace("value", "height"));
    project.write("elevation.wgsl", elevation(&format!("sin(p.pos.x * {PI} / 12.5)")));
    for resolution in ["", "--resolution 33"] {
        let plain = project.export(&format!("{resolution} --set it.enabled=false"));
        assert!(largest_difference(&project.export(resolution), &plain.map(|height| height + 2.0)) < 1e-5);
    }
}

#[test]
fn later_steps_and_masks_read_members() {
    let project = project("solver: (steps: 7, resolution: 5)", &solver("0.0", "own + 100.0"));
    let reading = |function: &str| {
        format!("import talweg::texture::{{sample_map}};\n/// @map(it.value)\nvar map: texture_2d<f32>;\n{function}")
    };
    add(&project, "more", "layer: ()", &reading(&elevation("sample_map(map, p.uv)")));
    add(
        &project,
        "share",
        "mask: ()",
        &reading("fn mask(s: Surface) -> f32 { return sample_map(map, s.uv) / 1400.0; }"),
    );
    assert_all(&project.export(""), 700.0);
    assert_all(&project.export("--map share"), 0.5);
    project.run("export . -o game --for unity --map it.value").succeeds();
    assert!(project.path("game/field_it_value.png").is_file());
}

#[test]
fn a_pass_that_is_cut_into_several_submissions_covers_every_sample() {
    // A loop makes the submissions short.
    let shader = solver("f32(c.index.y)", "sum(own)")
        + "fn sum(own: f32) -> f32 { var all = own; for (var i = 0; i < 2; i++) { all += 1.0; } return all; }";
    let found = project("solver: (steps: 3)", &shader).export("--map it.value --set terrain.resolution=801");
    assert!((0..801).all(|row| found.row(row).iter().all(|&value| value == row as f32 + 6.0)));
}

#[test]
fn members_and_probes_can_be_looked_at_and_the_stage_is_reported() {
    let project = project("solver: (steps: 2)", &solver("c.uv.x", "own + 0.0 * probe(c.uv.y - 0.5)"));
    let view = |name: &str| project.render(&format!("--size 64x48 --view {name}"));
    let member = view("it.value");
    let probe = view("probe");
    let clay = view("clay");
    assert!(member != probe && member != clay && probe != clay);
    project.run("render . -o out.png --view it.valeu").fails_saying(&["no field `it.valeu`", "`it.value`"]);
    let build = project.run("export . -o out.r32 --map it.value --json").succeeds().json();
    assert_eq!(
        (stage(&build, "it")["kind"].as_str(), stage(&build, "it")["steps"].as_f64()),
        (Some("solver"), Some(2.0))
    );
}
