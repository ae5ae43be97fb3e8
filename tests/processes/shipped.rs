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
fn birds_that_sense_each_other_by_a_trace_fly_together_and_keep_clear_of_the_land() {
    let project = Project::of_frozen("v2/templates/flock");
    let flags = "--no-erosion --set terrain.resolution=97 --set ground.seed=31";
    project.run(&format!("export . {flags} --map birds -o birds.json")).succeeds();
    let flock = project.json("birds.json");
    assert!(flock["agents"].as_array().unwrap().iter().all(|bird| bird["lift"].as_f64().unwrap() > 10.0));
    let [birds, east, south] =
        ["birds", "velocity.x", "velocity.y"].map(|member| project.export(&format!("{flags} --map birds.{member}")));
    let momentum: f32 = east.values().iter().zip(south.values()).map(|(east, south)| east.hypot(*south)).sum();
    assert!((birds.sum() - 2500.0).abs() < 0.01 && momentum > 0.85 * 2500.0 * 32.0, "{} {momentum}", birds.sum());
}

#[test]
fn birds_fly_as_their_neighbours_do_and_keep_clear_of_the_land() {
    let project = Project::of_template("flock");
    let birds =
        super::exported_agents(&project, "birds", "--no-erosion --set terrain.resolution=97 --set ground.seed=31");
    assert!(birds.iter().all(|bird| bird["lift"].as_f64().unwrap() > 10.0));
    let member = |bird: &serde_json::Value, name| glam::DVec2::from_slice(&crate::support::numbers(&bird[name]));
    let birds: Vec<_> = birds.iter().map(|bird| [member(bird, "pos"), member(bird, "velocity")]).collect();
    let order_around = |[middle, _]: &[glam::DVec2; 2]| {
        let near: Vec<_> = birds.iter().filter(|bird| bird[0].distance(*middle) < 16.0).map(|bird| bird[1]).collect();
        near.iter().sum::<glam::DVec2>().length() / near.len() as f64 / 32.0
    };
    let order = birds.iter().map(order_around).sum::<f64>() / 2500.0;
    assert!(order > 0.85, "{order}");
}

/// The index of each peak that the series later falls from, and earlier rose to, by a factor of `swing`.
fn peaks(values: &[f64], swing: f64) -> Vec<usize> {
    let mut peaks = Vec::new();
    let mut extreme = 0;
    let mut is_rising = false;
    for (index, &value) in values.iter().enumerate() {
        let has_turned = if is_rising { value * swing < values[extreme] } else { value > values[extreme] * swing };
        peaks.extend((has_turned && is_rising).then_some(extreme));
        is_rising ^= has_turned;
        if has_turned || (value > values[extreme]) == is_rising {
            extreme = index;
        }
    }
    peaks
}

#[test]
fn the_numbers_of_deer_and_wolves_cycle_with_the_wolves_behind() {
    let columns = super::series(
        &Project::of_template("wolves"),
        "--seconds 900 --every 5 --set deer.seed=41 --set wolves.seed=42",
    );
    let [deer, wolves] = ["deer.count", "wolves.count"].map(|name| peaks(&columns[name], 1.4));
    assert!(
        deer.len() >= 2 && wolves.len() >= 2 && deer.iter().zip(&wolves).all(|(deer, wolves)| deer < wolves),
        "{deer:?} {wolves:?}"
    );
    assert!(columns["wolves.count"].iter().all(|&count| count > 0.0));
}

#[test]
fn the_sluice_opens_and_shuts_by_turns() {
    let columns = super::series(&Project::of_template("sluice"), "--seconds 240 --every 2 --set terrain.resolution=65");
    let openings: Vec<_> = columns["Gate.opening"].iter().map(|opening| 1.0 + opening).collect();
    assert!(peaks(&openings, 1.9).len() >= 2, "{openings:?}");
    assert!(columns["Ferry.is_returning"].contains(&1.0));
}

#[test]
fn settlers_found_villages_by_the_water_and_clear_the_forest() {
    let project = Project::of_template("settlers");
    let flags = "--set terrain.resolution=129 --set ground.seed=23";
    let people = super::exported_agents(&project, "people", flags);
    let settled = people.iter().filter(|person| person["is_settled"] == 1);
    let homes: std::collections::BTreeSet<_> = settled.map(|person| person["home"].to_string()).collect();
    assert!((3..12).contains(&homes.len()), "{homes:?}");
    let forest = |more: &str| project.export(&format!("{flags} --map forest {more}")).sum();
    assert!(forest("") < 0.95 * forest("--set people.steps=0"));
}
