//! The starters, the templates and the manual's examples.

use super::add;
use crate::support::{Project, difference, numbers, root};

#[test]
fn the_starters_run_as_they_are() {
    for (kind, member) in [("solver", "moved"), ("agents", "footprints")] {
        let project = Project::of_template("blank");
        add(&project, kind, &format!("{kind}: ()"), talweg_shader::Library::starter(kind));
        assert_eq!(project.run("check . --json").succeeds().json()["diagnostics"], serde_json::json!([]));
        assert!(project.export(&format!("--map {kind}.{member} --set terrain.resolution=65")).sum() > 0.0);
    }
}

#[test]
fn the_commands_of_the_manual_work_on_its_examples() {
    let project = Project::empty();
    let page = std::fs::read_to_string(root().join("docs/processes.md")).unwrap();
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    for (language, code) in blocks.iter().filter(|(language, _)| *language != "sh") {
        project.write(if *language == "ron" { "scene.ron" } else { &code.lines().next().unwrap()[3..] }, code);
    }
    for line in blocks.iter().filter(|(language, _)| *language == "sh").flat_map(|(_, code)| code.lines()) {
        let size = if line.contains("render") { " --size 64x48" } else { "" };
        project.run(&(line.replace("talweg ", "") + size)).succeeds();
    }
    let first = numbers(&project.json("ants.json")["agents"][0]["pos"]);
    assert!((first[0] - 100.0).abs() < 1e-3 && first[1] == 0.0, "{first:?}");
}

#[test]
fn all_the_lava_that_erupts_becomes_land() {
    let project = Project::of_template("lava");
    let flags = "--no-erosion --set terrain.resolution=97 --set ground.seed=77 --set lava.vent=12,12";
    let added = difference(
        &project.export(&format!("{flags} --time 20")),
        &project.export(&format!("{flags} --set lava.steps=0")),
    );
    // Four samples lie in the vent, for 40 s at 8 m/s.
    assert!((added.sum() / (4.0 * 40.0 * 8.0) - 1.0).abs() < 1e-3, "{}", added.sum());
    assert!(project.export(&format!("{flags} --time 100 --map lava.rock")).sum() > 1.0);
}

#[test]
fn fire_runs_downwind_and_takes_the_trees() {
    let project = Project::of_template("wildfire");
    let flags =
        "--no-erosion --set terrain.resolution=129 --set ground.strength=0 --set fire.spark=0 --set wind.velocity=5,0";
    let soot = project.export(&format!("{flags} --map fire.soot"));
    let trees = project.export(&format!("{flags} --map standing"));
    let [west, east] = [0..64, 65..129].map(|columns| {
        columns
            .flat_map(|column| (0..129).map(move |row| (column, row)))
            .map(|(column, row)| soot.at(column, row))
            .sum::<f32>()
    });
    assert!(east > 3.0 * west && west > 0.0 && trees.at(64, 64) == 0.0, "{west} {east}");
}

#[test]
fn birds_fly_together_and_keep_clear_of_the_land() {
    let project = Project::of_template("flock");
    let flags = "--no-erosion --set terrain.resolution=97 --set ground.seed=31";
    project.run(&format!("export . {flags} --map birds -o birds.json")).succeeds();
    let flock = project.json("birds.json");
    assert!(flock["agents"].as_array().unwrap().iter().all(|bird| bird["lift"].as_f64().unwrap() > 10.0));
    let [birds, east, south] =
        ["birds", "velocity.x", "velocity.y"].map(|member| project.export(&format!("{flags} --map birds.{member}")));
    let momentum: f32 = east.values().iter().zip(south.values()).map(|(east, south)| east.hypot(*south)).sum();
    assert!((birds.sum() - 2500.0).abs() < 0.01 && momentum > 0.85 * 2500.0 * 32.0, "{} {momentum}", birds.sum());
}
