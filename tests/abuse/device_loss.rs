//! A graphics device that is lost in the middle of a command. `tests/window.rs` covers the editor.

use super::{Dice, rounds};
use crate::support::{Outcome, Project, Running, elevation};

const NOTE: &str = "The graphics device was lost";

#[test]
fn a_command_gives_the_same_file_whenever_its_device_is_lost() {
    let entities =
        r#"(name: "rain", droplets: (droplets: 20)), (name: "scree", thermal: ()), (name: "spring", spring: ()),"#;
    let project = Project::small(&elevation("p.pos.x * p.uv.y"), entities);
    let mut dice = Dice(5);
    for (words, file) in [
        ("export . -o out --for unity --backend gpu", "out/albedo.png"),
        ("simulate . --seconds 2 -o out.r32 --map water", "out.r32"),
        ("render . -o out.png --size 16x16 --time 0.5", "out.png"),
    ] {
        Outcome::of(&mut project.on_failing_driver(words)).succeeds();
        let expected = project.bytes(file);
        let mut losses = 0;
        for round in 0..rounds(4, 24) {
            std::fs::remove_file(project.path(file)).unwrap();
            let after = if round == 0 { 0 } else { dice.below(24) };
            project.lose_device(after);
            let said = Outcome::of(&mut project.on_failing_driver(words)).succeeds().stderr;
            assert!(project.bytes(file) == expected && !said.contains("panicked"), "{words}, after {after}: {said}");
            losses += usize::from(said.contains(NOTE));
        }
        assert!(losses > 0, "{words}");
    }
}

#[test]
fn a_watch_outlives_its_device() {
    let project = Project::small(&elevation("1.0"), "");
    let watching = Running::start(&mut project.on_failing_driver("export . -o out.r32 --watch --json --backend gpu"));
    watching.build(true);
    for height in [2.0, 3.0, 4.0, 5.0] {
        project.lose_device(0);
        project.write("elevation.wgsl", elevation(&format!("{height:?}")));
        watching.build(true);
        assert!(project.floats("out.r32")[0] == height && !project.path("trigger").exists());
    }
}
