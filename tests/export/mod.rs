//! Exports, read back by GDAL and other readers that are not Talweg's. The land is lopsided, so that any flip shows.

mod engines;
mod importers;
mod levels;
mod replacing;

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_fields::Grid;

use crate::support::{Project, Running, assert_near, elevation, numbers, stage};

/// Land of 100 m a side that is highest in the north-east. Its colour is mid-grey in the north and red in the south.
fn lopsided(more: &str) -> Project {
    let height = "0.3 * p.pos.x - 0.1 * p.pos.y + 6.0 * sin(p.pos.x / 9.0) * cos(p.pos.y / 13.0)";
    let project = Project::small(&elevation(height), more);
    project.replace("scene.ron", "resolution: 9)", r#"resolution: 65), shader: "colour.wgsl""#);
    let colour = "/// @colour(#808080)
        var<private> grey: vec3f;
        fn colour(s: Surface) -> Material {
            var m = material(select(grey, vec3f(1.0, 0.0, 0.0), s.pos.y > 0.0));
            m.splat = array(s.uv.x, 3.0 * s.uv.y, 0.0, -1.0, 0.0, s.slope / 90.0, 0.0, 0.0);
            return m;
        }";
    project.write("colour.wgsl", colour);
    project
}

fn read_by_gdal(project: &Project, name: &str) -> Vec<f32> {
    project.gdal(&format!("gdal_translate -of ENVI -ot Float32 -b 1 {name} gdal.bin"));
    project.floats("gdal.bin")
}

fn levels(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair).into()).collect()
}

fn red_of_exr(project: &Project, name: &str) -> anyhow::Result<Vec<f32>> {
    let image = image::open(project.path(name))?;
    let floats = image.as_rgb32f().ok_or_else(|| anyhow::anyhow!("{name} is not RGB floats"))?;
    Ok(floats.pixels().map(|pixel| pixel[0]).collect())
}

#[track_caller]
fn assert_within_half_a_step(levels: &[f32], low: f64, step: f64, heights: &[f32]) {
    let decoded: Vec<f64> = levels.iter().map(|&level| low + f64::from(level) * step).collect();
    assert_near(&decoded, &heights.iter().copied().map(f64::from).collect::<Vec<_>>(), 0.505 * step);
}

#[test]
fn heights_come_back_from_every_format() {
    let project = lopsided("");
    for name in ["h.r32", "h.png", "h.r16", "h.exr", "h.tif"] {
        project.run(&format!("export . -o {name} --resolution 50x31")).succeeds();
    }
    let heights = project.floats("h.r32");
    let record = project.json("h.png.json");
    let [low, high] = ["low", "high"].map(|end| record[end].as_f64().unwrap());
    assert_eq!((&record["width"], &record["height"]), (&50.into(), &31.into()));
    assert_within_half_a_step(&read_by_gdal(&project, "h.png"), low, (high - low) / 65_535.0, &heights);
    assert_eq!(levels(&project.bytes("h.r16")), read_by_gdal(&project, "h.png"));
    assert_eq!(read_by_gdal(&project, "h.tif"), heights);
    assert_eq!(red_of_exr(&project, "h.exr").unwrap(), heights);
}

#[test]
fn a_locked_range_holds_and_clipping_warns() {
    let project = Project::small(&elevation("p.pos.x"), "");
    let outcome = project.run("export . -o h.r16 --set terrain.height_range=-100,100").succeeds();
    assert!(!outcome.stderr.contains("warning") && levels(&project.bytes("h.r16"))[8] == 49_151.0);
    let build = project.run("export . -o h.r16 --set terrain.height_range=0,100 --json").succeeds().json();
    assert!(build["diagnostics"][0]["message"].as_str().unwrap().starts_with("36 samples are clipped"), "{build}");
    assert_eq!(levels(&project.bytes("h.r16"))[..5], [0.0; 5]);
}

#[test]
fn albedo_normals_splats_and_occlusion_are_what_they_say() {
    let project = lopsided("");
    let map = |name: &str| {
        project.run(&format!("export . -o map.png --map {name}")).succeeds();
        image::open(project.path("map.png")).unwrap().into_rgba8()
    };
    assert_eq!([map("albedo")[(5, 0)].0, map("albedo")[(5, 64)].0], [[128, 128, 128, 255], [255, 0, 0, 255]]);
    let first = map("splat");
    let second = map("splat2");
    let total = |(a, b): (&image::Rgba<u8>, &image::Rgba<u8>)| {
        a.0.iter().chain(&b.0).map(|&weight| u32::from(weight)).sum::<u32>()
    };
    assert!(first.pixels().zip(second.pixels()).map(total).all(|total| total == 255));
    assert!(first[(64, 64)][1].abs_diff(3 * first[(64, 64)][0]) <= 3 && second[(0, 0)][1] == 255);

    // The slope faces west and north.
    project.write("elevation.wgsl", elevation("p.pos.x + 2.0 * p.pos.y"));
    assert_eq!([map("normal")[(9, 9)].0, map("normal-dx")[(9, 9)].0], [[75, 232, 180, 255], [75, 23, 180, 255]]);
    assert!(project.export("--map occlusion").range().0 > 0.999);
    project.write("elevation.wgsl", elevation("min(length(p.pos), 20.0)"));
    let occlusion = project.export("--map occlusion");
    assert!(occlusion.at(32, 32) < 0.2 && occlusion.at(2, 2) > 0.999);

    project.replace("colour.wgsl", "s.uv.x,", "sqrt(s.pos.x),");
    project.run("export . -o a.png --map albedo").fails_saying(&["colour.wgsl:3", "not finite"]);
    project.run("export . -o a.r32 --map albedo").fails_saying(&[".png"]);
}

#[test]
fn a_mask_with_a_maps_name_is_exported_by_its_prefix_and_stays_inside_the_folder() {
    let project = lopsided(r#"(name: "normal", mask: ()), (name: "../../x", mask: ()), (name: "______X", mask: ()),"#);
    assert_eq!(project.export("--map mask_normal").range(), (1.0, 1.0));
    project.run("export . -o a/b --for blender --map ../../x --map ______X --map FLOW").succeeds();
    let files = project.json("a/b/import.json")["files"].as_array().cloned().unwrap();
    assert_eq!(files[files.len() - 4..], ["level.json", "mask_______x.png", "mask_______X_.png", "flow.png"]);
}

#[test]
fn tiles_are_cut_from_one_build() {
    let project = lopsided(r#"(name: "erosion", fluvial: ()),"#);
    let whole = project.export("");
    project.run("export . -o whole.png --map normal").succeeds();
    project.run("export . -o h.r32 --tiles 2").succeeds();
    project.run("export . -o n.png --tiles 2 --map normal").succeeds();
    for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        let tile = project.grid(&format!("h_x{x}_y{y}.r32"));
        assert_eq!(tile, Grid::from_fn(tile.dims(), |column, row| whole.at(32 * x + column, 32 * y + row)));
        let expected =
            image::imageops::crop_imm(&project.picture("whole.png"), 32 * x as u32, 32 * y as u32, 33, 33).to_image();
        assert_eq!(project.picture(&format!("n_x{x}_y{y}.png")), expected);
    }
    assert!(project.run("export . -o h.r32 --tiles 3").succeeds().stderr.contains("the grid is 67x67"));
    // Unity counts tiles from the south, so the first row of the upper one is the last of the lower.
    project.run("export . -o unity --for unity --tiles 2").succeeds();
    assert_eq!(project.bytes("unity/height_1_1.raw")[..66], project.bytes("unity/height_1_0.raw")[32 * 66..]);
}

struct Model {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    triangles: Vec<[Vec3; 3]>,
}

fn model(project: &Project, name: &str) -> Option<Model> {
    let (document, buffers, images) = gltf::import(project.path(name)).ok()?;
    assert_eq!(images.len(), 2);
    let primitive = document.meshes().next()?.primitives().next()?;
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let positions: Vec<_> = reader.read_positions()?.map(Vec3::from).collect();
    let corners: Vec<_> = reader.read_indices()?.into_u32().map(|index| positions[index as usize]).collect();
    Some(Model {
        positions,
        normals: reader.read_normals()?.map(Vec3::from).collect(),
        triangles: corners.as_chunks().0.to_vec(),
    })
}

#[test]
fn a_mesh_keeps_within_its_error_with_few_triangles() {
    let project = lopsided("");
    let heights = project.export("");
    for (error, most_triangles) in [(0.5, 500), (0.05, 5000)] {
        let build = project.run(&format!("export . -o land.glb --mesh-error {error} --json")).succeeds().json();
        let triangles = model(&project, "land.glb").unwrap().triangles;
        assert!(stage(&build, "write")["triangles"] == triangles.len() && triangles.len() < most_triangles, "{build}");
        let upward_area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).y / 2.0;
        assert!(triangles.iter().all(|triangle| upward_area(triangle) > 0.0));
        assert_near(&[triangles.iter().map(upward_area).sum::<f32>()], &[10_000.0], 0.1);
        let height_at = |at: Vec2| {
            triangles.iter().find_map(|&[a, b, c]| {
                let weight = |from: Vec3, to: Vec3| (to.xz() - at).perp_dot(from.xz() - at);
                let weights = Vec3::new(weight(b, c), weight(c, a), weight(a, b));
                (weights.min_element() > -1e-4).then(|| weights.dot(Vec3::new(a.y, b.y, c.y)) / weights.element_sum())
            })
        };
        let on_mesh =
            Grid::from_fn(heights.dims(), |x, y| height_at(Vec2::new(x as f32, y as f32) / 0.64 - 50.0).unwrap());
        assert_near(on_mesh.values(), heights.values(), error + 1e-4);
    }
}

#[test]
fn meshes_of_neighbouring_tiles_share_their_border() {
    let project = lopsided("");
    project.run("export . -o land.glb --tiles 2 --mesh-error 0.2").succeeds();
    let [north, south] = ["land_x1_y0.glb", "land_x1_y1.glb"].map(|name| {
        let Model { positions, normals, .. } = model(&project, name).unwrap();
        let border = positions.into_iter().zip(normals).filter(|(position, _)| position.z == 0.0);
        border.map(|(position, normal)| (position.to_array().map(f32::to_bits), normal)).collect::<HashMap<_, _>>()
    });
    assert!(north.len() > 4 && north == south);
}

#[test]
fn scatter_stands_on_the_land_where_its_mask_says_in_the_engines_axes() {
    let project = lopsided(
        r#"(name: "north", mask: (), shader: "north.wgsl"), (name: "a \"b\"", scatter: (mask: "north", spacing: 5)),"#,
    );
    project.write("north.wgsl", "fn mask(s: Surface) -> f32 { return f32(s.pos.y < -10.0); }");
    project.run("export . -o trees.json").succeeds();
    project.run("export . -o blender --for blender").succeeds();
    let heights = project.export("");
    let [plain, blender] = ["trees.json", "blender/scatter.json"].map(|name| project.json(name)["scatters"][0].clone());
    let copies = plain["copies"].as_array().unwrap();
    assert!(plain["name"] == "a \"b\"" && (140..180).contains(&copies.len()));
    for (index, copy) in copies.iter().enumerate() {
        let [x, y, z] = numbers(&copy["position"])[..] else { panic!("{copy}") };
        assert!(z < -8.0 && (f64::from(heights.sample(Vec2::new(x as f32, z as f32) / 100.0 + 0.5)) - y).abs() < 1e-4);
        assert_eq!(numbers(&blender["copies"][index]["position"]), [x, -z, y]);
    }
}

#[test]
fn a_scenes_own_export_is_refreshed_by_watching_and_yields_to_flags() {
    let project = lopsided(r#"(name: "game", export: (path: "out/land", engine: "unity", maps: "slope, wear")),"#);
    let watching = Running::start(&mut project.command("export . --watch --json"));
    watching.build(true);
    assert!(project.bytes("out/land/height.raw").len() == 2 * 65 * 65 && project.path("out/land/wear.png").exists());
    project.replace("scene.ron", "maps:", "resolution: 33, maps:");
    watching.build(true);
    assert_eq!(project.bytes("out/land/height.raw").len(), 2 * 33 * 33);
    drop(watching);
    project.run("export . --for godot").succeeds();
    assert_eq!(project.json("out/land/import.json")["engine"], "godot");
    assert_eq!(project.export("").dims().columns, 65);
}
