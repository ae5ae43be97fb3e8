//! What the engines' importers read, and what they do with it to stand-ins for the engines.

use std::process::Command;

use glam::DVec3;

use crate::support::{Outcome, Project, elevation, numbers, root};

/// Runs one of the scripts in `stand_ins`, which make their own assertions.
#[track_caller]
fn run_stand_in(project: &Project, script: &str, arguments: &[&str]) {
    let mut python = Command::new("python3");
    python.arg("-B").arg(root().join("tests/export/stand_ins").join(script)).args(arguments);
    Outcome::of(python.current_dir(project.path(""))).succeeds();
}

#[test]
fn godots_script_fills_terrain3ds_regions_at_every_size_or_changes_nothing() {
    let project = Project::small(&elevation("p.pos.x"), r#"(name: "sea", sea: ()),"#);
    // The grids are strips, since each axis has its own bounds. No float holds their spacing exactly.
    let export = |folder: &str, [columns, rows]: [u32; 2], tiles: u32| {
        let [width, depth] = [columns, rows].map(|samples| 0.7 * f64::from(samples - 1));
        let grid = format!("--resolution {columns}x{rows} --set terrain.size={width}x{depth}");
        project.run(&format!("export . -o {folder} --for godot --tiles {tiles} {grid}")).succeeds().stderr
    };
    let whole = (6..=14).map(|power| ([1 << power, 4], 1));
    let others = [([4, 4096], 1), ([4096, 4], 2), ([1088, 4], 17), ([2048, 4], 32), ([49_152, 4], 3)];
    for (samples, tiles) in whole.chain(others) {
        let said = export("fits", samples, tiles);
        assert!(project.json("fits/import.json")["width"] == samples[0] && !said.contains("Terrain3D holds"), "{said}");
        run_stand_in(&project, "godot.py", &["fits", "imports"]);
    }
    std::fs::remove_file(project.path("fits/control_x2_y0.exr")).unwrap();
    run_stand_in(&project, "godot.py", &["fits", "refuses"]);
    assert!(export("wide", [2112, 4], 33).contains("Terrain3D holds 32 regions"));
    run_stand_in(&project, "godot.py", &["wide", "refuses"]);
}

#[test]
fn unreals_script_moves_every_proxy_and_gives_back_every_level() {
    let project = Project::small(&elevation("p.pos.x + 80.0"), "");
    project.run("export . -o game --for unreal --resolution 505").succeeds();
    run_stand_in(&project, "unreal_editor.py", &["game"]);
}

#[test]
fn water_lies_at_its_levels_and_faces_up_and_tiles_are_placed_in_each_engines_axes() {
    let more =
        r#"(name: "sea", sea: (level: -20)), (name: "pond", fluvial: (lakes: true, strength: 0, deposition: 0)),"#;
    let project = Project::small(&elevation("min(0.5 * length(p.pos - vec2f(20.0, 0.0)), 10.0)"), more);
    project.replace("scene.ron", "resolution: 9", "resolution: 65");
    // Each engine has the terrain's north-west corner, a vector one metre up, and whether its axes are left-handed.
    for (engine, script, corner, up, is_left_handed) in [
        ("unity", "TalwegImporter.cs.txt", [-50.0, 0.0, 50.0], DVec3::Y, true),
        ("godot", "talweg_godot.gd", [0.0; 3], DVec3::Y, false),
        ("unreal", "talweg_unreal.py", [-5000.0, -5000.0, 0.0], 100.0 * DVec3::Z, true),
    ] {
        let outcome = project.run(&format!("export . -o my-{engine} --for {engine} --tiles 2")).succeeds();
        let file = |name: &str| format!("my-{engine}/{name}");
        let text = outcome.stdout + &outcome.stderr;
        assert!(text.contains(script) && project.read(&file(script)).contains("water.json"));
        let record = project.json(&file("import.json"));
        let water = project.json(&file("water.json"));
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

#[test]
fn placed_models_are_listed_by_name_where_they_stand() {
    let models = r#"(name: "hut", model: (mesh: "rock", position: (20, -10), size: 4, lift: 1, rotation: 30)),
        (name: "gone", enabled: false, model: ()),"#;
    let project = Project::small(&elevation("p.pos.x"), models);
    project.run("export . -o game --for unity").succeeds();
    assert!(project.path("game/model_rock.glb").exists());
    project.run("export . -o models.json").succeeds();
    let [hut] = &project.json("models.json")["scatters"].as_array().cloned().unwrap()[..] else { panic!("not one") };
    assert!(hut["name"] == "hut" && hut["mesh"] == "rock" && hut["copies"][0]["height"] == 4, "{hut}");
    assert_eq!(numbers(&hut["copies"][0]["position"]), [20.0, 21.0, -10.0]);
    assert_eq!(project.json("game/scatter.json")["scatters"][0]["name"], "hut");

    let cart =
        r#"(name: "road", spline: (points: [(-50, 0), (50, 0)])), (name: "cart", parent: "road", model: (speed: 2)),"#;
    let project = Project::small(&elevation("0.0"), cart);
    let [start, later] = [0, 10].map(|secs| {
        project.run(&format!("export . -o models.json --time {secs}")).succeeds();
        numbers(&project.json("models.json")["scatters"][0]["copies"][0]["position"])[0]
    });
    assert!((later - start - 20.0).abs() < 0.1, "{start} and {later}");
}
