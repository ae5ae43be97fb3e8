//! Heightmaps in. GDAL writes most of the files, from one lopsided grid.

use std::io::Write;
use std::path::Path;

use proptest::prelude::*;
use talweg_core::components::Heightmap;
use talweg_core::{Dims, Grid};
use talweg_formats::Survey;

use crate::support::{Project, assert_near, elevation, numbers, seeded};

const DIMS: Dims = Dims::new(40, 24);

fn lopsided(dims: Dims) -> Grid {
    Grid::from_fn(dims, |column, row| (100 + 7 * column + 3 * row + column * row % 5) as f32)
}

fn ascii(header: &str, grid: &Grid) -> String {
    let line = |row| grid.row(row).iter().map(|value| format!("{value} ")).collect::<String>() + "\n";
    let Dims { columns, rows } = grid.dims();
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

fn zipped(name: &str, bytes: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default())?;
    archive.write_all(bytes)?;
    Ok(archive.finish()?.into_inner())
}

#[test]
fn every_kind_of_geotiff_gives_its_own_grid_at_its_true_size() {
    let project = with_source();
    let kinds = [
        "-ot Int16 -co COMPRESS=LZW -co PREDICTOR=2",
        "-ot UInt16 -co ENDIANNESS=BIG -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co COMPRESS=LZW",
        "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=3 -co TILED=YES",
        "-ot Float64 -co BIGTIFF=YES -co COMPRESS=ZSTD",
        "-ot Int32 -mo AREA_OR_POINT=Point -b 1 -b 1 -co COMPRESS=PACKBITS",
        "-ot Int16 -scale 0 1 -20 -16 -a_scale 0.25 -a_offset 5",
    ];
    for options in kinds {
        project.gdal(&format!("gdal_translate -a_srs EPSG:32613 {options} source.asc DEM.TIF"));
        assert_eq!(imported(&project, "DEM.TIF"), (lopsided(DIMS).into_values(), vec![1170.0, 690.0]), "{options}");
    }
}

#[test]
fn degrees_feet_and_mercator_become_ground_metres() {
    let project = with_source();
    let size_of = |options: &str| {
        project.gdal(&format!("gdal_translate {options} source.asc dem.tif"));
        numbers(&project.run("info dem.tif --json").succeeds().json()["heightmap"]["cell_size"])
    };
    // At 60 degrees north, a degree is 55.80 km from west to east and 111.41 km from north to south.
    assert_near(&size_of("-a_srs EPSG:4326 -a_ullr 10 60.024 10.04 59.976"), &[55.80, 222.82], 0.01);
    assert_near(&size_of("-a_srs EPSG:2231"), &[9.144; 2], 0.001);
    assert_near(&size_of("-a_srs EPSG:3857 -a_ullr 0 8400938 4000 8398538"), &[50.13, 50.04], 0.01);
    project.write("geographic.asc", ascii("XLLCENTER 10\nYllCenter 59.9885\nCELLSIZE 0.001", &lopsided(DIMS)));
    let outcome = project.run("info geographic.asc --json").succeeds();
    assert_near(&numbers(&outcome.json()["heightmap"]["cell_size"]), &[55.80, 111.41], 0.01);
    assert!(outcome.stderr.contains("taken to be in degrees"), "{}", outcome.stderr);
}

#[test]
fn a_geotiff_goes_out_where_it_came_in() {
    let project = with_source();
    for options in ["-a_srs EPSG:32613", "-a_srs EPSG:4326 -a_ullr 10 60 10.04 59.9 -mo AREA_OR_POINT=Point"] {
        project.gdal(&format!("gdal_translate {options} source.asc dem.tif"));
        imported(&project, "dem.tif");
        project.run("export new -o out.tif").succeeds();
        let [before, after] = ["dem", "out"].map(|name| project.gdal(&format!("gdalinfo -json {name}.tif")).json());
        assert_eq!(before["coordinateSystem"], after["coordinateSystem"]);
        assert_near(&numbers(&after["geoTransform"]), &numbers(&before["geoTransform"]), 1e-7);

        // A turned and moved heightmap still has each height at its own place on the map.
        project.run("export new -o turned.tif --set heightmap.rotation=180").succeeds();
        let corner = numbers(&before["geoTransform"]);
        let (x, y) = (corner[0] + 2.5 * corner[1], corner[3] + 1.5 * corner[5]);
        let found = project.gdal(&format!("gdallocationinfo -valonly -geoloc turned.tif {x} {y}"));
        assert_eq!(found.stdout.trim().parse(), Ok(lopsided(DIMS).at(2, 1)));
    }
}

#[test]
fn voids_are_counted_and_filled_with_the_slope_around_them() {
    let (project, plane) = (Project::empty(), Grid::from_fn(DIMS, |column, row| (2 * column + row) as f32));
    let is_void = |column, row| (8..30).contains(&column) && (5..18).contains(&row);
    let holed = Grid::from_fn(DIMS, |column, row| if is_void(column, row) { -9999.1 } else { plane.at(column, row) });
    project.write("holed.asc", ascii("xllcorner 0\nyllcorner 0\ncellsize 5\nNODATA_value -9999.1", &holed));
    project.gdal("gdal_translate holed.asc holed.tif");
    project.gdal("gdalwarp -dstnodata nan holed.tif nan.tif");
    for file in ["holed.asc", "holed.tif", "nan.tif"] {
        let outcome = project.run(&format!("info {file} --json")).succeeds();
        assert!(outcome.json()["heightmap"]["voids"] == 286 && outcome.stderr.contains("warning: 286 of"), "{file}");
        assert_near(&imported(&project, file).0, plane.values(), 0.25);
    }
}

#[test]
fn an_srtm_tile_is_placed_by_its_name_zipped_or_not() {
    let (project, grid) = (Project::empty(), lopsided(Dims::square(31)));
    let bytes: Vec<u8> = grid.values().iter().flat_map(|&height| (height as i16).to_be_bytes()).collect();
    project.write("s61w010.HGT", &bytes);
    project.write("download.zip", zipped("tiles/S61W010.hgt", &bytes).unwrap());
    for file in ["s61w010.HGT", "download.zip"] {
        let (heights, size) = imported(&project, file);
        assert_eq!(heights, grid.values());
        assert_near(&size, &[54_955.0, 111_421.0], 5.0);
        project.run("export new -o out.tif").succeeds();
        let corner = numbers(&project.gdal("gdalinfo -json out.tif").json()["geoTransform"]);
        assert_near(&[corner[0], corner[3]], &[-10.0 - 1.0 / 60.0, -60.0 + 1.0 / 60.0], 1e-6);
    }
}

#[test]
fn files_with_no_scale_keep_their_values_say_so_and_take_flags() {
    let (project, grid) = (with_source(), lopsided(DIMS));
    project.gdal("gdal_translate -ot UInt16 source.asc grey.png");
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
    assert!(project.run("info noisy.r16").succeeds().stderr.contains("--big-endian"));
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
    project.gdal("gdal_create -outsize 20000 20000 -co SPARSE_OK=YES -co TILED=YES huge.tif");
    project.run("new blank").succeeds();
    project.run("export blank -o whole.exr --resolution 33").succeeds();
    let cut = |name: &str| project.bytes(name).split_at(project.bytes(name).len() * 2 / 3).0.to_vec();
    let archive = zipped("source.asc", &project.bytes("source.asc")).unwrap();
    let cases: [(&str, Vec<u8>, &[&str]); 15] = [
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
        ("huge.tif", project.bytes("huge.tif"), &["20000x20000", "16385"]),
        ("huge.asc", b"ncols 99999\nnrows 99999\ncellsize 1\n1 2".to_vec(), &["16385"]),
        ("comma.asc", b"ncols 2\nnrows 2\ncellsize 1\n1 2\n3,5 4".to_vec(), &["comma.asc:5:1", "decimal mark"]),
        ("dem.bil", vec![0; 8], &[".asc"]),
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
    // Turned clockwise, its high east end points south.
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

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_damaged_ascii_grid_is_read_or_refused_at_a_place(start in 0..150_usize, len in 0..9_usize, inserted in "[-0-9.e \n]{0,5}|nan|dx 1|é") {
        let mut bytes = ascii("xllcorner 0\nyllcorner 0\ncellsize 5\nnodata_value 107", &lopsided(Dims::square(5))).into_bytes();
        bytes.splice(start..start + len, inserted.bytes());
        match Survey::decode(Path::new("a.asc"), &bytes, (&Heightmap::default()).into()) {
            Ok(survey) => prop_assert!(survey.values.values().iter().all(|value| value.is_finite())),
            Err(fault) => prop_assert!(fault.place.is_some(), "{fault}"),
        }
    }
}
