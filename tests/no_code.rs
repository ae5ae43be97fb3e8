//! Masks and materials without shaders, the shaders that they turn into, presets, and the shapes of brushes.

use talweg_document::{Document, preset_names};
use talweg_shader::Library;

use crate::support::{Project, elevation, largest_difference, live_session};

const CONE: &str = "60.0 - length(p.pos) + 3.0 * sin(p.pos.x / 6.0)";

fn cone(more: &str) -> Project {
    let project = Project::small(&elevation(CONE), more);
    project.replace("scene.ron", "resolution: 9)", r#"resolution: 65), shader: "colour.wgsl""#);
    project.write(
        "colour.wgsl",
        "/// @splat(grass, , silt)\nfn colour(s: Surface) -> Material { return material(vec3f(0.1, 0.3, 0.0)); }",
    );
    project
}

fn open(project: &Project) -> Document {
    Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED)
}

fn turn_into_code(project: &Project, name: &str) {
    let mut document = open(project);
    let (_, edits) =
        document.write_as_code(document.scene().find(name).expect("it is there")).expect("it can be written");
    document.edit("", &edits, None).expect("the edits fit");
    document.save().expect("the folder is writable");
}

#[test]
fn a_range_mask_is_1_in_its_range_and_so_is_the_shader_that_it_turns_into() {
    // Each case has a sample that is inside the range and one that is outside.
    for (settings, inside, outside) in [
        (r#"source: "height", from: 40, to: 1000, softness: 5"#, (32, 30), (3, 3)),
        (r#"source: "Aspect", from: 300, to: 60, softness: 20"#, (32, 5), (32, 60)),
        (r#"source: "slope", from: 0, to: 20, softness: 8, invert: true, within: "east""#, (60, 32), (5, 32)),
        (r#"source: "east", from: 0.5, to: 2, softness: 0"#, (60, 32), (5, 32)),
    ] {
        let project = cone(&format!(
            r#"(name: "east", mask: (), shader: "east.wgsl"), (name: "part", range_mask: ({settings})),"#
        ));
        project.write("east.wgsl", "fn mask(s: Surface) -> f32 { return step(0.5, s.uv.x); }");
        let plain = project.export("--map part");
        assert_eq!([plain.at(inside.0, inside.1), plain.at(outside.0, outside.1)], [1.0, 0.0], "{settings}");
        turn_into_code(&project, "part");
        assert!(!project.read("scene.ron").contains("range_mask") && project.read("part.wgsl").contains("fn mask"));
        assert!(largest_difference(&plain, &project.export("--map part")) < 0.002, "{settings}");
    }
}

#[test]
fn materials_paint_their_masks_name_their_layers_and_turn_into_a_shader_that_looks_the_same() {
    let project = cone(
        r##"(name: "top", range_mask: (source: "height", from: 40, to: 1000, softness: 1)),
        (name: "red rock", material: (mask: "top", colour: "#c02020", splat_layer: 2)),
        (name: "camera", camera: (elevation: 90)),"##,
    );
    let plain = project.render("--size 64x64");
    assert!(plain[(32, 32)].0[0] > 2 * plain[(32, 32)].0[1] && plain[(32, 14)].0[1] > plain[(32, 14)].0[0]);
    project.run("export . -o game --for unreal").succeeds();
    assert!(project.read("game/import.txt").ends_with("  1  grass\n  2  red rock\n  3  silt\n"));
    assert!(
        project.json("game/import.json")["layers"]["2"] == "red rock" && project.path("game/weight_2.png").exists()
    );

    project.replace("scene.ron", r#"mask: "top""#, r#"mask: "tpo""#);
    project.run("check .").fails_saying(&["scene.ron", "`tpo`"]);
    project.replace("scene.ron", r#"mask: "tpo""#, r#"mask: "top""#);
    turn_into_code(&project, "red rock");
    assert!(!project.read("scene.ron").contains("material:") && project.render("--size 64x64") == plain);
}

#[test]
fn a_preset_brings_its_masks_and_files_into_another_scene_whose_names_clash() {
    let steps = r#"(name: "soft", range_mask: (source: "height", from: 30, to: 99)),
        (name: "bumps", layer: (), shader: "parts/bumps.wgsl"), (name: "slide", thermal: (hardness: "soft")),
        (name: "hand", sculpt: (strokes: [("raise", 20, 5, (0, 0), "smooth", 0, "tip.png")])),"#;
    let source = cone(steps);
    let presets = Project::empty();
    source
        .write("parts/bumps.wgsl", format!("import super::wave::{{wave}};\n{}", elevation("p.below + wave(p.pos.y)")));
    source.write("parts/wave.wgsl", "fn wave(x: f32) -> f32 { return 4.0 * sin(x); }");
    image::RgbImage::from_pixel(2, 2, image::Rgb([255; 3])).save(source.path("tip.png")).unwrap();
    let document = open(&source);
    let chosen = ["bumps", "slide", "hand"].map(|name| document.scene().find(name).unwrap());
    assert_eq!(document.save_preset(&chosen, &presets.path(""), "rough").unwrap(), "rough");
    assert_eq!(preset_names(&presets.path("")), ["rough"]);

    let target = cone(r#"(name: "soft", mask: (base: 0)),"#);
    let mut document = open(&target);
    let edits = document.adding_preset(&presets.path(""), "rough").unwrap();
    document.edit("", &edits, None).unwrap();
    document.save().unwrap();
    drop(presets);
    assert_eq!(target.export(""), source.export(""));
}

#[test]
fn a_brush_has_the_shape_of_its_falloff_its_noise_or_its_image() {
    let heights = |tip: &str| {
        let project = Project::small(
            &elevation("0.0"),
            &format!(r#"(name: "hand", sculpt: (strokes: [("raise", 40, 8, (0, 0), {tip})])),"#),
        );
        project.replace("scene.ron", "resolution: 9", "resolution: 101");
        let east_half = image::RgbImage::from_fn(8, 8, |x, _| image::Rgb([if x < 4 { 0 } else { 255 }; 3]));
        east_half.save(project.path("half.png")).expect("the folder is writable");
        project.run("check .").succeeds();
        project.export("")
    };
    for (falloff, halfway) in [("smooth", 4.5), ("linear", 4.0), ("peak", std::f32::consts::SQRT_2), ("hard", 8.0)] {
        let dab = heights(&format!("{falloff:?}"));
        assert!((dab.at(70, 50) - halfway).abs() < 1e-4 && dab.at(50, 50) == 8.0 && dab.at(91, 50) == 0.0, "{falloff}");
    }
    let rough = heights(r#""hard", 1"#);
    let stamp = heights(r#""smooth", 0, "half.png""#);
    let core = (30..70).map(|x| rough.at(x, 50));
    assert!(core.clone().fold(8.0, f32::min) < 3.5 && (4.5..=8.0).contains(&core.fold(0.0, f32::max)));
    assert_eq!([stamp.at(30, 50), stamp.at(85, 85), stamp.at(95, 50)], [0.0, 8.0, 0.0]);

    let lost = Project::small(
        &elevation("0.0"),
        r#"(name: "hand", sculpt: (strokes: [("raise", 4, 8, (0, 0), "hard", 0, "gone.png")])),"#,
    );
    for command in ["check .", "export . -o a.r32"] {
        lost.run(command).fails_saying(&["scene.ron", "gone.png"]);
    }
}

#[test]
fn each_step_has_a_thumbnail_and_the_land_can_be_shown_as_of_it() {
    let project = Project::small(&elevation("5.0"), r#"(name: "lift", layer: (), shader: "lift.wgsl"),"#);
    project.write("lift.wgsl", elevation("p.below + 2.0"));
    let mut session = live_session(&project);
    let thumbnails: Vec<_> = session
        .settle()
        .stages
        .iter()
        .filter_map(|stage| Some((stage.name.clone(), stage.thumbnail.as_ref()?.at(3, 3))))
        .collect();
    assert_eq!(thumbnails, [("ground".to_owned(), 5.0), ("lift".to_owned(), 7.0)]);
    for (step, height) in [(Some("ground".to_owned()), 5.0), (None, 7.0)] {
        session.stop_after(step);
        assert_eq!(session.settle().drawable().unwrap().gpu_scene.ground.land.heights.read_back().at(3, 3), height);
    }
    assert!(!session.document().has_unsaved_edits());
}
