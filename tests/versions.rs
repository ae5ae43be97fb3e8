//! Format versions: their defaults, and moving a scene up.

use talweg_core::components::Simulation;
use talweg_core::{Edit, VERSION};
use talweg_document::Document;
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

#[test]
fn upgrade_changes_only_the_version_says_what_follows_and_does_so_once() {
    for more in ["", r#"(name: "simulation", simulation: (erosion: 2 /* kept */)),"#] {
        let project = valley(more);
        project.write("scene.ron", format!("\u{feff}{}", project.read("scene.ron").replace('\n', "\r\n")));
        let text = project.read("scene.ron");
        let before = simulated(&project, "--map water");
        assert!(
            project
                .run("upgrade . --dry-run")
                .succeeds()
                .stdout
                .contains("`simulation.momentum` goes from false to true")
        );
        assert_eq!(project.read("scene.ron"), text);

        let report = &project.run("upgrade . --json").succeeds().json()["upgrade"];
        assert!(
            report["from"] == 1 && report["to"] == VERSION && report["changes"].as_array().unwrap().len() == 2,
            "{report}"
        );
        assert_eq!(project.read("scene.ron"), text.replace("version: 1", "version: 2"));
        assert_ne!(simulated(&project, "--map water"), before);
        assert!(project.run("upgrade .").succeeds().stdout.contains("already"));
    }
}

#[test]
fn what_a_scene_spells_out_stays_through_an_upgrade() {
    for momentum in [false, true] {
        let project = valley(&format!(r#"(name: "water", simulation: (momentum: {momentum})),"#));
        let text = project.read("scene.ron");
        let before = simulated(&project, "--map water");
        assert!(!project.run("upgrade .").succeeds().stdout.contains("momentum"));
        assert_eq!(project.read("scene.ron"), text.replace("version: 1", "version: 2"));
        assert_eq!(simulated(&project, "--map water"), before);
    }
}

#[test]
fn a_broken_or_newer_scene_is_not_touched() {
    let project = valley("");
    for (version, cause) in [("3", "newer"), ("0", "from 1 to 2"), ("1.5", "from 1 to 2"), ("1 1", "comma")] {
        let text = format!("(version: {version}, entities: [])");
        project.write("scene.ron", &text);
        project.run("upgrade .").fails_saying(&["scene.ron:1:", cause]);
        assert_eq!(project.read("scene.ron"), text);
    }
}

#[test]
fn in_the_editor_an_upgrade_is_an_edit_that_undoes_and_merges() {
    let project = valley(r#"(name: "water", simulation: ()),"#);
    let text = project.read("scene.ron");
    let mut document = Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED);
    let state = |document: &Document| {
        (document.scene().version(), document.scene().single::<Simulation>().unwrap().has_momentum)
    };

    // Saving an edit leaves a scene at its own version.
    document.edit("rate", &[Edit::field("spring", "rate", &7.0_f32)], None).unwrap();
    document.save().unwrap();
    let text = text.replace("rate: 9", "rate: 7");
    assert_eq!(project.read("scene.ron"), text);

    document.edit("upgrade", &document.file.upgrade(document.scene()).unwrap().edits, None).unwrap();
    assert!(state(&document) == (2, true) && document.has_unsaved_edits());
    document.save().unwrap();
    document.undo().unwrap();
    document.save().unwrap();
    assert_eq!((state(&document), project.read("scene.ron")), ((1, false), text));

    // The file is upgraded under an unsaved edit.
    document.edit("erosion", &[Edit::field("water", "erosion", &3.0_f32)], None).unwrap();
    project.run("upgrade .").succeeds();
    document.save().unwrap();
    assert!(state(&document) == (2, true) && project.read("scene.ron").contains("simulation: (erosion: 3)"));
    document.undo().unwrap();
    assert_eq!(state(&document), (1, false));
}

#[test]
fn a_version_2_export_has_the_water_and_land_of_its_time_at_any_resolution() {
    let project = valley(r#"(name: "water", simulation: (erosion: 8)),"#);
    assert_eq!((project.export("--time 20"), project.export("--time 20 --map water").sum()), (project.export(""), 0.0));

    project.run("upgrade .").succeeds();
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
        let project = Project::empty();
        for file in std::fs::read_dir(folder.path()).unwrap().flatten() {
            project.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        project.run("upgrade .").succeeds();
        project.run("check .").succeeds();
    }
}
