//! Engine folders, read as each engine's importer reads them.

use serde_json::json;
use talweg_fields::Grid;

use super::{assert_within_half_a_step, levels, lopsided, read_by_gdal, red_of_exr};
use crate::support::{Project, assert_near, numbers};

#[test]
fn the_numbers_for_unreal_give_the_heights_back() {
    let project = lopsided("");
    let printed = project.run("export . -o ue --for unreal --resolution 500").succeeds().stderr;
    assert!(
        printed.contains("the grid is 505x505") && printed.contains(project.read("ue/import.txt").trim_end()),
        "{printed}"
    );
    let record = project.json("ue/import.json");
    let [location, scale] = ["Location", "Scale"].map(|field| numbers(&record["import"][field]));
    assert_near(&scale[..2], &[10_000.0 / 504.0; 2], 1e-6);
    // A level is 1/128 cm at a scale of 1, and 32,768 is the actor's own height.
    let step = scale[2] / 128.0 / 100.0;
    let heights = project.export("--resolution 505");
    assert_within_half_a_step(
        &read_by_gdal(&project, "ue/height.png"),
        location[2] / 100.0 - 32_768.0 * step,
        step,
        heights.values(),
    );
    let files = ["height", "albedo", "normal", "weight_1", "weight_2", "weight_6"].map(|stem| format!("{stem}.png"));
    let listed = record["files"].as_array().unwrap();
    assert!(listed[..6] == files && listed[6] == "layer_1_albedo.png", "{listed:?}");
    assert_eq!(image::open(project.path("ue/weight_2.png")).unwrap().color(), image::ColorType::L8);
    project.run("export . -o dx.png --map normal-dx --resolution 505").succeeds();
    assert_eq!(project.bytes("dx.png"), project.bytes("ue/normal.png"));
}

#[test]
fn unity_gets_its_south_row_first_and_godot_metres_on_square_cells() {
    let project = lopsided("");
    project.run("export . -o unity --for Unity").succeeds();
    let import = &project.json("unity/import.json")["import"];
    let size = numbers(&import["Terrain Size"]);
    let position = numbers(&import["Position"]);
    let heights = project.export("");
    let south_first = Grid::from_fn(heights.dims(), |column, row| heights.at(column, 64 - row));
    assert_within_half_a_step(
        &levels(&project.bytes("unity/height.raw")),
        position[1],
        size[1] / 65_536.0,
        south_first.values(),
    );
    assert_eq!([size[0], size[2], position[0], position[2]], [100.0, 100.0, -50.0, -50.0]);

    let oblong = "--set terrain.size=126x60";
    project.run(&format!("export . -o godot --for godot {oblong}")).succeeds();
    project.run(&format!("export . -o h.r32 --resolution 64x31 {oblong}")).succeeds();
    assert_eq!(red_of_exr(&project, "godot/height.exr").unwrap(), project.floats("h.r32"));
    assert_eq!(project.json("godot/import.json")["import"]["Vertex Spacing"], 2.0);
    assert_eq!(project.picture("godot/albedo.png").dimensions(), (64, 31));
}

fn rgba(project: &Project, name: &str) -> image::RgbaImage {
    image::open(project.path(name)).expect("it is a picture").into_rgba8()
}

#[test]
fn unreal_5_gets_tiles_that_make_one_landscape_side_by_side_and_unreal_4_tiles_that_share_a_row() {
    let project = lopsided("");
    project.run("export . -o five --for unreal --tiles 2 --resolution 400").succeeds();
    let record = project.json("five/import.json");
    let import = project.json("five/import.json")["import"].take();
    let quads: f64 = ["Section Size", "Sections Per Component", "Number of Components"]
        .map(|field| numbers(&import[field])[0])
        .iter()
        .product();
    let side = quads as usize + 1;
    assert_eq!(
        [&import["Overall Resolution"], &record["tile_size"]],
        [&json!([side, side]), &json!([side / 2, side / 2])]
    );
    project.run(&format!("export . -o whole.r16 --resolution {side}")).succeeds();
    let rows = [0, 1].map(|y| [0, 1].map(|x| read_by_gdal(&project, &format!("five/height_x{x}_y{y}.png"))));
    let joined = rows.iter().flat_map(|[west, east]| {
        west.chunks(side / 2).zip(east.chunks(side / 2)).flat_map(|(west, east)| [west, east].concat())
    });
    assert!(joined.eq(levels(&project.bytes("whole.r16"))));

    project.run("export . -o four --for ue4 --tiles 2").succeeds();
    let [north, south] = [0, 1].map(|y| read_by_gdal(&project, &format!("four/height_x0_y{y}.png")));
    assert!(north.len() == 127 * 127 && north[126 * 127..] == south[..127]);
}

#[test]
fn unitys_splat_maps_are_a_power_of_two_with_their_outer_texels_on_the_edges() {
    let project = lopsided("");
    project.run("export . -o exact.png --map splat").succeeds();
    project.run("export . -o one --for unity").succeeds();
    project.run("export . -o four --for unity --tiles 2").succeeds();
    let [exact, one, second, all, north_east] = ["exact", "one/splat", "one/splat2", "four/splat", "four/splat_1_1"]
        .map(|stem| rgba(&project, &format!("{stem}.png")));
    assert_eq!([one.dimensions(), all.dimensions(), north_east.dimensions()], [(64, 64), (64, 64), (32, 32)]);
    assert_eq!([one[(0, 0)], one[(63, 0)], one[(63, 63)]], [exact[(0, 0)], exact[(64, 0)], exact[(64, 64)]]);
    assert_eq!([all[(31, 31)], all[(32, 32)], north_east[(0, 31)]], [exact[(32, 32)]; 3]);
    for (a, b) in one.pixels().zip(second.pixels()) {
        let total: u32 = a.0.iter().chain(&b.0).map(|&weight| u32::from(weight)).sum();
        assert_eq!(total, 255);
    }
}

#[test]
fn terrain3d_gets_its_control_map_a_neutral_alpha_and_the_names_of_files_that_exist() {
    let project = lopsided("");
    project.replace(
        "colour.wgsl",
        "s.uv.x, 3.0 * s.uv.y, 0.0, -1.0, 0.0, s.slope / 90.0",
        "0.0, f32(s.pos.y < 0.0), 0.0, 0.0, 0.0, 3.0",
    );
    for (tiles, suffix) in [(1, ""), (3, "_x0_y0")] {
        project.run(&format!("export . -o godot --for godot --tiles {tiles}")).succeeds();
        let control = red_of_exr(&project, &format!("godot/control{suffix}.exr")).unwrap();
        assert_eq!(control[0].to_bits(), 5 << 27 | 1 << 22 | 64 << 14);
        assert!(tiles > 1 || control[64 * 63].to_bits() == 5 << 27 | 5 << 22);
        assert_eq!(rgba(&project, &format!("godot/albedo{suffix}.png"))[(0, 0)].0, [128; 4]);
        let text = project.read("godot/import.txt");
        let named: Vec<_> = text
            .split_whitespace()
            .map(|word| word.trim_end_matches([',', '.']))
            .filter(|word| word.ends_with(".exr") || word.ends_with(".png"))
            .collect();
        assert!(named.len() == 3 && named.iter().all(|name| project.path("godot").join(name).exists()), "{text}");
    }
}

#[test]
fn terrain3d_gets_a_spacing_that_it_takes_and_regions_that_hold_the_land() {
    let project = lopsided(r#"(name: "sea", sea: (level: 2)),"#);
    let import = |flags: &str| {
        let said = project.run(&format!("export . -o godot --for godot {flags}")).succeeds().stderr;
        let import = project.json("godot/import.json")["import"].take();
        let fields = ["Vertex Spacing", "Import Scale", "Height of the sea", "Region Size"];
        (fields.map(|field| import[field].as_f64().unwrap()), said)
    };
    assert_near(&import("--set terrain.size=12000").0, &[12_000.0 / 127.0, 1.0, 2.0, 256.0], 1e-5);
    let (enlarged, said) = import("--set terrain.size=6.3");
    assert_near(&enlarged, &[0.25, 2.5, 5.0, 256.0], 1e-5);
    assert!(said.contains("2.5000 times its size"), "{said}");
    assert_near(&import("--set terrain.size=8191x9 --resolution 8192x10").0, &[1.0, 1.0, 2.0, 512.0], 1e-5);

    // Every tile starts on a region's corner.
    assert_near(&import("--set terrain.size=127x80 --tiles 2").0, &[1.0, 1.0, 2.0, 64.0], 1e-5);
    assert_eq!(
        ["x1_y0", "x1_y1"].map(|tile| rgba(&project, &format!("godot/albedo_{tile}.png")).dimensions()),
        [(64, 64), (64, 17)]
    );
    assert!(import("--set terrain.size=1088x9 --resolution 1088x10 --tiles 17").1.contains("places no tile beyond"));
}

#[test]
fn an_engine_folders_heightmap_comes_back_at_its_own_scale() {
    let project = lopsided("");
    for (flags, file) in [
        ("-o game --for unreal", "game/height.png"),
        ("-o game --for unity", "game/height.raw"),
        ("-o game --for godot", "game/height.exr"),
        ("-o game --for unreal --tiles 2", "game/height_x0_y0.png"),
        ("-o game --for unity --tiles 2", "game/height_0_1.raw"),
        ("-o game/h.r16 --tiles 2", "game/h_x0_y0.r16"),
    ] {
        let build = project.run(&format!("export . {flags} --json")).succeeds().json();
        let whole = project.export(&format!("--resolution {}", crate::support::stage(&build, "write")["width"]));
        _ = std::fs::remove_dir_all(project.path("back"));
        assert!(!project.run(&format!("new back --from {file}")).succeeds().stderr.contains("no size"), "{flags}");
        project.run("export back -o back.r32").succeeds();
        let back = project.grid("back.r32");
        assert_near(back.values(), Grid::from_fn(back.dims(), |column, row| whole.at(column, row)).values(), 1e-3);
        let size = f64::from(100.0 * back.dims().cells().x / whole.dims().cells().x);
        assert_near(&numbers(&project.json("back.r32.json")["size"]), &[size; 2], 1e-4);
    }
}

#[test]
fn an_engines_folder_that_is_named_like_a_file_is_warned_of_and_never_replaces_one() {
    let project = lopsided("");
    assert!(project.run("export . -o land.glb --for blender").succeeds().stderr.contains("this is a folder"));
    assert!(!project.run("export . -o land.v2 --for blender").succeeds().stderr.contains("warning"));
    project.write("taken", "mine");
    project.run("export . -o taken --for unreal").fails_saying(&["taken", "it is a file"]);
    assert_eq!(project.read("taken"), "mine");
}
