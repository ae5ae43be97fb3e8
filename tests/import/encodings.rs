//! The ways in which a file can hold the same heights.

use talweg_core::hash_u32;
use talweg_fields::{Dims, Grid};

use super::{DIMS, ascii, imported, info, lopsided, with_source, zipped};
use crate::support::{Project, assert_near, numbers};

#[test]
fn every_kind_of_geotiff_gives_its_own_grid_at_its_true_size() {
    let project = with_source();
    let kinds = [
        "-ot Int16 -co COMPRESS=LZW -co PREDICTOR=2",
        "-ot UInt16 -co ENDIANNESS=BIG -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co COMPRESS=LZW",
        "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=3 -co TILED=YES",
        "-ot Float64 -co BIGTIFF=YES -co COMPRESS=ZSTD",
        "-ot Int32 -mo AREA_OR_POINT=Point -b 1 -b 1 -co COMPRESS=PACKBITS",
        "-ot Float32 -co COMPRESS=LERC",
        "-ot Int16 -co COMPRESS=LERC_DEFLATE -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16",
        "-ot Float64 -co COMPRESS=LERC_ZSTD -b 1 -b 1",
        "-ot Float32 -co COMPRESS=LZMA -co BLOCKYSIZE=5",
        "-ot Float64 -co COMPRESS=LZW -co PREDICTOR=3 -b 1 -b 1",
        "-ot Float32 -co COMPRESS=ZSTD -co PREDICTOR=2 -co ENDIANNESS=BIG -b 1 -b 1 -co INTERLEAVE=BAND",
        "-ot UInt16 -co NBITS=11",
        "-ot Float32 -co NBITS=16",
        "-of COG -co OVERVIEW_COUNT=1",
        "-a_srs EPSG:32613+5703 -ot Int16 -scale 0 1 -20 -16 -a_scale 0.25 -a_offset 5",
        "-ot Int16 -scale 0 1 -20 -16 -a_scale 0.25 -a_offset 5",
    ];
    for options in kinds {
        project.gdal(&format!("gdal_translate -a_srs EPSG:32613 {options} source.asc DEM.TIF"));
        assert_eq!(imported(&project, "DEM.TIF"), (lopsided(DIMS).into_values(), vec![1170.0, 690.0]), "{options}");
    }
}

#[test]
fn lzw_is_read_whatever_its_strips_end_with() {
    // Long runs fill a row exactly, or leave a code half spelt out at the end of a strip.
    let project = Project::empty();
    for seed in 0..6 {
        let grid = Grid::from_fn(Dims::new(257, 300), |column, row| {
            (hash_u32((column / 40 + row / (seed + 1)) as u32) % 3) as f32
        });
        project.write("runs.asc", ascii("cellsize 1", &grid));
        project.gdal(&format!(
            "gdal_translate -co COMPRESS=LZW -co BLOCKYSIZE={} -ot Int16 runs.asc runs.tif",
            1 + 60 * seed
        ));
        assert_near(&[info(&project, "runs.tif")["mean"].as_f64().unwrap()], &[grid.mean()], 1e-6);
    }

    // One strip of 10, 20, 30 and 40 in nine-bit codes, after a clear code and with no end code.
    let codes = [256_u64, 10, 20, 30, 40].iter().fold(0, |bits, code| bits << 9 | code) << 19;
    let tags = [(256_u16, 2_u32), (257, 2), (258, 8), (259, 5), (262, 1), (273, 8), (278, 2), (279, 6)];
    let entries = tags
        .iter()
        .flat_map(|(tag, value)| [&tag.to_le_bytes()[..], &[3, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
    project.write(
        "open.tif",
        [&b"II*\0\x10\0\0\0"[..], &codes.to_be_bytes(), &[8, 0], &entries.collect::<Vec<_>>(), &[0; 4]].concat(),
    );
    assert_eq!(imported(&project, "open.tif").0, [10.0, 20.0, 30.0, 40.0]);
}

#[test]
fn a_header_beside_the_samples_gives_their_layout_in_an_archive_too() {
    let project = with_source();
    let expected = (lopsided(DIMS).into_values(), vec![1170.0, 690.0]);
    for (options, name) in [
        ("-of EHdr -ot Int16", "a.bil"),
        ("-of EHdr -ot Float32", "b.flt"),
        ("-of EHdr -ot UInt16 -b 1 -b 1", "C.BIL"),
        ("-of ENVI -ot Float64 -b 1 -b 1 -co INTERLEAVE=BIP", "d.bip"),
        ("-of ENVI -ot Int32 -b 1 -b 1", "e.bsq"),
    ] {
        project.gdal(&format!("gdal_translate -a_srs EPSG:32613 {options} source.asc {name}"));
        assert_eq!(imported(&project, name), expected, "{options}");
        project.run("export new -o out.tif").succeeds();
        let written = project.gdal("gdalinfo -json out.tif").json();
        assert_near(&numbers(&written["geoTransform"]), &[500_000.0, 30.0, 0.0, 4_000_720.0, 0.0, -30.0], 1e-6);
        assert!(written["coordinateSystem"]["wkt"].as_str().unwrap().contains("13N"), "{written}");
    }
    project.write(
        "all.zip",
        zipped(&[("x/a.bil", &project.bytes("a.bil")), ("x/A.HDR", &project.bytes("a.hdr"))]).unwrap(),
    );
    assert_eq!(imported(&project, "all.zip"), expected);

    project.write("old.bil", [-3_i16, 2, -9999, 4].map(i16::to_be_bytes).as_flattened());
    project.write("old.hdr", "\u{feff}BYTEORDER  M\r\nNROWS 2\r\nNCOLS 2\r\nNBITS 16\r\nNODATA -9999\r\n");
    assert_eq!(["min", "max", "voids"].map(|key| info(&project, "old.bil")[key].as_f64()), [-3.0, 4.0, 1.0].map(Some));
    project.replace("old.hdr", "NCOLS 2", "NCOLS 2,5");
    project.run("info old.bil").fails_saying(&["old.hdr:3:7", "expected a number"]);
}

#[test]
fn dted_has_its_depths_voids_and_narrower_columns_in_the_north() {
    let project = Project::empty();
    let mut grid = lopsided(Dims::new(61, 121)).map(|height| height - 400.0);
    grid.values_mut()[500] = -32_767.0;
    project
        .write("source.asc", ascii("xllcenter -9\nyllcenter 61\ndx 0.0166666666666667\ndy 0.00833333333333333", &grid));
    project.gdal("gdal_translate -of DTED -ot Int16 -a_srs EPSG:4326 source.asc n61.dt0");
    let (heights, size) = imported(&project, "n61.dt0");
    assert!(heights[..500] == grid.values()[..500] && heights[501..] == grid.values()[501..]);
    assert_near(&size, &[53_266.0, 111_437.0], 20.0);
    assert_eq!(info(&project, "n61.dt0")["voids"], 1);
}

#[test]
fn an_srtm_tile_is_placed_by_its_name_zipped_or_not() {
    let project = Project::empty();
    let grid = lopsided(Dims::square(31));
    let bytes: Vec<u8> = grid.values().iter().flat_map(|&height| (height as i16).to_be_bytes()).collect();
    project.write("s61w010.HGT", &bytes);
    project.write("download.zip", zipped(&[("tiles/S61W010.hgt", &bytes)]).unwrap());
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
fn a_northern_srtm_tile_may_have_half_the_columns() {
    let project = Project::empty();
    project.write("N61E008.hgt", vec![1; 2 * 1801 * 3601]);
    assert_near(&numbers(&info(&project, "N61E008.hgt")["cell_size"]), &[29.59, 30.95], 0.01);
}

#[test]
fn a_layered_exr_gives_its_colour_and_its_alpha_marks_voids() {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
    let project = Project::empty();
    let grid = lopsided(DIMS);
    let alpha = Grid::from_fn(DIMS, |column, row| f32::from([column, row] != [9, 9]));
    let channel = |(name, grid): (&str, &Grid)| {
        AnyChannel::new(&*format!("ViewLayer.Combined.{name}"), FlatSamples::F32(grid.values().to_vec()))
    };
    let channels =
        AnyChannels::sort([("A", &alpha), ("B", &grid), ("G", &grid), ("R", &grid)].into_iter().map(channel).collect());
    Image::from_channels((40, 24), channels).write().to_file(project.path("render.exr")).unwrap();
    assert_near(&imported(&project, "render.exr").0, grid.values(), 4.0);
    assert_eq!(info(&project, "render.exr")["voids"], 1);
}

#[test]
fn a_raw_file_of_another_type_is_told_by_its_look_and_read_by_its_flag() {
    let project = Project::empty();
    let hills =
        Grid::from_fn(Dims::square(48), |x, y| (100.0 * (x as f32 / 9.0).sin() * (y as f32 / 7.0).cos()).round());
    type Encode = fn(f32) -> Vec<u8>;
    let kinds: [(&str, &str, f32, Encode); 6] = [
        ("signed 16-bit", "i16", 0.0, |height| (height as i16).to_le_bytes().into()),
        ("8-bit", "u8", 120.0, |height| vec![height as u8]),
        ("signed 8-bit", "i8", 0.0, |height| vec![height as i8 as u8]),
        ("32-bit float", "f32", 0.3, |height| height.to_le_bytes().into()),
        ("signed 32-bit", "i32", 0.0, |height| (height as i32).to_le_bytes().into()),
        ("64-bit float", "f64", 0.3, |height| f64::from(height).to_le_bytes().into()),
    ];
    for (look, flag, lift, bytes_of) in kinds {
        let heights = hills.map(|height| height + lift);
        project.write("land.raw", heights.values().iter().copied().flat_map(bytes_of).collect::<Vec<_>>());
        let said = project.run("info land.raw").fails_saying(&["land.raw"]).stderr;
        assert!(said.contains(&format!("looks like {look}")) && said.contains(&format!("--raw-type {flag}")), "{said}");
        assert_eq!(imported(&project, &format!("land.raw --raw-type {flag}")).0, heights.values());
    }
    for (lift, gain) in [(100.0, 327.0), (100.0, 1.0), (500.0, 60.0)] {
        project.write(
            "land.raw",
            hills
                .values()
                .iter()
                .flat_map(|height| (((height + lift) * gain) as u16).to_le_bytes())
                .collect::<Vec<_>>(),
        );
        assert!(!project.run("info land.raw").succeeds().stderr.contains("warning"), "{gain}");
    }
}

#[test]
fn floats_that_only_pass_for_a_square_of_integers_are_refused_and_a_hill_that_fades_out_is_not() {
    let project = Project::empty();
    let oblong =
        Grid::from_fn(Dims::new(64, 32), |x, y| 300.0 + 100.0 * (x as f32 / 9.0).sin() * (y as f32 / 7.0).cos());
    project.write("oblong.raw", bytemuck::cast_slice(oblong.values()));
    project.run("info oblong.raw").fails_saying(&["--raw-type", "--raw-size"]);
    assert_eq!(imported(&project, "oblong.raw --raw-type f32 --raw-size 64x32").0, oblong.values());

    let hill =
        Grid::from_fn(Dims::square(64), |x, y| 90.0 * (-(x as f32 - 32.0).hypot(y as f32 - 32.0).powi(2) / 16.0).exp());
    project.write("hill.r32", bytemuck::cast_slice(hill.values()));
    assert!(!project.run("info hill.r32").succeeds().stderr.contains("warning"));
}
