//! `simulate --series` and `sweep`.

use super::{agents, project, series};
use crate::support::Project;

/// Each agent adds `amount` to the trace in each step, and its seed besides.
fn markers() -> Project {
    let shader = agents("vec2f()", "emit(a.pos, Trace(amount + f32(n.seed)));")
        + "/// @range(0, 9)\nvar<private> amount: f32 = 1.0;";
    project("agents: (count: 2, steps: 0, dt: 0.5, live: true)", &shader)
}

#[test]
fn a_series_has_the_time_the_counts_and_the_sums_from_0() {
    let project = markers();
    series(&project, "--seconds 3 --every 1.5");
    assert_eq!(project.read("series.csv"), "time,it.count,it.mark\n0,2,0\n1.5,2,6\n3,2,12\n");
    for (flags, cause) in [("it.wgsl", "ends in .csv"), ("a.csv --every 0", "above 0")] {
        assert!(project.run(&format!("simulate . --seconds 3 --series {flags}")).stderr.contains(cause));
    }
    project.run("simulate . --seconds 3 --series a.csv --every 1e-9").fails_saying(&["the limit is"]);
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let project = markers();
    project.replace("scene.ron", r#"name: "it""#, r#"name: "=SUM(1,2)""#);
    project.run("simulate . --seconds 0 --series a.csv").succeeds();
    assert_eq!(project.read("a.csv"), "time,\"'=SUM(1,2).count\",\"'=SUM(1,2).mark\"\n0,2,0\n");
}

#[test]
fn a_sweep_runs_every_combination_and_seed_into_one_table() {
    let project = markers();
    project
        .run("sweep . --seconds 1 -o runs.csv --vary it.count=1,10 --vary it.amount=0.5..1.5:2 --seeds 2")
        .succeeds();
    let mut expected = "it.count,it.amount,seed,time,it.count.total,it.mark\n".to_owned();
    for count in [1.0, 10.0] {
        for amount in [0.5, 1.5] {
            for seed in [0.0, 1.0] {
                expected += &format!("{count},{amount},{seed},1,{count},{}\n", 2.0 * count * (amount + seed));
            }
        }
    }
    assert_eq!(project.read("runs.csv"), expected);

    project.run("sweep . --seconds 1 -o rows.csv --every 0.5").succeeds();
    assert_eq!(project.read("rows.csv"), "seed,time,it.count,it.mark\n0,0,2,0\n0,0.5,2,2\n0,1,2,4\n");
    project.run("sweep . --seconds 1 -o bad.csv --vary it.amuont=1,2").fails_saying(&["amuont", "`amount`"]);
    project.run("sweep . --seconds 1 -o bad.csv --vary it.amount=1..2:999 --seeds 999").fails_saying(&["the limit is"]);
    assert!(!project.path("bad.csv").exists());
}
