//! Files that are read by window, against the same heights read whole.

use talweg_fields::{Dims, Grid};

use crate::support::{Project, Running, largest_difference, scene_of};

/// A project with `whole.tif`, whose cells are 2 m, and a scene that names that file.
fn surveyed(dims: Dims, is_void: impl Fn(usize, usize) -> bool + Sync) -> Project {
    let project = Project::empty();
    let height = |x: usize, y: usize| {
        300.0 + 40.0 * (0.011 * x as f32).sin() * (0.017 * y as f32).cos() + ((x * 7 + y * y) % 5) as f32 * 0.01
    };
    project.write(
        "whole.flt",
        bytemuck::cast_slice(Grid::from_fn(dims, |x, y| if is_void(x, y) { -9999.0 } else { height(x, y) }).values()),
    );
    let Dims { columns, rows, .. } = dims;
    project.write("whole.hdr", format!("ncols {columns}\nnrows {rows}\nxllcorner 500000\nyllcorner 5000000\ncellsize 2\nnodata_value -9999\nbyteorder lsbfirst\n"));
    project.gdal("gdal_translate -a_srs EPSG:32632 whole.flt whole.tif");
    let size = 2.0 * dims.cells();
    project.write("scene.ron", scene_of(&format!(r#"(name: "terrain", terrain: (size: ({}, {}), resolution: 257)), (name: "dem", heightmap: (file: "whole.tif")),"#, size.x, size.y)));
    project
}

fn cut(project: &Project, tiles: &[(&str, &str)]) {
    project.write("tiles/notes.txt", "");
    for (name, options) in tiles {
        project.gdal(&format!("gdal_translate -srcwin {options} whole.tif tiles/{name}"));
    }
}

fn heights(project: &Project, more: &str) -> Vec<f32> {
    project.run(&format!("export . -o out.r32 {more}")).succeeds();
    project.floats("out.r32")
}

const QUARTERS: [(&str, &str); 4] = [
    ("d.tif", "0 0 350 300 -co TILED=YES -co BLOCKXSIZE=64 -co BLOCKYSIZE=48 -co COMPRESS=DEFLATE -co PREDICTOR=3"),
    ("c.TIF", "349 0 351 300 -of GTiff -co COMPRESS=LZW"),
    ("b.tif", "0 300 350 400 -co BLOCKYSIZE=400 -co ENDIANNESS=BIG"),
    ("a.tif", "350 300 350 400 -co TILED=YES -co COMPRESS=LERC"),
];

#[test]
fn a_folder_of_tiles_is_the_file_that_they_were_cut_from() {
    let project = surveyed(Dims::square(700), |_, _| false);
    cut(&project, &QUARTERS);
    for placing in [
        "",
        "--resolution 700",
        "--set dem.rotation=33 --set dem.size=900 --set dem.feather=50 --set dem.height_unit=feet",
    ] {
        assert!(
            heights(&project, placing) == heights(&project, &format!("{placing} --set dem.file=tiles")),
            "{placing}"
        );
    }
    let [whole, tiles] = ["whole.tif", "tiles"]
        .map(|name| project.run(&format!("info {name} --json")).succeeds().json()["heightmap"].take());
    assert_eq!(whole, tiles);
    project.run("new site --from tiles").succeeds();
    project.run("export site -o site.tif --no-erosion").succeeds();
    let corners = |name: &str| project.gdal(&format!("gdalinfo -json {name}")).json()["cornerCoordinates"].take();
    assert!(corners("site.tif") == corners("whole.tif") && !project.path("site/tiles").exists());
}

#[test]
fn tiles_of_other_formats_join_too_and_a_change_to_one_is_seen() {
    let project = surveyed(Dims::square(90), |_, _| false);
    cut(
        &project,
        &[("west.asc", "0 0 45 90 -co SIGNIFICANT_DIGITS=9"), ("east.asc", "45 0 45 90 -co SIGNIFICANT_DIGITS=9")],
    );
    let expected = heights(&project, "");
    let watch = Running::start(&mut project.command("export . -o out.r32 --set dem.file=tiles --watch --json"));
    watch.build(true);
    assert!(project.floats("out.r32") == expected);
    project.write("tiles/west.asc", project.read("tiles/west.asc").replacen(" 300", " 900", 1));
    watch.build(true);
    assert!(project.floats("out.r32")[0] > 899.0);
}

#[test]
fn a_tiff_past_the_limit_of_a_whole_grid_is_read_by_window() {
    let project = surveyed(Dims::new(20_001, 40), |_, _| false);
    assert_eq!(project.run("info whole.tif --json").succeeds().json()["heightmap"]["width"], 20_001);
    // The scene covers ten metres on either side of the file's middle.
    let found = heights(&project, "--set terrain.size=20x78 --resolution 11x40");
    let expected: Vec<_> =
        project.floats("whole.flt").chunks(20_001).flat_map(|row| row[9995..10_006].to_vec()).collect();
    crate::support::assert_near(&found, &expected, 1e-3);
    assert_eq!(heights(&project, "--resolution 10001x2")[10_000], project.floats("whole.flt")[20_000]);
}

#[test]
fn voids_and_missing_tiles_are_filled_smoothly_and_alike_in_any_window() {
    let project = surveyed(Dims::square(700), |x, y| (240..280).contains(&x) && (100..290).contains(&y));
    cut(&project, &QUARTERS[..3]);
    assert!(
        project
            .run("info tiles")
            .succeeds()
            .stderr
            .contains(&format!("{} of its 490000 samples are voids", 40 * 190 + 350 * 400))
    );
    let all = project.export("--set dem.file=tiles --resolution 700");
    let read_whole = project.export("--resolution 700");
    let north = talweg_fields::Window::spanning(0..700, 0..300);
    assert!(largest_difference(&all.cropped(north), &read_whole.cropped(north)) < 0.5);
    let steps = Grid::from_fn(Dims::square(699), |x, y| {
        (all.at(x + 1, y) - all.at(x, y)).abs().max((all.at(x, y + 1) - all.at(x, y)).abs())
    });
    assert!(steps.range().1 < 1.5, "{:?}", steps.range());
    let middle = project.export("--set dem.file=tiles --set terrain.size=402 --resolution 202");
    assert!(largest_difference(&middle, &all.cropped(talweg_fields::Window::spanning(249..451, 249..451))) < 1e-3);
}

#[test]
fn tiles_that_do_not_belong_together_are_refused_by_name() {
    let project = surveyed(Dims::square(90), |_, _| false);
    cut(&project, &[]);
    project.run("info tiles").fails_saying(&["tiles", "no survey tiles"]);
    for (options, cause) in [
        ("-outsize 20 40", "do not line up with those of `a.tif`"),
        ("-a_srs EPSG:32633", "coordinate system is not that of `a.tif`"),
    ] {
        cut(&project, &[("a.tif", "0 0 45 90"), ("b.tif", &format!("45 0 45 90 {options}"))]);
        project.run("check . --set dem.file=tiles").fails_saying(&["b.tif", cause]);
    }
    cut(&project, &[("b.tif", "45 0 45 90")]);
    project.write("tiles/b.tif", &project.bytes("tiles/b.tif")[..5000]);
    project.run("export . -o out.r32 --set dem.file=tiles").fails_saying(&["b.tif", "cut short"]);
}
