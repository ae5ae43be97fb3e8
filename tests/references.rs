//! Names of fields keep their meaning through renames and presets.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use talweg_document::Document;
use talweg_scene::Edit;
use talweg_shader::Library;

use crate::support::{Project, elevation, live_session};

fn open(project: &Project) -> Document {
    Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED)
}

fn rename(document: &mut Document, name: &str, new_name: &str) {
    document.edit("", &document.scene().edits().rename(name, new_name), None).unwrap();
    document.save().unwrap();
}

/// A layer that adds `factor` times a field.
fn adding(field: &str, factor: f32) -> String {
    let map = format!("import talweg::texture::{{sample_map}};\n/// @map({field})\nvar read: texture_2d<f32>;\n");
    map + &elevation(&format!("p.below + {factor:?} * sample_map(read, p.uv)"))
}

#[track_caller]
fn assert_level(project: &Project, height: f32) {
    assert_eq!(project.export("").range(), (height, height));
}

#[test]
fn a_renamed_mask_is_still_read_here_and_in_a_scene_that_shares_the_shader() {
    let project = Project::small(&adding("forest", 8.0), r#"(name: "forest", mask: (base: 0.5)),"#);
    let before = project.read("scene.ron");
    project.write("other.ron", &before);
    let mut document = open(&project);
    rename(&mut document, "forest", "woods");
    assert!(project.read("scene.ron").contains(r#"maps: {"forest": "woods"}"#));
    assert_level(&project, 4.0);
    assert_eq!(project.read("elevation.wgsl"), adding("forest", 8.0));
    assert!(!project.run("check .").succeeds().stderr.contains("warning:"));

    rename(&mut document, "woods", "old wood (north)");
    assert_level(&project, 4.0);
    rename(&mut document, "old wood (north)", "forest");
    assert_eq!(project.read("scene.ron"), before);
    for _ in 0..3 {
        document.undo().unwrap();
    }
    document.save().unwrap();
    assert_eq!(project.read("scene.ron"), before);
}

#[test]
fn an_open_scene_keeps_its_land_when_two_masks_swap_names() {
    let masks = r#"(name: "a", mask: (base: 0.5)), (name: "b", mask: (base: 1)),"#;
    let project = Project::small(&adding("a", 8.0), masks);
    let mut session = live_session(&project);
    let mut height_after = |edits: &dyn Fn(&Document) -> Vec<Edit>| {
        session.change(|document| document.edit("", &edits(document), None)).unwrap();
        let status = session.settle();
        assert!(status.diagnostics.is_empty(), "{:?}", status.diagnostics);
        status.drawable().unwrap().gpu_scene.ground.land.heights.read_back().at(3, 3)
    };
    for (name, new_name) in [("a", "c"), ("b", "a"), ("c", "b")] {
        assert_eq!(height_after(&|document| document.scene().edits().rename(name, new_name)), 4.0);
    }
    assert_eq!(height_after(&|_| vec![Edit::set("ground", talweg_scene::Slot::Map("a".to_owned()), None)]), 8.0);
}

#[test]
fn hints_follow_a_rename_in_imports_in_broken_and_disabled_shaders_and_for_a_solvers_members() {
    let entities = r#"(name: "wet", mask: (base: 0.5)),
        (name: "heat", solver: (steps: 1), shader: "heat.wgsl"),
        (name: "warm", layer: (), shader: "warm.wgsl"),
        (name: "imported", enabled: false, layer: (), shader: "outer.wgsl"),
        (name: "broken", layer: (), shader: "broken.wgsl"),"#;
    let project = Project::small(&elevation("0.0"), entities);
    project.write(
        "heat.wgsl",
        "struct State { warmth: f32 }\nfn start(c: Cell) -> State { return State(3.0); }\n\
         fn update(c: Cell) -> State { return state_at(0, 0); }",
    );
    project.write("warm.wgsl", adding("heat.warmth", 1.0));
    project.write("inner.wgsl", adding("wet", 20.0));
    project.write("outer.wgsl", format!("import super::inner;\n{}", elevation("inner::elevation(p)")));
    project.write("broken.wgsl", adding("wet", 200.0).replace("return", "retrun"));
    let mut document = open(&project);
    rename(&mut document, "wet", "damp");
    rename(&mut document, "heat", "fire");
    project.replace("broken.wgsl", "retrun", "return");
    project.replace("scene.ron", "enabled: false, ", "");
    assert_level(&project, 113.0);
}

#[test]
fn settings_follow_only_the_field_that_is_renamed() {
    let entities = r#"(name: "top", mask: (base: 0.5)), (name: "stone", material: (mask: "top")),
        (name: "slope", layer: ()), (name: "steep", range_mask: (source: "slope")),
        (name: "export", export: (path: "game", engine: "unity", maps: "slope, top")),"#;
    let project = Project::small(&elevation("0.0"), entities);
    let mut document = open(&project);
    rename(&mut document, "top", "top (50%)");
    rename(&mut document, "slope", "hillside");
    let text = project.read("scene.ron");
    assert!(text.contains(r#"source: "slope""#) && text.contains(r#"maps: "slope, top (50%)""#), "{text}");
    project.run("export .").succeeds();
}

#[test]
fn a_binding_that_is_wrong_is_blamed_in_the_scene() {
    let project = Project::small(&adding("forest", 1.0), r#"(name: "woods", mask: ()),"#);
    project.replace("scene.ron", r#"elevation.wgsl""#, r#"elevation.wgsl", maps: {"forest": "wods", "gone": "woods"}"#);
    for command in ["check .", "export . -o out.r32"] {
        project.run(command).fails_saying(&["scene.ron:5:", "did you mean `woods`", "has no `@map(gone)`"]);
    }
}

/// Adds the entity `bumps` of `source` to `host`, by way of a preset.
fn bring_bumps(source: &Project, host: &Project) {
    let presets = Project::empty();
    let document = open(source);
    document.save_preset(&[document.scene().find("bumps").unwrap()], &presets.path(""), "bumps").unwrap();
    let mut document = open(host);
    let edits = document.adding_preset(&presets.path(""), "bumps").unwrap();
    document.edit("", &edits, None).unwrap();
    document.save().unwrap();
}

fn with_bumps(field: &str, more: &str) -> Project {
    let project =
        Project::small(&elevation("0.0"), &format!(r#"(name: "bumps", layer: (), shader: "bumps.wgsl"), {more}"#));
    project.write("bumps.wgsl", adding(field, 100.0));
    project
}

#[test]
fn a_presets_shader_reads_its_own_mask_and_the_hosts_shader_the_hosts() {
    let source = with_bumps("forest", r#"(name: "forest", mask: (base: 0.25)),"#);
    let host = Project::small(&adding("forest", 1.0), r#"(name: "forest", mask: (base: 1)),"#);
    bring_bumps(&source, &host);
    assert_level(&host, 26.0);
    rename(&mut open(&source), "forest", "woods");
    bring_bumps(&source, &host);
    bring_bumps(&source, &host);
    assert_level(&host, 76.0);
}

#[test]
fn neither_a_preset_nor_its_host_hides_a_built_in_field_from_the_other() {
    let mask = r#"(name: "wear", mask: (base: 0.5)),"#;
    let host = Project::small(&adding("wear", 1.0), mask);
    bring_bumps(&with_bumps("wear", ""), &host);
    assert_level(&host, 0.5);

    let host = Project::small(&adding("wear", 1.0), "");
    bring_bumps(&with_bumps("wear", mask), &host);
    assert_level(&host, 50.0);
}
