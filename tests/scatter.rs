//! Scatters: their shaders, their lists of meshes, and ground cover.

use serde_json::Value;

use crate::support::{Project, assert_near, elevation, glowing, numbers};

fn styled(body: &str) -> Project {
    let scatter =
        r#"(name: "trees", scatter: (mesh: "spruce, Oak", spacing: 4, size: 3, variation: 0), shader: "trees.wgsl"),"#;
    let project = Project::small(&elevation("0.5 * p.pos.x"), scatter);
    project.write(
        "trees.wgsl",
        format!("fn scatter(s: Surface) -> Copy {{\n    var copy = usual_copy();\n    {body}\n    return copy;\n}}"),
    );
    project
}

fn exported(project: &Project, flags: &str) -> Vec<Value> {
    project.run(&format!("export . -o trees.json {flags}")).succeeds();
    project.json("trees.json")["scatters"].as_array().cloned().unwrap_or_default()
}

fn copies_of(scatter: &Value) -> &[Value] {
    scatter["copies"].as_array().map_or(&[], Vec::as_slice)
}

#[test]
fn a_shader_sets_each_copys_kind_size_lean_and_colour_from_the_land_under_it() {
    let project = styled(
        "copy.kind = u32(s.height > 0.0); copy.size = f32(s.pos.y < 20.0) * (2.0 + s.pos.x / 100.0);
        copy.lean = vec2f(s.slope, 0.0); copy.tint = vec3f(0.5, 1.0, 1.5); copy.leaves = 0.2;",
    );
    let scatters = exported(&project, "");
    assert_eq!(
        scatters.iter().map(|scatter| [&scatter["name"], &scatter["mesh"]]).collect::<Vec<_>>(),
        [["trees.0", "spruce"], ["trees.1", "Oak"]]
    );
    for (kind, scatter) in scatters.iter().enumerate() {
        assert!(copies_of(scatter).len() > 150);
        for copy in copies_of(scatter) {
            let [x, _, z] = numbers(&copy["position"])[..] else { panic!("{copy}") };
            assert!(usize::from(x > 0.0) == kind && z < 20.0 && copy["leaves"] == 0.2, "{copy}");
            assert_near(&[copy["height"].as_f64().unwrap()], &[3.0 * (2.0 + x / 100.0)], 0.01);
            assert_near(&numbers(&copy["up"]), &[0.2_f64.sqrt(), 0.8_f64.sqrt(), 0.0], 0.002);
            assert_eq!(numbers(&copy["tint"]), [0.5, 1.0, 1.5]);
        }
    }
}

#[test]
fn a_shader_that_changes_nothing_gives_the_copies_that_none_does() {
    let project = styled("");
    let with_shader = exported(&project, "");
    project.replace("scene.ron", r#", shader: "trees.wgsl""#, "");
    assert!(with_shader.iter().all(|scatter| (250..380).contains(&copies_of(scatter).len())));
    assert_eq!(with_shader, exported(&project, ""));
}

#[test]
fn a_faulty_scatter_shader_is_named_whether_it_is_exported_or_runs_around_the_eye() {
    let near = "render . -o a.png --size 32x32 --set trees.distance=10 --set camera.placement=ground";
    for (body, cause) in
        [("copy.size = sqrt(s.height - 99.0);", "not finite"), ("while s.height < 99.0 { copy.size += 1.0; }", "loop")]
    {
        for command in ["export . -o trees.json", near] {
            styled(body).run(command).fails_saying(&["trees.wgsl", cause]);
        }
    }
    styled("").run("check . --set trees.mesh=spruce,oka").fails_saying(&["`oka`", "`oak`"]);
}

#[test]
fn a_helper_named_scatter_is_still_a_helper() {
    let project = Project::empty();
    project.write("scatter.wgsl", "struct Copy { a: f32 }\nfn scatter(a: f32) -> Copy { return Copy(a); }");
    project.run("check scatter.wgsl").succeeds();
}

#[test]
fn dense_cover_on_a_wide_map_is_drawn_around_the_eye_in_the_grounds_colour_and_casts_shadows() {
    let more = r#"(name: "grass", scatter: (mesh: "meadow", spacing: 0.35, size: 0.4, distance: 60)),
        (name: "camera", camera: (placement: "ground", eye: (3000, 1, -2000), direction: (1, -1, 0), tone_mapping: "none")),"#;
    let project = Project::small(&elevation("40.0"), more);
    project.replace("scene.ron", "size: 100, resolution: 9)", r#"size: 8000, resolution: 9), shader: "colour.wgsl""#);
    project.write(
        "colour.wgsl",
        "fn colour(s: Surface) -> Material { var m = material(vec3f(0.4, 0.0, 0.0)); m.roughness = 1.0; return m; }",
    );
    let mean_red = |flags: &str| {
        let picture = project.render(&format!("--size 96x96 {flags}"));
        assert!(picture.pixels().all(|pixel| pixel.0[0] > 2 * pixel.0[1]), "{flags}");
        picture.pixels().map(|pixel| f32::from(pixel.0[0])).sum::<f32>() / 96.0 / 96.0
    };
    let [bare, unshadowed, shadowed] = ["--set grass.enabled=false", "--set sun.shadows=false", ""].map(mean_red);
    assert!((bare - unshadowed).abs() > 2.0 && shadowed < unshadowed - 3.0, "{bare} {unshadowed} {shadowed}");

    project.run("check . --set grass.distance=0").fails_saying(&["places", "`distance` of up to 279 m"]);
    assert!(project.run("export . -o trees.json").succeeds().stderr.contains("`grass` is ground cover"));
}

#[test]
fn a_tree_keeps_its_outline_at_every_level_sheds_its_leaves_and_sways_only_in_a_wind() {
    let more = r##"(name: "trees", scatter: (mesh: "oak", spacing: 12, size: 10, variation: 0, distance: 4000)),
        (name: "sky", sky: (backdrop: "colour", backdrop_colour: "#ff00ff")),
        (name: "wind", wind: (velocity: (0, 15)), enabled: false),
        (name: "camera", camera: (target: (0, 6, 0), azimuth: 90, elevation: 0, distance: 900, field_of_view: 1, tone_mapping: "none")),"##;
    let project = Project::small(&elevation("0.0"), more);
    project.replace("scene.ron", "size: 100, resolution: 9)", r#"size: 12, resolution: 9), shader: "colour.wgsl""#);
    project.write("colour.wgsl", glowing("vec3f(1.0, 0.0, 1.0)"));
    let covered = |side: u32, flags: &str| {
        let picture = project.render(&format!("--size {}x{side} {flags}", 2 * side));
        let above_ground = picture.rows().take(side as usize * 4 / 5).flatten();
        above_ground.map(|pixel| 1.0 - (f32::from(pixel.0[2]) / 255.0).powf(2.2)).sum::<f32>() / (side * side) as f32
    };
    for mesh in ["oak", "spruce", "pine", "birch"] {
        let areas = [520, 220, 60, 18].map(|side| covered(side, &format!("--set trees.mesh={mesh}")));
        assert!(
            areas[0] > 0.02 && areas.iter().all(|area| (0.65..1.5).contains(&(area / areas[0]))),
            "{mesh}: {areas:?}"
        );
    }
    assert!(covered(220, "--set trees.leaves=0") < 0.6 * covered(220, ""));
    let at = |flags: &str| project.render(&format!("--size 200x100 {flags}"));
    assert!(at("--time 1") == at("") && at("--time 1 --set wind.enabled=true") != at("--set wind.enabled=true"));
}

#[test]
fn copies_and_plants_keep_off_roads_and_out_of_ponds_unless_told_otherwise() {
    let bowl = "300.0 - 30.0 * max(1.0 - length(p.pos - 150.0) / 120.0, 0.0)";
    let road = r#"(name: "road", spline: (points: [(-500, -200), (500, -200)], width: 30)),
        (name: "trees", scatter: (spacing: 8)), (name: "plants", vegetation: (cells: 32)), (name: "climate", climate: ()),"#;
    let lakes = r#"(name: "lakes", fluvial: (lakes: true, strength: 0)),"#;
    let filled = r#"(name: "water", simulation: (start_filled: true)),"#;
    for pond in [lakes, filled] {
        let project = crate::erosion::land(1000, 129, bowl, &format!("{pond} {road}"));
        let counts = |flags: &str| {
            let scatters = exported(&project, flags);
            let places: Vec<_> = scatters.iter().flat_map(copies_of).map(|copy| numbers(&copy["position"])).collect();
            assert!(copies_of(&scatters[0]).len() > 10_000 && places.len() > copies_of(&scatters[0]).len() + 500);
            let on_road = places.iter().filter(|place| (place[2] + 200.0).abs() < 15.0).count();
            let in_pond = places.iter().filter(|place| (place[0] - 150.0).hypot(place[2] - 150.0) < 110.0).count();
            [on_road, in_pond]
        };
        assert_eq!(counts(""), [0, 0], "{pond}");
        assert!(counts("--set trees.anywhere=true").iter().all(|&count| count > 300), "{pond}");
    }
}

#[test]
fn a_mask_that_knows_nothing_of_water_plants_nothing_in_the_sea() {
    let entities = r#"(name: "sea", sea: ()), (name: "gentle", range_mask: (from: 0, to: 20)),
        (name: "trees", scatter: (spacing: 4, mask: "gentle")),"#;
    let scatters = exported(&Project::small(&elevation("0.1 * p.pos.x"), entities), "");
    let heights: Vec<_> = copies_of(&scatters[0]).iter().map(|copy| numbers(&copy["position"])[1]).collect();
    assert!(heights.len() > 200 && heights.iter().all(|&height| height > -0.02));
}
