//! The messages for faulty solvers and agents.

use super::{add, agents, project, solver};

#[track_caller]
fn refuses(command: &str, components: &str, shader: &str, parts: &[&str]) {
    let project = project(components, shader);
    project.run(command).fails_saying(parts);
    assert!(!project.path("out.r32").exists());
}

#[test]
fn check_places_faults_in_the_declarations() {
    let good = solver("0.0", "own");
    let walkers = agents("vec2f(0.0)", "emit(a.pos, Trace(1.0));");
    let with_state = |members: &str| {
        format!(
            "struct State {{\n{members}\n}}\nfn start(c: Cell) -> State {{ return State(); }}\nfn update(c: Cell) -> State {{ return State(); }}"
        )
    };
    for (shader, parts) in [
        (good.replace("fn start", "fn begin"), ["it.wgsl:1:", "`fn start(c: Cell) -> State`"]),
        (good.replace("fn update", "fn step_on"), ["it.wgsl:1:", "`fn update(c: Cell) -> State`"]),
        (good.replace("update(c: Cell)", "update(c: f32)"), ["it.wgsl:3:4", "must be `fn update(c: Cell) -> State`"]),
        (good.replace("State", "Status"), ["it.wgsl:1:", "needs a struct"]),
        (
            with_state("a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: u32"),
            ["it.wgsl:1:8", "17 numbers, and the limit is 16"],
        ),
        (with_state("is_wet: bool"), ["it.wgsl:2:1", "`f32`, `i32` or `u32`"]),
        (with_state("history: array<f32, 4>"), ["it.wgsl:2:1", "`f32`, `i32` or `u32`"]),
        (with_state("height: i32"), ["it.wgsl:2:1", "`height` must be an `f32`"]),
    ] {
        refuses("check .", "solver: ()", &shader, &parts);
    }
    for (shader, parts) in [
        (walkers.replace("pos", "place"), ["it.wgsl:1:8", "`pos: vec2f`"]),
        (walkers.replace("struct Trace { mark: f32 }", ""), ["it.wgsl:5:1", "struct Trace"]),
        (
            walkers.replace("mark: f32", "mark: u32").replace("(1.0)", "(1u)"),
            ["it.wgsl:2:16", "shared among four samples"],
        ),
    ] {
        refuses("check .", "agents: ()", &shader, &parts);
    }
    refuses("check .", "agents: (count: 16000001)", &walkers, &["scene.ron:6:", "16"]);
}

#[test]
fn a_solver_that_goes_wrong_says_where_and_when() {
    let endless = solver("0.0", "spin(own)")
        + "fn spin(own: f32) -> f32 {\nvar x = own;\nwhile x < 1.0 { x *= 0.5; }\nreturn x; }";
    for (shader, parts) in [
        (solver("0.0", "state_at(1, -2).value"), &["it.wgsl:5:18", "`state_at(1, -2)`", "`reach`", "step 0"][..]),
        (
            solver("f32(all(c.index == vec2i(6, 2)))", "own * 1e10"),
            &["it.wgsl:3:4", "`value`", "step 3", "x = 25.00 m, z = -25.00 m"],
        ),
        (solver("1.0 / f32(c.index.x)", "own"), &["it.wgsl:2:4", "at the start", "column 0, row 0"]),
        (solver("2.0", "own * 1.5").replace("value", "height"), &["it.wgsl:1:16", "limited to 1e9 m"]),
        (endless, &["it.wgsl:9:1", "loop"]),
    ] {
        let map = if shader.contains("height") { "height" } else { "it.value" };
        refuses(&format!("export . -o out.r32 --map {map}"), "solver: ()", &shader, parts);
    }
}

#[test]
fn agents_that_go_wrong_say_which_and_when() {
    for (behave, parts) in [
        (
            "next.pos.y = 1.0 / f32(abs(i32(n.index) - 7) + abs(i32(n.step) - 2));",
            ["it.wgsl:4:4", "`pos.y`", "step 2", "agent 7"],
        ),
        ("emit(a.pos, Trace(1.0 / f32(n.index)));", ["it.wgsl:5:1", "`mark`", "step 0", "agent 0"]),
        ("emit(a.pos, Trace(2e4));", ["it.wgsl:5:1", "sum of `mark`", "2^30", "column 4, row 4"]),
    ] {
        refuses("export . -o out.r32 --map it.mark", "agents: ()", &agents("vec2f(0.0)", behave), &parts);
    }
}

#[test]
fn what_cannot_be_held_or_run_is_refused_at_once() {
    let good = solver("0.0", "own");
    refuses("export . -o out.r32", "solver: (resolution: 1)", &good, &["scene.ron:6:", "from 2 to"]);
    refuses(
        "export . -o out.r32",
        r#"solver: (border: "wrap", reach: 10)"#,
        &good,
        &["scene.ron:6:", "more than once around"],
    );
    refuses(
        "simulate . -o out.r32 --seconds 5000",
        "solver: (live: true, dt: 0.0001)",
        &good,
        &["it.wgsl:", "the limit is 10000000"],
    );
    // 8 GiB of sums is more than a buffer's 32-bit offsets reach.
    let wide = agents("vec2f(0.0)", "").replace("mark: f32", "a: vec4f, b: vec4f, c: vec4f, d: vec4f");
    refuses("export . -o out.r32", "agents: (resolution: 8192)", &wide, &["scene.ron:6:", "8192 MiB", "`resolution`"]);
}

#[test]
fn a_map_of_a_later_step_or_of_no_member_is_refused() {
    let reading = |name: &str| {
        format!("/// @map({name})\nvar map: texture_2d<f32>;\n{}", solver("0.0", "textureLoad(map, c.index, 0).x"))
    };
    for (name, cause) in
        [("it.value", "a cycle"), ("later.value", "a later step writes"), ("later.valeu", "no field `later.valeu`")]
    {
        let project = project("solver: ()", &reading(name));
        add(&project, "later", "solver: ()", &reading("it.value"));
        project.run("check .").fails_saying(&["it.wgsl:1:", cause]);
        project.run("export . -o out.r32").fails_saying(&[cause]);
    }
}

#[test]
fn a_newcomers_mistakes_are_told_from_misspellings() {
    let project = project("solver: ()", &solver("0.0", "own"));
    for command in ["export . -o out.r32 --map", "render . -o out.png --view"] {
        assert!(project.run(&format!("{command} plant")).stderr.contains("a member of `it` would be `it.plant`"));
        assert!(project.run(&format!("{command} it")).stderr.contains("`it.MEMBER`"));
    }
    assert!(project.run("simulate . --seconds 1").succeeds().stderr.contains("`it` follows the clock only with `live"));

    project.write("it.wgsl", solver("height_at(c.pos)", "own"));
    project.run("check .").fails_saying(&["it.wgsl:", "`height_at` is not defined; only agents have it"]);

    project.replace("scene.ron", r#"solver: (), shader: "it.wgsl""#, r#"solver: (shader: "it.wgsl")"#);
    project.run("check scene.ron").fails_saying(&["scene.ron:", "`shader` goes beside `solver`"]);
    project.replace("scene.ron", r#"shader: "it.wgsl""#, "");
    assert!(project.run("check scene.ron").succeeds().stderr.contains("`it` does nothing, since it names no `shader`"));
    project.run("export . -o out.r32 --map it.plant").fails_saying(&["`it` names no `shader`"]);
}
