//! Samples that are missing, however that is marked.

use talweg_fields::Grid;

use super::{DIMS, ascii, imported, info};
use crate::support::{Project, assert_near};

#[test]
fn voids_are_counted_and_filled_with_the_slope_around_them() {
    let project = Project::empty();
    let plane = Grid::from_fn(DIMS, |column, row| (2 * column + row) as f32);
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
fn masks_alpha_missing_tiles_and_customary_values_all_mark_voids() {
    let project = Project::empty();
    let plane = Grid::from_fn(DIMS, |column, row| (900 + 2 * column + row) as f32);
    let holed = |void: f32| {
        Grid::from_fn(DIMS, |column, row| if column / 16 == 1 && row < 16 { void } else { plane.at(column, row) })
    };
    project.write("declared.asc", ascii("cellsize 5\nnodata_value 0", &holed(0.0)));
    project.write("zeros.asc", ascii("cellsize 5", &holed(0.0)));
    project.write("customary.asc", ascii("cellsize 5", &holed(-9999.0)));
    project.write("words.asc", ascii("cellsize 5\nNODATA_value null", &holed(-1.0)).replace("-1", "null"));
    project.write("signed.asc", ascii("cellsize 5", &holed(-32_768.0)));
    let tiled = "-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16";
    let conversions = [
        "-a_nodata none -mask mask,1 --config GDAL_TIFF_INTERNAL_MASK YES declared.asc mask.tif".to_owned(),
        "-a_nodata none -mask mask,1 --config GDAL_TIFF_INTERNAL_MASK NO declared.asc mask-file.tif".to_owned(),
        "-a_nodata none -ot UInt16 -b 1 -b mask,1 -co ALPHA=YES declared.asc alpha.tif".to_owned(),
        format!("{tiled} -co SPARSE_OK=YES declared.asc sparse.tif"),
        format!("{tiled} -co SPARSE_OK=YES zeros.asc sparse-undeclared.tif"),
        "-ot Int16 -a_scale 1 signed.asc undeclared.tif".to_owned(),
        "-ot Float32 -co COMPRESS=LERC declared.asc lerc.tif".to_owned(),
    ];
    let made = conversions.iter().inspect(|words| _ = project.gdal(&format!("gdal_translate {words}")));
    for file in made.filter_map(|words| words.split(' ').next_back()).chain(["customary.asc", "words.asc"]) {
        assert_eq!(info(&project, file)["voids"], 256, "{file}");
        assert_near(&imported(&project, file).0, plane.values(), 8.0);
    }
}

#[test]
fn a_real_depth_is_no_void_and_nor_is_a_missing_tile_of_sea() {
    let project = Project::empty();
    project
        .write("trench.asc", ascii("cellsize 500", &Grid::from_fn(DIMS, |column, _| 100.0 * column as f32 - 9999.0)));
    project.write("coast.asc", ascii("cellsize 5", &Grid::from_fn(DIMS, |column, _| column.saturating_sub(20) as f32)));
    project
        .gdal("gdal_translate -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co SPARSE_OK=YES coast.asc coast.tif");
    assert_eq!(["trench.asc", "coast.tif"].map(|file| info(&project, file)["voids"].as_u64()), [Some(0); 2]);
}
