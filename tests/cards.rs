//! What only a graphics card does: running out of memory, and being reset by its watchdog. `tests/window.rs` covers
//! the editor.

use failing_driver::{CARD, MEMORY, WATCHDOG};

use crate::support::{Outcome, Project, elevation};

fn eroding(samples_a_side: usize, passes: &str) -> Project {
    let project = Project::small(&elevation("30.0 * sin(p.pos.x / 9.0) * cos(p.pos.y / 7.0)"), passes);
    project.replace("scene.ron", "resolution: 9", &format!("resolution: {samples_a_side}"));
    project
}

/// Runs a command on the failing driver, posing as `card`, with the environment variable `limit` set to `amount`.
fn run_on(project: &Project, words: &str, card: &str, limit: &str, amount: u64) -> Outcome {
    let outcome = Outcome::of(project.on_failing_driver(words).env(CARD, card).env(limit, amount.to_string()));
    assert!(!outcome.stderr.contains("panicked"), "{}", outcome.stderr);
    outcome
}

#[test]
fn the_driver_passes_for_either_kind_of_card() {
    for card in ["discrete", "integrated"] {
        let listed = run_on(&Project::empty(), "adapters", card, MEMORY, 4096).succeeds().stdout;
        assert!(listed.contains(card) && !listed.contains("software"), "{listed}");
    }
}

#[test]
fn with_any_amount_of_memory_an_export_is_right_or_says_that_it_ran_out() {
    let project = eroding(2049, r#"(name: "scree", thermal: (reach: 0.1)),"#);
    let [on_card, in_memory] = ["gpu", "cpu"].map(|backend| project.export(&format!("--backend {backend}")));
    let mut ways = Vec::new();
    for mebibytes in [4096, 120, 10] {
        _ = std::fs::remove_file(project.path("out.r32"));
        let outcome = run_on(&project, "export . -o out.r32 --backend gpu", "discrete", MEMORY, mebibytes);
        println!("{mebibytes}: {}", outcome.stderr);
        if outcome.code != Some(0) {
            outcome.fails_saying(&["out of memory"]);
            assert!(!project.path("out.r32").exists());
            ways.push("refused");
        } else {
            assert!(project.grid("out.r32") == on_card, "{mebibytes} MiB");
            ways.push("on the card");
        }
    }
    ways.dedup();
    assert_eq!(ways, ["on the card", "refused"]);
    run_on(&project, "export . -o out.r32", "discrete", MEMORY, 10).succeeds();
    assert!(project.grid("out.r32") == in_memory);
}

#[test]
fn an_integrated_card_gets_short_submissions_and_any_gets_shorter_ones_after_a_reset() {
    let project = eroding(257, r#"(name: "scree", thermal: (reach: 45)),"#);
    let export = |card, most_workgroups| {
        let said =
            run_on(&project, "export . -o out.r32 --backend gpu", card, WATCHDOG, most_workgroups).succeeds().stderr;
        (said.matches("was lost").count(), project.bytes("out.r32"))
    };
    let (resets, expected) = export("integrated", 1_000_000);
    assert_eq!(resets, 0);
    let (resets, found) = export("discrete", 1_000_000);
    assert!(resets > 0 && found == expected, "{resets}");
    run_on(&project, "export . -o out.r32 --backend gpu", "discrete", WATCHDOG, 1).fails_saying(&["was lost"]);
}
