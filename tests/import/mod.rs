//! Importing heightmaps. GDAL writes most of the files, from one lopsided grid.

mod encodings;
mod folders;
mod images;
mod models;
mod surveys;
mod units;
mod voids;

use std::io::Write;
use std::path::Path;

use proptest::prelude::*;
use talweg_fields::{Dims, Grid};
use talweg_formats::Dem;
use talweg_scene::components::Heightmap;

use crate::support::{Project, assert_near, elevation, numbers, seeded};

const DIMS: Dims = Dims::new(40, 24);

fn lopsided(dims: Dims) -> Grid {
    Grid::from_fn(dims, |column, row| (100 + 7 * column + 3 * row + column * row % 5) as f32)
}

fn ascii(header: &str, grid: &Grid) -> String {
    let line = |row| grid.row(row).iter().map(|value| format!("{value} ")).collect::<String>() + "\n";
    let Dims { columns, rows, .. } = grid.dims();
    format!("ncols {columns}\nnrows {rows}\n{header}\n{}", (0..rows).map(line).collect::<String>())
}

fn with_source() -> Project {
    let project = Project::empty();
    project.write("source.asc", ascii("xllcorner 500000\nyllcorner 4000000\ncellsize 30", &lopsided(DIMS)));
    project
}

/// The heights and the size of a new scene made from a file.
#[track_caller]
fn imported(project: &Project, file_and_flags: &str) -> (Vec<f32>, Vec<f64>) {
    _ = std::fs::remove_dir_all(project.path("new"));
    project.run(&format!("new new --from {file_and_flags}")).succeeds();
    project.run("export new -o h.r32 --no-erosion").succeeds();
    (project.floats("h.r32"), numbers(&project.json("h.r32.json")["size"]))
}

#[track_caller]
fn info(project: &Project, file_and_flags: &str) -> serde_json::Value {
    project.run(&format!("info {file_and_flags} --json")).succeeds().json()["heightmap"].take()
}

fn zipped(files: &[(&str, &[u8])]) -> anyhow::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

#[test]
fn files_with_no_scale_keep_their_values_say_so_and_take_flags() {
    let project = with_source();
    let grid = lopsided(DIMS);
    project.gdal("gdal_translate -ot UInt16 --config GDAL_PAM_ENABLED NO source.asc grey.png");
    project.gdal("gdal_translate -ot UInt16 -of ENVI source.asc grey.r16");
    project.gdal("gdal_translate -ot Float32 -of ENVI source.asc grey.r32");
    project.write(
        "swapped.raw",
        grid.values().iter().flat_map(|&height| (height as u16).to_be_bytes()).collect::<Vec<_>>(),
    );
    let floats = image::Rgb32FImage::from_fn(40, 24, |x, y| image::Rgb([grid.at(x as usize, y as usize); 3]));
    floats.save(project.path("grey.exr")).unwrap();
    let raw = "--raw-size 40x24";
    for file in [
        "grey.png",
        "grey.exr",
        &format!("grey.r16 {raw}"),
        &format!("grey.r32 {raw}"),
        &format!("swapped.raw {raw} --big-endian"),
    ] {
        assert_eq!(
            imported(&project, &format!("{file} --cell-size 2x3")),
            (grid.values().to_vec(), vec![78.0, 69.0]),
            "{file}"
        );
    }
    let said = project.run("new bare --from grey.png").succeeds().stderr;
    assert!(["Assumed", "--height-range", "--cell-size"].iter().all(|part| said.contains(part)), "{said}");
    let (heights, _) = imported(&project, "grey.png --size 500 --height-range -10..6543.5");
    assert_near(&heights, grid.map(|level| level / 10.0 - 10.0).values(), 1e-4);
    let noisy = (0..64 * 64_u32).flat_map(|at| (20_000 + 37 * (at % 64) as u16).to_be_bytes());
    project.write("noisy.r16", noisy.collect::<Vec<_>>());
    project.run("info noisy.r16").fails_saying(&["--big-endian"]);
}

#[test]
fn coloured_pixels_need_an_encoding_but_nearly_grey_ones_do_not() {
    let project = Project::empty();
    let save = |name: &str, pixel: fn(u8) -> [u8; 3]| {
        image::RgbImage::from_fn(3, 2, |x, _| image::Rgb(pixel(x as u8))).save(project.path(name)).unwrap()
    };
    save("tile.png", |x| [129, x, 64]);
    project.run("new new --from tile.png").fails_saying(&["tile.png", "terrarium", "terrain-rgb", "--encoding"]);
    assert!(!project.path("new").exists());
    assert_eq!(imported(&project, "tile.png --encoding Terrarium").0[..3], [256.25, 257.25, 258.25]);
    save("tile.png", |x| [1, 134 + x, 170]);
    assert_near(&imported(&project, "tile.png --encoding terrain-rgb").0[..3], &[1.0, 26.6, 52.2], 1e-4);
    save("grey.png", |x| [10 * x, 10 * x + 1, 10 * x]);
    assert_eq!(imported(&project, "grey.png").0[..3], [0.0, 10.0, 20.0]);
}

#[test]
fn smoothing_turns_terraces_back_into_a_slope() {
    let project = Project::empty();
    image::GrayImage::from_fn(64, 8, |x, _| image::Luma([((x + 2) / 5) as u8]))
        .save(project.path("steps.png"))
        .unwrap();
    let (heights, _) = imported(&project, "steps.png --smooth");
    assert_near(&heights[10..54], &(10..54).map(|x| x as f32 / 5.0).collect::<Vec<_>>(), 0.05);
}

#[test]
fn a_bad_file_gets_a_message_that_names_the_cause() {
    let project = with_source();
    project.gdal("gdal_translate -co COMPRESS=LZW source.asc whole.tif");
    project.gdal("gdal_translate -ot UInt16 source.asc whole.png");
    project.gdal("gdal_create -outsize 300000 300000 -co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=2048 -co BLOCKYSIZE=2048 huge.tif");
    project.run("new blank").succeeds();
    project.run("export blank -o whole.exr --resolution 33").succeeds();
    let cut = |name: &str| project.bytes(name).split_at(project.bytes(name).len() * 2 / 3).0.to_vec();
    let archive = zipped(&[("source.asc", &project.bytes("source.asc"))]).unwrap();
    let cases: [(&str, Vec<u8>, &[&str]); 17] = [
        ("cut.tif", cut("whole.tif"), &["cut short"]),
        ("cut.png", cut("whole.png"), &["cut short"]),
        ("cut.exr", cut("whole.exr"), &["cut short"]),
        ("cut.asc", cut("source.asc"), &["cut.asc:21:", "cut short", "960"]),
        ("cut.zip", archive[..archive.len() / 2].to_vec(), &["cut short"]),
        ("N00E000.hgt", vec![0; 1000], &["cut short"]),
        ("odd.r16", vec![0; 1000], &["--raw-size"]),
        ("png.tif", project.bytes("whole.png"), &["is a PNG"]),
        ("tif.r16", project.bytes("whole.tif"), &["is a TIFF"]),
        ("page.zip", b"<!DOCTYPE html>".to_vec(), &["web page"]),
        ("empty.png", Vec::new(), &["empty"]),
        ("huge.tif", project.bytes("huge.tif"), &["300000x300000", "262145"]),
        ("huge.asc", b"ncols 99999\nnrows 99999\ncellsize 1\n1 2".to_vec(), &["16385"]),
        ("comma.asc", b"ncols 2\nnrows 2\ncellsize 1\n1 2\n3,5 4".to_vec(), &["comma.asc:5:1", "decimal mark"]),
        ("alone.bil", vec![0; 8], &["alone.hdr"]),
        ("cut.dt0", b"UHL1".to_vec(), &["cut short"]),
        ("dem.img", vec![0; 8], &[".asc"]),
    ];
    for (name, bytes, causes) in cases {
        project.write(name, bytes);
        project.run(&format!("info {name}")).fails_saying(&[name]).fails_saying(causes);
    }
}

#[test]
fn a_stamp_is_placed_turned_scaled_feathered_and_blended_and_travels_with_the_pan() {
    let stamp = r#"(name: "stamp", heightmap: (file: "Ramp.asc", size: (50, 25), position: (25, -25))),"#;
    let project = Project::small(&elevation("5.0"), stamp);
    project.write("ramp.asc", "ncols 3\nnrows 2\ncellsize 1\n0 10 20\n0 10 20");
    let line = |flags: &str, row| project.export(flags).row(row)[3..].to_vec();
    assert_eq!(line("", 2), [5.0, 0.0, 5.0, 10.0, 15.0, 20.0]);
    assert_eq!(line("", 4), [5.0; 6]);
    assert_eq!(line("--set stamp.blend=max", 2), [5.0, 5.0, 5.0, 10.0, 15.0, 20.0]);
    assert_eq!(
        line("--set stamp.blend=add --set stamp.scale=2 --set stamp.offset=1", 2),
        [5.0, 6.0, 16.0, 26.0, 36.0, 46.0]
    );
    assert_eq!(line("--set stamp.feather=12.5", 2), [5.0, 5.0, 5.0, 10.0, 15.0, 5.0]);
    assert_eq!(line("--set terrain.pan=12.5,0", 2), [0.0, 5.0, 10.0, 15.0, 20.0, 5.0]);
    // Turned clockwise, the stamp's high east end points south.
    assert_eq!(line("--set stamp.rotation=90", 4), [5.0, 5.0, 20.0, 20.0, 20.0, 5.0]);
}

#[test]
fn a_heightmap_erodes_and_reloads_like_any_layer() {
    let project = with_source();
    project.run("new . --from source.asc --template valleys --size 100").succeeds();
    let few = "--resolution 24 --set erosion.droplets=500";
    assert_ne!(project.export(few), project.export(&format!("{few} --no-erosion")));
    let watching =
        crate::support::Running::start(&mut project.command("export . -o out.r32 --no-erosion --watch --json"));
    watching.build(true);
    project.replace("source.asc", "\n100 ", "\n55 ");
    watching.build(true);
    assert_eq!(project.floats("out.r32")[0], 55.0);
    project.run("export . -o source.r32").succeeds();
    project
        .run("export . -o source.r32 --set heightmap.file=source.r32 --set heightmap.raw_size=40x24")
        .fails_saying(&["built from it"]);
}

#[test]
fn an_export_comes_back_with_the_scale_recorded_beside_it() {
    let project = Project::small(&elevation("p.pos.x - 3.0 * p.pos.y"), "");
    project.run("export . -o h.r16 --resolution 9x5").succeeds();
    project.run("export . -o first.r32 --resolution 9x5").succeeds();
    let (heights, size) = imported(&project, "h.r16");
    assert_near(&heights, &project.floats("first.r32"), 0.5 * 400.0 / 65_535.0 + 1e-4);
    assert_eq!(size, [100.0; 2]);
}

#[test]
#[cfg(unix)]
fn a_file_with_a_backslash_in_its_name_gives_a_scene_that_opens() {
    let project = with_source();
    project.write("a\\b.asc", project.bytes("source.asc"));
    assert_eq!(imported(&project, "a\\b.asc").0, lopsided(DIMS).values());
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_damaged_ascii_grid_is_read_or_refused_at_a_place(start in 0..150_usize, len in 0..9_usize, inserted in "[-0-9.e \n]{0,5}|nan|dx 1|é") {
        let mut bytes = ascii("xllcorner 0\nyllcorner 0\ncellsize 5\nnodata_value 107", &lopsided(Dims::square(5))).into_bytes();
        bytes.splice(start..start + len, inserted.bytes());
        match Dem::decode(Path::new("a.asc"), &bytes, &Default::default(), &Heightmap::default(), &talweg_platform::storage()) {
            Ok(dem) => prop_assert!(dem.values.values().iter().all(|value| value.is_finite())),
            Err(fault) => prop_assert!(fault.place.is_some(), "{fault}"),
        }
    }
}
