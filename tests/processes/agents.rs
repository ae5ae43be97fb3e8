//! Agents: what they emit, what they sense and how they are drawn.

use serde_json::json;

use super::{agents, project};
use crate::support::{assert_near, difference, numbers};

const SCATTERED: &str = "45.0 * vec2f(sin(f32(n.index)), cos(1.7 * f32(n.index)))";

#[test]
fn emitted_sums_are_conserved_and_the_same_every_time() {
    // The agents also walk off the edge, and one in three emits a negative amount.
    let behave =
        "emit(a.pos, Trace(select(0.37, -0.11, n.index % 3u == 0u))); next.pos += 0.3 + trace_at(a.pos).mark / 1e4;";
    let project = project("agents: (count: 90000, steps: 40, resolution: 65)", &agents(SCATTERED, behave));
    let run = || project.export("--map it.mark --resolution 65");
    let first = run();
    let emitted = 40.0 * (60_000.0 * 0.37 - 30_000.0 * 0.11);
    assert!((first.sum() / emitted - 1.0).abs() < 1e-5, "{} of {emitted}", first.sum());
    assert_eq!(first.values(), run().values());
}

#[test]
fn an_emission_is_shared_bilinearly_and_shows_from_the_next_step() {
    let project = project(
        "agents: (count: 1, steps: 2)",
        &agents("vec2f(3.125, 6.25)", "emit(a.pos, Trace(8.0)); next.seen = trace_at(vec2f(0.0)).mark;"),
    );
    let marks = project.export("--map it.mark");
    assert_eq!([marks.at(4, 4), marks.at(5, 4), marks.at(4, 5), marks.at(5, 5)], [6.0, 2.0, 6.0, 2.0]);
    project.run("export . --map it -o it.json").succeeds();
    assert_eq!(project.json("it.json"), json!({ "agents": [{ "pos": [3.125, 6.25], "seen": 3.0 }] }));
}

#[test]
fn emitted_height_is_added_to_the_land_and_sensed() {
    let project = project(
        "agents: (count: 2, steps: 3)",
        &agents("vec2f(25.0, 0.0)", "emit(a.pos, Trace(-1.5)); next.seen = height_at(a.pos);")
            .replace("mark", "height"),
    );
    let change = difference(&project.export(""), &project.export("--set it.enabled=false"));
    assert_eq!((change.at(6, 4), change.sum()), (-9.0, -9.0));
    project.run("export . --map it -o it.json").succeeds();
    assert_eq!(project.json("it.json")["agents"][1]["seen"], 2.5 - 6.0);
}

#[test]
fn they_sense_the_sea_and_the_wind() {
    let project = project(
        "agents: (count: 1, steps: 1, dt: 2)",
        &agents("vec2f(-30.0, 0.0)", "next.seen = water_at(a.pos).depth; next.pos += n.dt * wind_at(a.pos);"),
    );
    project.replace(
        "scene.ron",
        "\n    ],",
        "\n(name: \"sea\", sea: (level: 1)), (name: \"wind\", wind: (velocity: (3, -4))),\n    ],",
    );
    project.run("export . --map it -o it.json").succeeds();
    let agent = &project.json("it.json")["agents"][0];
    assert_near(&[numbers(&agent["pos"]), vec![agent["seen"].as_f64().unwrap()]].concat(), &[-24.0, -8.0, 4.0], 1e-5);
}

#[test]
fn a_model_draws_them_with_their_size_and_colour() {
    let shader = "struct Agent { pos: vec2f, size: f32, colour: vec3f }
        var<private> scale: f32 = 1.0;
        fn spawn(n: Now) -> Agent { let i = f32(n.index); return Agent(vec2f(60.0 * i - 30.0, 0.0), scale, vec3f(1.0 - i, 0.0, i)); }
        fn behave(a: Agent, n: Now) -> Agent { return a; }";
    let project = project(
        "agents: (count: 2), model: (size: 12)",
        &shader.replace("var<private>", "/// @range(0, 2)\nvar<private>"),
    );
    let counts = |scale: f32| {
        let picture = project.render(&format!("--size 160x120 --set it.scale={scale}"));
        let ground = project.render("--size 160x120 --set it.enabled=false");
        let changed = || {
            picture
                .pixels()
                .zip(ground.pixels())
                .filter(|(drawn, bare)| drawn != bare)
                .map(|(drawn, _)| drawn.0.map(u32::from))
        };
        [[0, 2], [2, 0]]
            .map(|[most, least]| changed().filter(|pixel| pixel[most] > 20 + 2 * pixel[least].max(pixel[1])).count())
    };
    let none = counts(0.0);
    let small = counts(1.0);
    let large = counts(2.0);
    assert!(
        none == [0, 0] && (0..2).all(|tint| small[tint] > 10 && large[tint] > 3 * small[tint]),
        "{none:?} {small:?} {large:?}"
    );
}
