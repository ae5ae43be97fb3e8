//! Solvers and agents that follow the clock.

use talweg_session::PlayerCommand;

use super::playing::{Playing, rule};
use super::{add, agents, assert_all, project, solver};

#[test]
fn live_steps_give_the_same_bytes_as_steps_of_a_draft() {
    let rule = solver("c.below", "0.9 * own + 0.1 * state_at(1, 1).value + sin(c.time)").replace("value", "height");
    let walk =
        agents("vec2f(f32(n.index) - 20.0)", "emit(a.pos, Trace(n.time)); next.pos.x += cos(trace_at(a.pos).mark);");
    for (kind, shader, map) in [("solver", rule, "it.height"), ("agents", walk, "it.mark")] {
        let project = project(&format!("{kind}: (steps: 5, dt: 0.1, live: true)"), &shader);
        let draft = |flags: &str| project.export(&format!("{flags} --backend gpu"));
        let plain = draft(&format!("--map {map} --set it.steps=28"));
        assert_eq!(draft(&format!("--map {map} --time 2.3")).values(), plain.values(), "{kind}");
        project.run(&format!("simulate . --seconds 2.3 --map {map} -o run.r32 --backend gpu")).succeeds();
        assert_eq!(project.grid("run.r32").values(), plain.values(), "{kind}");
        assert_eq!(draft("--time 2.3").values(), draft("--set it.steps=28").values(), "{kind}");
        assert_ne!(draft(&format!("--map {map} --time 2.3 --set it.live=false")).values(), plain.values());

        // From the exact steps, the GPU goes on to what the CPU would have come to, but for rounding.
        let exact = project.export(&format!("--map {map} --set it.steps=28"));
        let played = project.export(&format!("--map {map} --time 2.3"));
        crate::support::assert_near(played.values(), exact.values(), 1e-4 * f64::from(exact.range().1));
    }
}

#[test]
fn live_processes_read_each_other_as_of_the_last_tick() {
    let reading = |name: &str, rest: String| {
        format!("import talweg::texture::{{sample_map}};\n/// @map({name})\nvar map: texture_2d<f32>;\n{rest}")
    };
    // From (0, 1), the rule (a, b) -> (b, a + b) gives Fibonacci's numbers only if neither sees the other's new value.
    let project =
        project("solver: (steps: 0, live: true)", &reading("next.value", solver("0.0", "sample_map(map, c.uv)")));
    add(
        &project,
        "next",
        "solver: (steps: 0, live: true, resolution: 70)",
        &reading("it.value", solver("1.0", "own + sample_map(map, c.uv)")),
    );
    assert_all(&project.export("--map it.value --time 10"), 55.0);

    add(
        &project,
        "walker",
        "agents: (count: 1, steps: 0, dt: 2, live: true)",
        &reading("it.value", agents("vec2f(0.0)", "emit(a.pos, Trace(sample_map(map, vec2f(0.5))));")),
    );
    add(
        &project,
        "reader",
        "solver: (steps: 0, live: true)",
        &reading("walker.mark", solver("0.0", "sample_map(map, c.uv)")),
    );
    assert_eq!(project.export("--map reader.value --time 9").at(4, 4), 1.0 + 2.0 + 5.0 + 13.0);
}

#[test]
fn state_is_kept_across_a_save_that_adds_removes_and_reorders_members() {
    let first = rule("gone: vec3f, height: f32, count: u32", "", "s.count += 1u; s.height = 1.0; s.gone += 9.0;");
    let mut playing = Playing::new("solver: (steps: 2, live: true)", &first);
    assert_eq!(playing.play(5), 1.0);
    let second = rule(
        "count: u32, added: f32, height: f32",
        "s.added = 100.0; s.count = 1000u;",
        "s.count += 10u; s.height = s.added + f32(s.count);",
    );
    playing.save("it.wgsl", &second);
    assert_eq!((playing.play(0), playing.play(1)), (1.0, 117.0));

    playing.save("it.wgsl", &second.replace("10u", "ten"));
    assert_eq!((playing.errors().len(), playing.play(1)), (1, 127.0));

    playing.save("it.wgsl", &second);
    playing.send(PlayerCommand::Reset);
    assert_eq!((playing.play(0), playing.play(1)), (1120.0, 1130.0));
}

#[test]
fn a_blow_up_holds_the_last_good_state_until_it_is_mended() {
    let rising = |update: &str| rule("height: f32, other: f32", "", &format!("s.height += 1.0; {update}"));
    let mut playing = Playing::new("solver: (steps: 0, live: true)", &rising("s.other = 1.0 / (4.0 - s.height);"));
    assert_eq!(playing.play(6), 3.0);
    assert!(playing.errors()[0].contains("`other` stops being finite in step 3"), "{:?}", playing.errors());
    playing.save("it.wgsl", &rising(""));
    assert_eq!((playing.play(2), playing.errors()), (5.0, Vec::new()));
}

#[test]
fn agents_and_their_traces_outlive_a_save() {
    let piling = |amount: &str| {
        agents("vec2f(0.0)", &format!("next.seen += 1.0; emit(a.pos, Trace({amount}));")).replace("mark", "height")
    };
    let mut playing = Playing::new("agents: (count: 2, steps: 0, live: true)", &piling("1.0"));
    assert_eq!(playing.play(3), 6.0);
    assert_eq!(playing.playback.totals["it.height"], [[0.0, 0.0], [1.0, 2.0], [2.0, 4.0], [3.0, 6.0]]);
    assert_eq!(playing.changes().shifts_meters.sum(), 6.0);
    playing.save("it.wgsl", &piling("0.0, 100.0 * a.seen").replace("Trace { height", "Trace { first: f32, height"));
    assert_eq!((playing.play(1), playing.errors()), (606.0, Vec::new()));
}

#[test]
fn state_outlives_a_bad_setting_and_water_that_comes_and_goes() {
    let mut playing =
        Playing::new(r#"solver: (steps: 0, live: true, border: "wrap")"#, &rule("height: f32", "", "s.height += 1.0;"));
    let good = playing.project.read("scene.ron");
    playing.play(2);
    playing.save("scene.ron", &good.replace("steps: 0", "steps: 0, reach: 30"));
    assert_eq!((playing.errors().len(), playing.play(1)), (1, 3.0));
    playing.save("scene.ron", &good.replace("solver:", "simulation: (step: 1), solver:"));
    assert_eq!((playing.errors().len(), playing.play(1)), (0, 4.0));
    playing.save("scene.ron", &good);
    assert_eq!(playing.play(1), 5.0);
}

#[test]
fn rain_is_routed_over_the_land_as_a_live_height_has_left_it() {
    let project = project(
        "solver: (steps: 0, live: true)",
        &rule("height: f32", "s.height = c.below;", "s.height += 0.1 * abs(c.pos.y);"),
    );
    let flow = project.export("--map flow --time 4");
    assert!(flow == project.export("--map flow --set it.steps=4") && flow != project.export("--map flow"));
}
