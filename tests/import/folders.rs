//! Folders as surveys deliver them: with other rasters, with many spellings of one system, and across 180°.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use talweg_fields::{Dims, Grid, Window};

use super::{ascii, info, lopsided, zipped};
use crate::support::{Outcome, Project, Running, assert_near, numbers, scene_of};

const TILE: Dims = Dims::square(16);

/// A project with `source.asc`, which is two tiles wide.
fn surveyed() -> Project {
    let project = Project::empty();
    project
        .write("source.asc", ascii("xllcorner 500000\nyllcorner 5200000\ncellsize 30", &lopsided(Dims::new(32, 16))));
    project.write("tiles/notes.txt", "");
    project
}

/// Writes the western (0) or eastern (1) half of `source.asc` to `name`. An item of `options` may contain spaces.
fn cut(project: &Project, half: usize, name: &str, options: &[&str]) {
    let mut command = std::process::Command::new("gdal_translate");
    command.args(["-srcwin", &(16 * half).to_string(), "0", "16", "16"]).args(options).args(["source.asc", name]);
    Outcome::of(command.current_dir(project.path(""))).succeeds();
}

#[track_caller]
fn assert_joined(project: &Project, case: &str) -> Value {
    let outcome = project.run("info tiles --json");
    assert_eq!(outcome.code, Some(0), "{case}: {}", outcome.stderr);
    let whole = info(project, "source.asc");
    let tiles = outcome.json()["heightmap"].take();
    for key in ["width", "height", "min", "max", "voids"] {
        assert!(!whole[key].is_null() && whole[key] == tiles[key], "{case}: {key} of {tiles}");
    }
    tiles
}

#[test]
fn quality_rasters_are_passed_over_and_rivals_are_refused_by_name() {
    let project = surveyed();
    let counts = ["-scale", "0", "1000", "0", "20"];
    for half in 0..2 {
        cut(&project, half, &format!("tiles/N46E00{half}_dem.tif"), &[]);
        cut(&project, half, &format!("tiles/N46E00{half}_num.tif"), &counts);
    }
    assert_joined(&project, "with counts");
    let [dem, num] = ["dem", "num"].map(|part| project.bytes(&format!("tiles/N46E000_{part}.tif")));
    project.write("tiles/N46E000.zip", zipped(&[("a/N46E000_dem.tif", &dem), ("a/N46E000_num.tif", &num)]).unwrap());
    assert_joined(&project, "with the archive that a tile came in");
    project.gdal("gdal_translate -scale 0 1000 0 1 source.asc tiles/watermask.tif");
    project.run("info tiles").fails_saying(&["watermask.tif", "covers the same ground"]);
    std::fs::rename(project.path("tiles/watermask.tif"), project.path("tiles/slope.tif")).unwrap();
    assert_joined(&project, "with one raster of slopes over both");
    cut(&project, 1, "tiles/N46E001_other.tif", &counts);
    project.run("info tiles").fails_saying(&["N46E001_other.tif", "covers the same ground as `N46E001_dem.tif`"]);
}

#[test]
fn one_system_is_one_however_it_is_spelt() {
    let project = surveyed();
    let lambert = "+proj=lcc +lat_0=46.5 +lon_0=3 +lat_1=44 +lat_2=49 +x_0=700000 +y_0=6600000 +ellps=GRS80";
    let utm = "+proj=tmerc +lon_0=9 +k=0.9996 +x_0=500000 +datum=WGS84";
    for (code, spelt) in [("EPSG:32632", utm), ("EPSG:2154", lambert), ("EPSG:25832", "EPSG:3044")] {
        cut(&project, 0, "tiles/a.tif", &["-a_srs", code]);
        cut(&project, 1, "tiles/b.tif", &["-a_srs", spelt, "-mo", "AREA_OR_POINT=Point"]);
        assert_joined(&project, spelt);
    }
    std::fs::remove_file(project.path("tiles/b.tif")).unwrap();
    // A `.prj` is in ESRI's dialect, and has no codes.
    for code in ["EPSG:2056", "EPSG:3413", "EPSG:27572", "EPSG:32632+5773"] {
        cut(&project, 0, "tiles/a.tif", &["-a_srs", code]);
        cut(&project, 1, "tiles/b.asc", &["-a_srs", code.split('+').next().unwrap()]);
        assert_joined(&project, code);
    }
    for other in ["EPSG:32633", "EPSG:25832", "EPSG:23032"] {
        cut(&project, 1, "tiles/b.asc", &["-a_srs", other]);
        project.run("info tiles").fails_saying(&["b.asc", "coordinate system is not that of `a.tif`"]);
    }
}

#[test]
fn tiles_meet_at_the_antimeridian() {
    let project = surveyed();
    let mercator_edge = 20_037_508.342_789_244;
    for (system, edge, side) in [("EPSG:4326", 180.0, 1.0), ("EPSG:3857", mercator_edge, 1000.0)] {
        for (half, name, west) in [(0, "tiles/b.tif", edge - side), (1, "tiles/a.tif", -edge)] {
            let corners = [west, side, west + side, 0.0].map(|number: f64| number.to_string());
            cut(
                &project,
                half,
                name,
                &[&["-a_srs", system, "-a_ullr"][..], &corners.each_ref().map(String::as_str)].concat(),
            );
        }
        assert_joined(&project, system);
    }
    // Tiles that go all the way round stay as they are.
    cut(&project, 0, "tiles/b.tif", &["-a_srs", "EPSG:4326", "-a_ullr", "-180", "89.5", "0", "89"]);
    cut(&project, 1, "tiles/a.tif", &["-a_srs", "EPSG:4326", "-a_ullr", "0", "89.5", "180", "89"]);
    project.run("new site --from tiles").succeeds();
    project.run("export site -o site.r32 --no-erosion").succeeds();
    assert_near(&project.floats("site.r32"), lopsided(Dims::new(32, 16)).values(), 1e-3);
}

#[test]
fn a_tile_that_is_replaced_by_one_of_the_same_size_and_time_gives_new_land() {
    let project = Project::empty();
    let terrain = r#"(name: "terrain", terrain: (size: 15, resolution: 16)),"#;
    project.write("scene.ron", scene_of(&format!(r#"{terrain} (name: "dem", heightmap: (file: "tiles")),"#)));
    let save = |height: f32| {
        // Past a megabyte, a file is not read at every check for changes.
        let padding = " ".repeat(1 << 20);
        project.write("tiles/a.asc", ascii("cellsize 1", &Grid::from_fn(TILE, |_, _| height)) + &padding);
        let file = File::options().write(true).open(project.path("tiles/a.asc")).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)).unwrap();
    };
    let cached = |words: &str| {
        let mut command = project.command(words);
        command.env("XDG_CACHE_HOME", project.path("cache"));
        command
    };
    let export = "export . -o out.r32";
    save(1.0);
    // A digest is kept only once the file system's clock has surely moved on.
    std::thread::sleep(Duration::from_millis(2100));
    Outcome::of(&mut cached(export)).succeeds();
    let watch = Running::start(&mut cached("export . -o live.r32 --watch --json"));
    watch.build(true);
    save(2.0);
    watch.build(true);
    assert_eq!(project.floats("live.r32")[0], 2.0);
    std::thread::sleep(Duration::from_millis(2100));
    Outcome::of(&mut cached(export)).succeeds();
    assert_eq!(project.grid("out.r32").cropped(Window::whole(TILE)).range(), (2.0, 2.0));
}

#[test]
fn ogr_puts_rivers_where_gdal_puts_the_land() {
    let project = Project::empty();
    let valley = Grid::from_fn(Dims::square(33), |x, y| 300.0 + 3.0 * (y as f32 - 16.0).abs() - 1.5 * x as f32);
    project.write("source.asc", ascii("xllcorner 500000\nyllcorner 1200000\ncellsize 30", &valley));
    let river = r#"(name: "creek", river: (points: [(-100, 0), (100, 0)])),"#;
    let terrain = r#"(name: "terrain", terrain: (size: 200, resolution: 17)),"#;
    project.write("scene.ron", scene_of(&format!(r#"{terrain} (name: "dem", heightmap: (file: "dem.tif")), {river}"#)));
    let systems = [
        ("dem.asc", "EPSG:32632"),
        ("dem.tif", "+proj=utm +zone=32 +south +ellps=intl +towgs84=-870,-98,-121"),
        ("dem.tif", "+proj=aea +lat_0=23 +lon_0=-96 +lat_1=29 +lat_2=45 +x_0=1000 +datum=NAD83 +units=us-ft"),
        ("dem.tif", "+proj=laea +lat_0=52 +lon_0=11 +ellps=GRS80 +pm=paris"),
        ("dem.tif", "+proj=stere +lat_0=-90 +lat_ts=-70 +lon_0=10 +datum=WGS84"),
        ("dem.tif", "+proj=somerc +lat_0=46 +lon_0=7 +x_0=600000 +y_0=200000 +ellps=bessel"),
    ];
    for (file, system) in systems {
        let mut translate = std::process::Command::new("gdal_translate");
        Outcome::of(translate.args(["-a_srs", system, "source.asc", file]).current_dir(project.path(""))).succeeds();
        project.run(&format!("export . --map rivers -o rivers.geojson --set dem.file={file}")).succeeds();
        let on_globe = project.gdal("ogr2ogr -f GeoJSON -t_srs EPSG:4326 /vsistdout/ rivers.geojson").json();
        let line = on_globe["features"][0]["geometry"]["coordinates"].as_array().unwrap();
        let outline = project.gdal(&format!("gdalinfo -json {file}")).json()["wgs84Extent"]["coordinates"][0].take();
        let [first, opposite] = [0, 2].map(|corner| numbers(&outline[corner]));
        let middle = [0, 1].map(|axis| first[axis].midpoint(opposite[axis]));
        println!("{system}");
        assert_near(&numbers(&line[line.len() / 2])[..2], &middle, 2e-3);
    }
    project.run("export . --map rivers -o rivers.geojson --set dem.file=source.asc").succeeds();
    assert!(project.gdal("ogrinfo -so -al rivers.geojson").stdout.contains("ENGCRS"));
}
