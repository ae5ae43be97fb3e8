//! What an engine's folder has besides its maps.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use glam::{DVec3, Vec3};

use super::lopsided;
use crate::support::{Project, assert_near, elevation, numbers};

/// The name and triangles of each object in a `.glb`, and the height of them all.
fn objects_in(project: &Project, file: &str) -> (Vec<(String, usize)>, f32) {
    let (document, ..) = gltf::import(project.path(file)).expect("it is glTF");
    let triangles =
        |mesh: &gltf::Mesh| mesh.primitives().map(|part| part.indices().expect("it has indices").count() / 3).sum();
    let objects = document
        .nodes()
        .map(|node| (node.name().unwrap_or_default().to_owned(), triangles(&node.mesh().expect("it is a mesh"))));
    let boxes = || document.meshes().flat_map(|mesh| mesh.primitives()).map(|part| part.bounding_box());
    let top = boxes().map(|bounds| bounds.max[1]).fold(f32::MIN, f32::max);
    (objects.collect(), top - boxes().map(|bounds| bounds.min[1]).fold(f32::MAX, f32::min))
}

#[test]
fn each_mesh_is_a_model_one_high_with_ever_coarser_levels_and_a_users_own_comes_along() {
    let more = r#"(name: "trees", scatter: (mesh: "spruce, boulder", spacing: 20)), (name: "hut", model: (mesh: "Art/My Hill.glb")),"#;
    let project = lopsided(more);
    project.run("export . -o hill.glb --set hut.enabled=false").succeeds();
    project.write("Art/My Hill.glb", project.bytes("hill.glb"));
    project.run("export . -o game --for godot").succeeds();
    let models = project.json("game/level.json")["models"].as_array().cloned().unwrap();
    assert_eq!(Vec::from_iter(models.iter().map(|model| &model["scatter"])), ["trees.0", "trees.1", "hut"]);
    let in_model = |index: usize| objects_in(&project, &format!("game/{}", models[index]["file"].as_str().unwrap()));
    let (levels, height) = in_model(0);
    assert!(levels.len() > 2 && levels[0].0 == "spruce_LOD0" && levels.windows(2).all(|pair| pair[1].1 < pair[0].1));
    // A trunk reaches a little into the ground.
    assert!((1.0..1.2).contains(&height), "{height}");
    let (own, height) = in_model(2);
    assert!(own[0].1 == objects_in(&project, "hill.glb").0[0].1 && (height - 1.0).abs() < 1e-4, "{own:?}, {height}");
}

#[test]
fn a_layers_textures_have_its_own_colour_and_bumps_and_repeat_without_a_seam() {
    let project = lopsided("");
    let colour = "import talweg::noise::{gradient2};
        fn colour(s: Surface) -> Material {
            let is_east = s.pos.x > 0.0;
            var m = material(select(vec3f(0.1, 0.4, 0.1), vec3f(0.4, 0.1, 0.1), is_east) * (1.0 + 0.5 * gradient2(3.0 * s.pos)));
            m.roughness = select(0.8, 0.2, is_east);
            m.displacement = select(0.0, 0.05 * gradient2(3.0 * s.pos), is_east);
            m.splat[select(0, 2, is_east)] = 1.0;
            return m;
        }";
    project.write("colour.wgsl", colour);
    project.run("export . -o game --for unity").succeeds();
    let layers = project.json("game/level.json")["layers"].as_array().cloned().unwrap();
    assert_eq!(Vec::from_iter(layers.iter().map(|layer| &layer["number"])), [1, 3]);
    for (layer, mean, roughness, is_bumpy) in
        [(&layers[0], [0.1, 0.4, 0.1], 204, false), (&layers[1], [0.4, 0.1, 0.1], 51, true)]
    {
        let map = |name: &str| project.picture(&format!("game/{}", layer[name].as_str().unwrap()));
        assert_near(&numbers(&layer["mean"]), &mean, 0.02);
        assert!(map("roughness").pixels().all(|pixel| pixel[0].abs_diff(roughness) <= 1));
        assert_eq!(map("normal").pixels().any(|pixel| pixel[0].abs_diff(128) > 10), is_bumpy);
        let albedo = map("albedo");
        let step = |from: u32, to: u32| {
            (0..512).map(|at| u32::from(albedo[(from, at)][1].abs_diff(albedo[(to, at)][1]))).sum::<u32>()
        };
        assert!(step(511, 0) < step(100, 300) / 4, "{} and {}", step(511, 0), step(100, 300));
    }
}

#[test]
fn ground_cover_is_as_dense_as_its_mask_and_shared_among_its_meshes() {
    let more = r#"(name: "east", mask: (), shader: "east.wgsl"),
        (name: "grass", scatter: (mesh: "meadow, fern", spacing: 0.35, size: 0.4, distance: 30, mask: "east")),"#;
    let project = Project::small(&elevation("0.0"), more);
    project.write("east.wgsl", "fn mask(s: Surface) -> f32 { return 0.8 * step(0.0, s.pos.x); }");
    project.run("export . -o game --for unity --resolution 33 --set terrain.size=4000").succeeds();
    let cover = &project.json("game/level.json")["covers"][1];
    assert!(cover["file"] == "model_fern.glb" && cover["spacing"] == 0.35, "{cover}");
    let density = project.picture(&format!("game/{}.png", cover["density"].as_str().unwrap()));
    assert_eq!([density[(4, 9)][0], density[(28, 9)][0]], [0, 102]);
}

#[test]
fn the_velocity_map_runs_down_a_river_and_is_still_on_its_banks() {
    let river = r#"(name: "river", river: (points: [(-50, 0), (50, 0)], discharge: 6, meander: 0)),"#;
    let project = Project::small(&elevation("-0.02 * p.pos.x + 0.2 * abs(p.pos.y)"), river);
    project.run("export . -o game --for unity --resolution 65").succeeds();
    let velocity = project.picture("game/velocity.png");
    let [east, south, _] = velocity[(32, 32)].0;
    assert!(east > 134 && south.abs_diff(128) < 3 && velocity[(32, 4)].0[..2] == [128, 128], "{east}, {south}");
    assert_eq!(objects_in(&project, "game/rivers.glb").0[0].0, "river");
}

#[test]
fn the_sun_the_camera_and_sites_are_in_each_engines_axes() {
    let more = r#"(name: "sun", sun: (azimuth: 90, elevation: 30)), (name: "mist", fog: (depth: 8, visibility: 50)),
        (name: "camera", camera: (target: (10, 5, 20), azimuth: 180, elevation: 0, distance: 25)),
        (name: "camp", site: (position: (-20, 30), size: (12, 6), rotation: 30)),"#;
    let project = Project::small(&elevation("5.0"), more);
    // Each engine has its east, up and south as one metre, the terrain's middle, and the sign of a clockwise turn.
    for (engine, axes, middle, clockwise) in [
        ("blender", [DVec3::X, DVec3::Z, DVec3::NEG_Y], DVec3::ZERO, -1.0),
        ("unity", [DVec3::X, DVec3::Y, DVec3::NEG_Z], DVec3::ZERO, 1.0),
        ("godot", DVec3::AXES, DVec3::new(50.0, 0.0, 50.0), -1.0),
        ("unreal", [DVec3::X, DVec3::Z, DVec3::Y].map(|axis| 100.0 * axis), DVec3::ZERO, 1.0_f64),
    ] {
        project.run(&format!("export . -o {engine} --for {engine}")).succeeds();
        let level = project.json(&format!("{engine}/level.json"));
        let along = |way: Vec3| glam::DMat3::from_cols(axes[0], axes[1], axes[2]) * way.as_dvec3();
        let meter = axes[0].length();
        let expect = |found: &serde_json::Value, expected: DVec3| {
            assert_near(&numbers(found), &expected.to_array(), 1e-3 * meter)
        };
        expect(&level["sun"]["toward"], along(Vec3::new(0.75_f32.sqrt(), 0.5, 0.0)).normalize());
        expect(&level["camera"]["position"], middle + along(Vec3::new(10.0, 5.0, 45.0)));
        expect(&level["camera"]["forward"], along(Vec3::NEG_Z).normalize());
        expect(&level["sites"][0]["position"], middle + along(Vec3::new(-20.0, 5.0, 30.0)));
        assert_eq!(level["sites"][0]["turn"], (30.0 * clockwise).rem_euclid(360.0));
        assert!(level["fog"][0]["top"] == 13.0 * meter && level["fog"][0]["visibility"] == 50.0 * meter, "{level}");
    }
    let scene = project.read("unreal/landscape.udatasmith");
    let scale = numbers(&project.json("unreal/import.json")["import"]["Scale"]);
    let stated =
        |name: &str| scene.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap();
    assert_near(&["sx", "sy", "sz"].map(stated), &scale, 1e-3);
}

#[test]
fn after_a_local_edit_only_the_files_that_it_touched_are_written() {
    let more =
        r#"(name: "trees", scatter: (spacing: 10)), (name: "camp", site: (position: (-38, -38), size: 6, reach: 8)),"#;
    let project = lopsided(more);
    project.replace("scene.ron", "resolution: 65", "resolution: 65, height_range: (-50, 50)");
    let export = |flags: &str| {
        project.run(&format!("export . -o game --for unity --tiles 2 --resolution 129 {flags}")).succeeds()
    };
    export("");
    let before = project.listing("game");
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let path_of = |name: &String| project.path("game").join(name);
    for name in before.keys() {
        std::fs::File::options().write(true).open(path_of(name)).unwrap().set_modified(long_ago).unwrap();
    }
    export("--set camp.size=8");
    let after = project.listing("game");
    let changed: BTreeSet<_> = after.keys().filter(|&name| after[name] != before[name]).collect();
    let written: BTreeSet<_> =
        after.keys().filter(|&name| path_of(name).metadata().unwrap().modified().unwrap() != long_ago).collect();
    assert_eq!(written, changed);
    assert!(changed.contains(&"height_0_1.raw".to_owned()), "{changed:?}");
    let is_elsewhere =
        |name: &&&String| ["_0_0.", "_1_0.", "_1_1.", "model_", "layer_"].iter().any(|part| name.contains(part));
    assert_eq!(changed.iter().find(is_elsewhere), None);
}
