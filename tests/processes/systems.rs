//! Users' components and systems.

use talweg_document::Document;
use talweg_processes::SystemsFrame;
use talweg_scene::{Edit, Slot, Value};
use talweg_session::PlayerCommand;
use talweg_shader::Library;

use super::playing::Playing;
use super::series;
use crate::support::{Project, assert_near, elevation};

const TANKS: &str = "/// @component
struct Tank {
    level: f32,
    /// @range(0, 9) @default(2)
    inflow: f32,
}
/// @system
fn fill(tank: ptr<function, Tank>, n: Now) {
    (*tank).level += (*tank).inflow * n.dt;
}
";

/// Land that slopes up to the east, with a shader of systems that ticks once a second.
fn project(entities: &str, shader: &str) -> Project {
    let rules = r#"(name: "rules", systems: (dt: 1), shader: "rules.wgsl"),"#;
    let project = Project::small(&elevation("p.pos.x / 10.0"), &format!("{rules}\n{entities}"));
    project.write("rules.wgsl", shader);
    project
}

fn two_tanks() -> Project {
    project("(name: \"a\", Tank: (level: 100)),\n(name: \"b\", marker: (position: (20, 0)), Tank: (inflow: 5)),", TANKS)
}

fn value(playing: &Playing, entity: &str, member: &str) -> String {
    let world = &playing.playback.frame.part::<SystemsFrame>().expect("the scene has systems").world;
    let values = world.values(world.id_of(entity).expect("the scene has this entity"));
    values.iter().find(|(name, _)| name == member).map(|(_, value)| value.to_string()).unwrap_or_default()
}

#[test]
fn a_system_runs_over_the_entities_that_match_with_defaults_and_settings() {
    let project = two_tanks();
    let columns = series(&project, "--seconds 2");
    assert_eq!(columns["Tank.level"], [100.0, 107.0, 114.0]);
    assert_eq!(columns["Tank.count"], [2.0; 3]);
    assert_eq!(
        series(&project, "--seconds 1 --set a.Tank.inflow=9 --set b.enabled=false")["Tank.level"],
        [100.0, 109.0]
    );
}

#[test]
fn systems_move_things_sense_the_land_and_look_entities_up_in_the_order_of_the_file() {
    let shader = "/// @component\nstruct Walker { ground: f32 }\n/// @component\nstruct Watcher { saw: f32 }
        /// @entity(walker)
        var<private> watched: Walker;
        /// @system
        fn walk(walker: ptr<function, Walker>, place: ptr<function, Place>) {
            (*place).pos.x += 10.0;
            (*walker).ground = height_at((*place).pos);
        }
        /// @system
        fn watch(watcher: ptr<function, Watcher>) { (*watcher).saw = 2.0 * watched.ground; }";
    let entities = r#"(name: "walker", model: (position: (5, 0)), Walker: ()), (name: "watcher", Watcher: ()),"#;
    let project = project(entities, shader);
    let columns = series(&project, "--seconds 3");
    assert_near(&columns["Walker.ground"], &[0.0, 1.5, 2.5, 3.5], 1e-5);
    assert_near(&columns["Watcher.saw"], &[0.0, 3.0, 5.0, 7.0], 1e-5);

    let walked = project.render("--time 3");
    assert!(walked != project.render("") && walked == project.render("--set walker.position=(35,0)"));
}

#[test]
fn a_system_opens_a_spring_by_the_depth_of_the_water() {
    let shader = "/// @component\nstruct Valve { shuts_at: f32 }
        /// @system
        fn shut(valve: Valve, place: Place, spring: ptr<function, Spring>, n: Now) {
            (*spring).rate = select(0.0, 10.0, n.time < 2.0 && water_at(place.pos).depth < valve.shuts_at);
        }";
    let project =
        project(r#"(name: "tap", spring: (rate: 0), Valve: (shuts_at: 99)), (name: "water", simulation: ()),"#, shader);
    let added = |flags: &str| {
        let report = project.run(&format!("simulate . --seconds 5 --json {flags}")).succeeds().json();
        report["water"]["added"].as_f64().unwrap()
    };
    assert_near(&[added("")], &[20.0], 1.01);
    assert!((0.1..5.0).contains(&added("--set tap.Valve.shuts_at=0.001")));
}

const SPARKS: &str = "/// @component\nstruct Fire { rate: u32 }\n/// @component\nstruct Spark { age: u32 }
    /// @entity(spark)
    var<private> spark: Entity;
    /// @system
    fn fade(own: ptr<function, Spark>) { (*own).age++; if (*own).age == 3u { despawn(); } }
    /// @system
    fn burn(fire: Fire, place: Place) { for (var k = 0u; k < fire.rate; k++) { spawn(spark, place); } }";

fn fire() -> Project {
    project(r#"(name: "fire", Fire: (rate: 2)), (name: "spark", enabled: false, model: (), Spark: ()),"#, SPARKS)
}

#[test]
fn entities_are_spawned_and_despawned_and_the_timeline_goes_back_through_it() {
    assert_eq!(series(&fire(), "--seconds 5")["spark.count"], [0.0, 2.0, 4.0, 6.0, 6.0, 6.0]);
    let mut playing = Playing::of(fire());
    let totals = |playing: &Playing| playing.playback.frame.totals().unwrap();
    playing.play(2);
    let at_two = totals(&playing);
    playing.play(3);
    let at_five = totals(&playing);
    playing.send(PlayerCommand::Seek(2.0));
    assert!(totals(&playing) == at_two && at_two != at_five);
    playing.play(3);
    assert_eq!(totals(&playing), at_five);
    let reports = &playing.playback.frame.part::<SystemsFrame>().unwrap().reports;
    assert_eq!(
        reports.iter().map(|report| (&*report.name, report.matches)).collect::<Vec<_>>(),
        [("fade", 6), ("burn", 1)]
    );
}

#[test]
fn a_save_swaps_the_code_and_keeps_the_members_and_a_broken_one_keeps_both() {
    let mut playing = Playing::of(two_tanks());
    playing.play(2);
    let reordered = TANKS
        .replace("    level: f32,\n", "    /// @default(7)\n    age: u32,\n")
        .replace("inflow: f32,", "inflow: f32,\n level: f32");
    playing.save("rules.wgsl", &reordered.replace("+=", "-="));
    playing.play(1);
    assert_eq!(["Tank.level", "Tank.inflow", "Tank.age"].map(|member| value(&playing, "b", member)), ["5", "5", "7"]);

    playing.save("rules.wgsl", &TANKS.replace("n: Now", "n: Tnak"));
    playing.play(1);
    assert!(playing.errors()[0].contains("rules.wgsl:8:"), "{:?}", playing.errors());
    assert_eq!(value(&playing, "b", "Tank.level"), "0");

    // An edit of the scene takes effect on that member alone.
    playing.save("rules.wgsl", TANKS);
    let edited = playing.project.read("scene.ron").replace("level: 100", "level: 100, inflow: 9");
    playing.save("scene.ron", &edited);
    playing.play(1);
    assert_eq!(value(&playing, "a", "Tank.level"), "109");
}

#[test]
fn components_save_and_undo_and_outlast_a_missing_shader() {
    let project = two_tanks();
    std::fs::remove_file(project.path("rules.wgsl")).unwrap();
    let mut document = Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED);
    let edits = [
        Edit::set("a", Slot::Member("Tank".into(), "inflow".into()), Some(Value::Number(0.5))),
        Edit::set("b", Slot::Component("Tank".into()), None),
    ];
    document.edit("edits", &edits, None).unwrap();
    document.save().unwrap();
    let saved = project.read("scene.ron");
    assert!(
        saved.matches("Tank").count() == 1 && saved.contains("level: 100") && saved.contains("inflow: 0.5"),
        "{saved}"
    );
    document.undo().unwrap();
    document.save().unwrap();
    project.write("rules.wgsl", TANKS);
    assert_eq!(series(&project, "--seconds 1")["Tank.level"], [100.0, 107.0]);
}

#[test]
fn mistakes_are_located() {
    let project = two_tanks();
    for (from, to, parts) in [
        ("n: Now", "n: Now, other: Tnak", ["rules.wgsl:8:", "Tnak"]),
        ("/// @component\n", "\n", ["rules.wgsl:8:", "no component"]),
        ("* n.dt", "/ (n.dt - n.dt)", ["rules.wgsl:8:", "`Tank.level` of `a` stops being finite"]),
        ("    (*tank)", "loop { if n.dt < 0.0 { break; } } (*tank)", ["rules.wgsl:", "loop"]),
    ] {
        project.write("rules.wgsl", TANKS.replacen(from, to, 1));
        project.run("simulate . --seconds 2").fails_saying(&parts);
    }
    project.write("rules.wgsl", TANKS);
    project.replace("scene.ron", "level: 100", "levle: 100");
    project.run("check .").fails_saying(&["scene.ron:", "no member `levle`", "`level`"]);
    project.replace("scene.ron", "Tank: (levle", "Tnak: (level");
    project.run("check .").fails_saying(&["scene.ron:", "`Tnak`", "`Tank`"]);

    let project = fire();
    project.replace("rules.wgsl", "(*own).age++;", "spawn(spark, Place());");
    project.run("simulate . --seconds 100").fails_saying(&["rules.wgsl:", "`spawn` without end"]);
}

#[test]
fn a_system_changes_the_light() {
    let shader = "/// @system\nfn turn(sun: ptr<function, Sun>) { (*sun).elevation -= 10.0; }";
    let project = project(r#"(name: "sun", sun: (elevation: 40)),"#, shader);
    assert!(project.render("--time 3") == project.render("--set sun.elevation=10"));
}
