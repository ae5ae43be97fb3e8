//! Live processes and running water in one scene, and keeping what they have made.

use talweg_document::Document;
use talweg_session::{Changes, adding_field, write_field};

use super::playing::{Playing, rule};
use super::{add, agents, project, solver};
use crate::support::{Project, assert_near, elevation, largest_difference, numbers};

/// Level land on which a millimetre of rain falls each second.
fn rained_on(components: &str, shader: &str) -> Project {
    let rain = r#"simulation: (rain: 3600, step: 1, borders: "walled", erosion: 0)"#;
    let project = project(&format!("{components}, {rain}"), shader);
    project.write("elevation.wgsl", elevation("0.0"));
    project
}

fn simulated(project: &Project, seconds: u32, map: &str) -> talweg_fields::Grid {
    project.run(&format!("simulate . --seconds {seconds} --map {map} -o run.r32")).succeeds();
    project.grid("run.r32")
}

#[test]
fn a_live_solver_reads_the_water_as_of_the_last_tick() {
    let map = "import talweg::texture::{sample_map};\n/// @map(water)\nvar map: texture_2d<f32>;\n";
    for shader in [solver("0.0", "water_at(c.pos).depth"), map.to_owned() + &solver("0.0", "sample_map(map, c.uv)")] {
        let project = rained_on("solver: (steps: 0, live: true, resolution: 5)", &shader);
        assert_near(simulated(&project, 8, "it.value").values(), &[0.007; 81], 1e-5);
    }
}

#[test]
fn agents_ride_the_current_and_sense_the_sea() {
    let drifting = agents(
        "vec2f(f32(n.index) * -45.0, 0.0)",
        "next.pos += n.dt * water_at(a.pos).velocity; next.seen = water_at(a.pos).depth;",
    );
    let project = project("agents: (count: 2, steps: 0, dt: 0.1, live: true)", &drifting);
    let water = r#"(name: "spring", spring: (position: (20, 0), rate: 40)), (name: "sea", sea: (level: -3)),"#;
    project.replace("scene.ron", "\n    ],", &format!("{water}\n    ],"));
    project.run("simulate . --seconds 30 --map it -o it.json --set terrain.resolution=33").succeeds();
    let agents = &project.json("it.json")["agents"];
    assert!(numbers(&agents[0]["pos"])[0] < -15.0, "{agents}");
    assert_near(&[numbers(&agents[1]["pos"])[0], agents[1]["seen"].as_f64().unwrap()], &[-45.0, 1.5], 0.01);
}

#[test]
fn water_runs_off_land_that_a_live_solver_lifts() {
    let tilting = rule("height: f32", "s.height = c.below;", "s.height = 0.1 * c.pos.x;");
    let project = rained_on("solver: (steps: 0, live: true, resolution: 3)", &tilting);
    let tilted = simulated(&project, 300, "water");
    assert!(tilted.at(0, 4) > 20.0 * tilted.at(8, 4), "{:?}", tilted.row(4));

    // The water is the same as on land that was tilted from the start.
    project.replace("scene.ron", "live: true", "live: false");
    project.replace("scene.ron", "steps: 0", "steps: 1");
    assert!(largest_difference(&simulated(&project, 300, "water"), &tilted) < 1e-5);
}

#[test]
fn keep_takes_what_the_water_and_a_solver_have_done_together() {
    let rising = rule("height: f32", "s.height = c.below;", "s.height += 0.01 * c.uv.y;");
    let project =
        project("solver: (steps: 0, live: true), spring: (rate: 90), simulation: (step: 1, erosion: 9)", &rising);
    let expected = simulated(&project, 12, "height");
    let mut playing = Playing::of(project);
    playing.play(12);
    let changes = playing.changes();
    assert!(changes.is_live && changes.shifts_meters.range().0 < -0.01);
    let layers = changes.write_in(&playing.project.path("")).unwrap();
    playing.session.change(|document| document.edit("keep", &Changes::edits(document.scene(), &layers), None)).unwrap();
    playing.session.change(Document::save).unwrap();
    assert!(largest_difference(&playing.project.export(""), &expected) < 1e-5);
}

#[test]
fn a_kept_field_is_exact_unclamped_and_can_be_read_like_any_other() {
    let mut playing = Playing::new("solver: (steps: 0, live: true)", &solver("c.pos.x * 1e3", "own - 0.1"));
    playing.session.show_field(Some("it.value".to_owned()));
    playing.play(3);
    let land = playing.session.status().drawable().unwrap().gpu_scene.ground.land.clone();
    let project = &playing.project;
    let probe = land.probe.clone().unwrap();
    let raster = write_field(&project.path(""), "it.value", &probe.values, &land.domain()).unwrap();
    playing
        .session
        .change(|document| document.edit("keep", &adding_field(document.scene(), "it.value", &raster), None))
        .unwrap();
    playing.session.change(Document::save).unwrap();

    let kept = project.export("--map kept_it_value");
    assert!(probe.is_of("it.value") && kept == project.export("--map it.value --time 3"));
    assert_eq!(project.export("--map kept_it_value --set terrain.pan=50,0").row(0)[4..6], [kept.at(8, 0), 0.0]);
    let map = "import talweg::texture::{sample_map};\n/// @map(kept_it_value)\nvar map: texture_2d<f32>;\n";
    add(project, "reader", "solver: (steps: 0)", &(map.to_owned() + &solver("sample_map(map, c.uv)", "own")));
    assert_near(project.export("--map reader.value").values(), kept.values(), 50.0);

    std::fs::remove_file(project.path("it_value.exr")).unwrap();
    for command in ["check .", "export . -o a.r32 --map kept_it_value"] {
        project.run(command).fails_saying(&["scene.ron:", "it_value.exr"]);
    }
}
