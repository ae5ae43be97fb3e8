//! What the engines' importers read.

use glam::DVec3;

use crate::support::{Project, elevation, numbers};

#[test]
fn water_lies_at_its_levels_and_faces_up_and_tiles_are_placed_in_each_engines_axes() {
    let more =
        r#"(name: "sea", sea: (level: -20)), (name: "pond", fluvial: (lakes: true, strength: 0, deposition: 0)),"#;
    let project = Project::small(&elevation("min(0.5 * length(p.pos - vec2f(20.0, 0.0)), 10.0)"), more);
    project.replace("scene.ron", "resolution: 9", "resolution: 65");
    // Each with the terrain's north-west corner, its way up, and whether its axes are left-handed.
    for (engine, script, corner, up, is_left_handed) in [
        ("unity", "TalwegImporter.cs.txt", [-50.0, 0.0, 50.0], DVec3::Y, true),
        ("godot", "talweg_godot.gd", [0.0; 3], DVec3::Y, false),
        ("unreal", "talweg_unreal.py", [-5000.0, -5000.0, 0.0], 100.0 * DVec3::Z, true),
    ] {
        let outcome = project.run(&format!("export . -o my-{engine} --for {engine} --tiles 2")).succeeds();
        let (file, text) = (|name: &str| format!("my-{engine}/{name}"), outcome.stdout + &outcome.stderr);
        assert!(text.contains(script) && project.read(&file(script)).contains("water.json"));
        let (record, water) = (project.json(&file("import.json")), project.json(&file("water.json")));
        assert_eq!(numbers(&record["placement"]["north_west"]), corner);
        for tile in record["placement"]["tiles"].as_array().unwrap() {
            assert!(project.path(&file(&format!("albedo{}.png", tile["suffix"].as_str().unwrap()))).exists());
        }
        let width = numbers(&record["placement"]["spacing"])[0] * (record["width"].as_f64().unwrap() - 1.0);
        assert!((width - 100.0 * up.length()).abs() < 1e-3);

        for (index, name, level_meters, area) in
            [(0, "sea", -20.0, 10_000.0), (1, "lakes", 10.0, 400.0 * std::f64::consts::PI)]
        {
            let corners: Vec<_> =
                numbers(&water["surfaces"][index]["corners"]).chunks(3).map(DVec3::from_slice).collect();
            let facing = |quad: &[DVec3]| (quad[1] - quad[0]).cross(quad[3] - quad[0]).dot(up) / up.length().powi(3);
            let found = corners.chunks(4).map(facing).sum::<f64>() * if is_left_handed { -1.0 } else { 1.0 };
            assert!(
                water["surfaces"][index]["name"] == name && (0.99..1.2).contains(&(found / area)),
                "{engine}: {found}"
            );
            assert!(
                corners.iter().all(|corner| (corner.dot(up) / up.length_squared() - level_meters).abs() < 0.05),
                "{engine}"
            );
        }
    }
}

#[test]
fn the_instructions_promise_no_more_than_unreals_script_does() {
    let project = Project::small(&elevation("p.pos.x"), "");
    for (folder, flags, words) in
        [("whole", "unreal", "the height file"), ("tiled", "unreal --tiles 2", "height and weight tiles")]
    {
        project.run(&format!("export . -o {folder} --for {flags}")).succeeds();
        assert!(project.read(&format!("{folder}/import.txt")).lines().next().unwrap().contains(words));
    }
    project.run("export . -o old --for ue4").succeeds();
    assert!(!project.path("old/talweg_unreal.py").exists() && !project.read("old/import.txt").contains(".py"));
}
