//! Regions, and the mask of every step.

use talweg_document::Document;
use talweg_scene::schema::ComponentKind;
use talweg_shader::Library;

use super::{HILLS, at, changed_places, copies, land_of};
use crate::support::Project;

const EAST: &str =
    r#"(name: "east", region: (points: [(0, -2000), (2000, -2000), (2000, 2000), (0, 2000)], border: 200)),"#;

#[test]
fn every_step_takes_a_mask_and_changes_nothing_where_that_is_0() {
    for kind in ComponentKind::all().iter().filter(|kind| kind.is_in_stack()) {
        let settings = match kind.name {
            "sculpt" => r#"strokes: [("raise", 300, 9, (0, 0))],"#,
            "spline" | "road" | "range" => "points: [(-500, 0), (500, 0)],",
            "heightmap" => r#"file: "stamp.asc", size: 2000,"#,
            "site" => "size: 500,",
            "lake" => "radius: 300,",
            "droplets" => "droplets: 5000,",
            "solver" | "agents" => "steps: 1,",
            _ => "",
        };
        // The `mask` of some natural processes only says where they start.
        let step = if kind.masks_itself() {
            format!(r#"parent: "east", {}: ({settings})"#, kind.name)
        } else {
            format!(r#"{}: ({settings} mask: "east")"#, kind.name)
        };
        assert!(kind.field("mask").is_ok(), "{}", kind.name);
        let entities = format!(r#"{EAST} (name: "sea", sea: ()), (name: "beds", strata: ()), (name: "it", {step}),"#);
        let project = land_of(HILLS, &entities);
        project.replace("scene.ron", "resolution: 257", "resolution: 65");
        project.write("stamp.asc", "ncols 2\nnrows 2\ncellsize 5\n1 2\n3 4");
        let before = project.export("--set it.enabled=false");
        let changed = changed_places(&before, &project.export(""));
        assert!(changed.iter().all(|place| place.x > -100.0), "{}", kind.name);
        assert!(!changed.is_empty() || project.export("--set east.points=[]") == before, "{}", kind.name);
    }
}

const BADLANDS: &str = r##"(name: "badlands", region: (), mask: (), shader: "where.wgsl"),
    (name: "gullies", parent: "badlands", fluvial: (detail: 2)),
    (name: "clay", parent: "badlands", material: (colour: "#d02010")),
    (name: "scrub", parent: "badlands", scatter: (spacing: 40, size: 1)),"##;

fn badlands() -> Project {
    let project = land_of(HILLS, &format!(r#"{BADLANDS} (name: "camera", camera: (azimuth: 180, elevation: 90)),"#));
    project.write("where.wgsl", "fn mask(s: Surface) -> f32 { return smoothstep(-100.0, 100.0, s.pos.x); }");
    project
}

#[test]
fn the_steps_materials_and_plants_of_a_region_keep_to_it() {
    let project = badlands();
    let changed = changed_places(&project.export("--no-erosion"), &project.export(""));
    assert!(changed.len() > 30_000 && changed.iter().all(|place| place.x > -100.0));
    let scrub = copies(&project, "");
    assert!(scrub.len() > 1000 && scrub.iter().all(|copy| copy.x > -110.0));
    let picture = project.render("--size 64x64");
    let is_red = |x| picture[(x, 32)].0[0] / 2 > picture[(x, 32)].0[1];
    assert_eq!([is_red(22), is_red(42)], [false, true]);
}

#[test]
fn a_border_is_soft_and_a_region_within_another_is_where_both_are() {
    let north =
        r#"(name: "north", parent: "east", region: (points: [(-2000, -2000), (2000, -2000), (2000, 0), (-2000, 0)])),"#;
    let project =
        land_of("0.0", &format!(r#"{EAST} {north} (name: "lift", parent: "north", layer: (), shader: "lift.wgsl"),"#));
    project.write("lift.wgsl", crate::support::elevation("p.below + 8.0"));
    let heights = project.export("");
    let places = [(500.0, -500.0), (0.0, -500.0), (0.0, 0.0), (-125.0, -500.0), (500.0, 500.0)];
    assert_eq!(places.map(|place| at(&heights, place)), [8.0, 4.0, 2.0, 0.0, 0.0]);
}

#[test]
fn a_region_is_saved_as_a_preset_with_all_that_it_holds() {
    let open = |project: &Project| Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED);
    let source = badlands();
    let presets = Project::empty();
    let document = open(&source);
    document.save_preset(&[document.scene().find("badlands").unwrap()], &presets.path(""), "badlands").unwrap();

    let target = land_of(HILLS, "");
    let mut document = open(&target);
    let edits = document.adding_preset(&presets.path(""), "badlands").unwrap();
    document.edit("", &edits, None).unwrap();
    document.save().unwrap();
    assert!(target.export("") == source.export("") && copies(&target, "") == copies(&source, ""));
    assert!(target.read("scene.ron").contains("#d02010"));
}
