//! Format versions: each step of the reader's migration, and saving what it has made.

use talweg_document::Document;
use talweg_scene::Edit;
use talweg_scene_file::VERSION;
use talweg_shader::Library;

use crate::support::{Project, elevation, largest_difference, root};

const SPRING: &str = r#"(name: "spring", spring: (position: (30, 0), rate: 9)),"#;

fn valley(more: &str) -> Project {
    let project = Project::small(&elevation("0.01 * p.pos.y * p.pos.y + 0.05 * p.pos.x"), &format!("{SPRING}{more}"));
    project.replace("scene.ron", "resolution: 9", "resolution: 33");
    project
}

fn simulated(project: &Project, flags: &str) -> talweg_fields::Grid {
    project.run(&format!("simulate . --seconds 20 -o run.r32 {flags}")).succeeds();
    project.grid("run.r32")
}

/// Makes a project's scene one of an older version.
fn age(project: &Project, version: u32) {
    project.replace("scene.ron", &format!("version: {VERSION}"), &format!("version: {version}"));
}

#[test]
fn from_version_1_the_old_defaults_are_spelt_out_and_what_was_written_stays() {
    let cases = [
        ("", r#"(name: "simulation", simulation: (momentum: false)),"#, 1),
        (
            r#"(name: "w", simulation: (erosion: 2 /* kept */)),"#,
            "simulation: (erosion: 2, momentum: false /* kept */)",
            1,
        ),
        (r#"(name: "w", simulation: (momentum: true)),"#, "simulation: (momentum: true)", 0),
        (
            r#"(name: "w", simulation: (momentum: false)), (name: "e", fluvial: ()),"#,
            r#"fluvial: (relief: "rounded")"#,
            1,
        ),
        (
            r#"(name: "w", enabled: false, simulation: ()), (name: "e", fluvial: (relief: "sharp")),"#,
            "(momentum: false)",
            1,
        ),
    ];
    for (more, expected, change_count) in cases {
        let project = valley(more);
        age(&project, 1);
        project.write("scene.ron", format!("\u{feff}{}", project.read("scene.ron").replace('\n', "\r\n")));
        let text = project.read("scene.ron");
        let before = project.export("--time 5 --map water");
        project.run("upgrade . --dry-run").succeeds();
        assert_eq!(project.read("scene.ron"), text);

        let report = &project.run("upgrade . --json").succeeds().json()["upgrade"];
        assert!(report["from"] == 1 && report["to"] == VERSION, "{report}");
        assert_eq!(report["changes"].as_array().unwrap().len(), change_count, "{report}");
        let upgraded = project.read("scene.ron");
        assert!(upgraded.starts_with("\u{feff}(\r\n    version: 3,") && upgraded.contains(expected), "{upgraded}");
        assert_eq!(project.export("--time 5 --map water"), before);
        assert!(project.run("upgrade .").succeeds().stdout.contains("already"));
    }
}

#[test]
fn from_version_2_an_export_of_a_mask_with_a_maps_name_still_has_the_mask() {
    let more =
        r#"(name: "snow", range_mask: (from: -1000, to: 1000)), (name: "out", export: (path: "a.r32", maps: "snow")),"#;
    let project = Project::small(&elevation("1.0"), more);
    let warned = project.run("export .").succeeds();
    assert!(warned.stderr.contains("mask_snow") && project.grid("a.r32").range() == (0.0, 0.0));

    age(&project, 2);
    project.run("export .").succeeds();
    assert_eq!(project.grid("a.r32").range(), (1.0, 1.0));
    project.run("upgrade .").succeeds();
    assert!(project.read("scene.ron").contains(r#"maps: "mask_snow""#));
}

#[test]
fn an_old_scene_opens_clean_and_is_saved_as_the_newest_version() {
    let project = valley(r#"(name: "water", simulation: ()),"#);
    let newest = project.read("scene.ron");
    age(&project, 1);
    let mut document = Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED);
    assert!(!document.has_unsaved_edits());

    // The file is upgraded under an unsaved edit.
    document.edit("rate", &[Edit::field("spring", "rate", &7.0_f32)], None).unwrap();
    let expected = newest.replace("rate: 9", "rate: 7").replace("simulation: ()", "simulation: (momentum: false)");
    assert_eq!(document.unsaved_bytes().unwrap(), expected.as_bytes());
    project.run("upgrade .").succeeds();
    document.save().unwrap();
    assert_eq!(project.read("scene.ron"), expected);
}

#[test]
fn a_broken_or_newer_scene_is_not_touched() {
    let project = valley("");
    for (version, cause) in [("4", "newer"), ("0", "from 1 to 3"), ("1.5", "from 1 to 3"), ("1 1", "comma")] {
        let text = format!("(version: {version}, entities: [])");
        project.write("scene.ron", &text);
        project.run("upgrade .").fails_saying(&["scene.ron:1:", cause]);
        assert_eq!(project.read("scene.ron"), text);
    }
}

#[test]
fn an_export_has_the_water_and_land_of_its_time_at_any_resolution() {
    let project = valley(r#"(name: "water", simulation: (erosion: 8)),"#);
    for map in ["height", "water"] {
        let expected = simulated(&project, &format!("--map {map}"));
        let flags = format!("--map {map} --time 20");
        assert!(project.export(&flags) == expected && project.export(&format!("--map {map}")) != expected, "{map}");
        let fine = project.export(&format!("{flags} --resolution 129"));
        assert!(largest_difference(&fine.resample_linear(expected.dims()), &expected) < 1e-5, "{map}");
    }
}

#[test]
fn every_template_is_of_the_newest_version_and_every_frozen_one_upgrades() {
    for name in talweg_document::templates::names() {
        assert!(Project::of_template(name).run("upgrade .").succeeds().stdout.contains("already"), "{name}");
    }
    for folder in std::fs::read_dir(root().join("tests/frozen/v1/templates")).unwrap().flatten() {
        let project = Project::of_frozen(&format!("v1/templates/{}", folder.file_name().display()));
        project.run("upgrade .").succeeds();
        project.run("check .").succeeds();
    }
}
