//! How large and how high a survey is, and where it lies.

use talweg_fields::{Dims, Grid};

use super::{DIMS, ascii, imported, info, lopsided, with_source};
use crate::support::{Project, Running, assert_near, numbers};

const US_FOOT: f32 = 1200.0 / 3937.0;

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
fn cells_are_measured_on_the_ground_in_every_cylindrical_and_polar_projection_and_on_any_body() {
    let project = with_source();
    project.gdal("gdal_translate source.asc dem.tif");
    for (system, radius_km, latitude) in [
        ("EPSG:3395", None, 60.0),
        ("EPSG:3994", None, -55.0),
        ("+proj=merc +lat_ts=30 +y_0=900000 +datum=WGS84 +units=ft", None, 60.0),
        ("EPSG:4087", None, 60.0),
        ("EPSG:6933", None, 60.0),
        ("EPSG:3413", None, 60.0),
        ("EPSG:3031", None, -85.0),
        ("+proj=longlat +R=1737400", Some(1737.4), 20.0),
        ("+proj=eqc +lat_ts=15 +R=3396190", Some(3396.19), 40.0),
        ("+proj=stere +lat_0=-90 +R=1737400", Some(1737.4), -70.0),
    ] {
        // GDAL says where the middle of the grid and two of its neighbours are, on a map that is true around it.
        let body = radius_km.map_or("+datum=WGS84".to_owned(), |radius: f64| format!("+R={}", 1000.0 * radius));
        let as_wkt = std::process::Command::new("gdalsrsinfo").args(["--single-line", "-o", "wkt2", system]).output();
        project.write("map.txt", as_wkt.unwrap().stdout.trim_ascii());
        project.write("true.txt", format!("+proj=aeqd +lat_0={latitude} +lon_0=20 {body}"));
        let transform = |way: &str, x: f64, y: f64| {
            project.write("point.txt", format!("{x} {y}\n"));
            let mut command = std::process::Command::new("gdaltransform");
            command
                .args(way.split(' '))
                .current_dir(project.path(""))
                .stdin(std::fs::File::open(project.path("point.txt")).unwrap());
            let printed = crate::support::Outcome::of(&mut command).succeeds().stdout;
            printed.split(' ').take(2).map(|word| word.parse().unwrap()).collect::<Vec<f64>>()
        };
        let middle = transform("-s_srs true.txt -t_srs map.txt", 0.0, 0.0);
        let cell = if system.contains("longlat") { 1e-3 } else { 30.0 };
        let ground = |dx: f64, dy: f64| {
            transform("-s_srs map.txt -t_srs true.txt", middle[0] + dx, middle[1] + dy)
                .iter()
                .map(|part| part * part)
                .sum::<f64>()
                .sqrt()
        };
        let x = middle[0];
        let y = middle[1];
        let expected = [ground(cell, 0.0), ground(0.0, cell)];
        let corners = format!("{} {} {} {}", x - 20.0 * cell, y + 12.0 * cell, x + 20.0 * cell, y - 12.0 * cell);
        for file in ["placed.tif", "placed.asc"] {
            project.gdal(&format!("gdal_translate -a_srs map.txt -a_ullr {corners} dem.tif {file}"));
            let found = numbers(&info(&project, file)["cell_size"]);
            assert!(
                (0..2).all(|axis| (found[axis] / expected[axis] - 1.0).abs() < 0.006),
                "{system} in {file}: {found:?}, not {expected:?}"
            );
        }
    }
    project.gdal("gdal_translate -a_srs ESRI:54008 dem.tif sinusoidal.tif");
    assert!(project.run("info sinusoidal.tif").succeeds().stderr.contains("distorts"));
}

#[test]
fn heights_in_feet_become_metres_wherever_that_is_said() {
    let project = with_source();
    let unit = |name: &str| {
        format!(r#"<PAMDataset><PAMRasterBand band="1"><UnitType>{name}</UnitType></PAMRasterBand></PAMDataset>"#)
    };
    for (name, word) in [("aux", "ft"), ("small", "Centimetre")] {
        project.write(&format!("{name}.asc"), project.bytes("source.asc"));
        project.write(&format!("{name}.asc.aux.xml"), unit(word));
    }
    project.gdal("gdal_translate aux.asc band.tif");
    project.gdal("gdal_translate -a_srs EPSG:26913+6360 source.asc vertical.tif");
    project.gdal("gdal_translate -a_srs EPSG:26913+8228 -co GEOTIFF_VERSION=1.0 source.asc keyed.tif");
    project.gdal("gdal_translate -a_srs EPSG:26913+6360 source.asc prj.asc");
    project.write("arc.asc", project.bytes("source.asc"));
    project.write("ARC.PRJ", "Projection    UTM\r\nZone          13\r\nZunits        FEET\r\nUnits         METERS\r\n");
    for (file, meters) in [
        ("band.tif", 0.3048),
        ("aux.asc", 0.3048),
        ("small.asc", 0.01),
        ("vertical.tif", US_FOOT),
        ("keyed.tif", 0.3048),
        ("prj.asc", US_FOOT),
        ("arc.asc", 0.3048),
        ("source.asc --height-unit FT", 0.3048),
        ("band.tif --height-unit meters", 1.0),
    ] {
        let (heights, size) = imported(&project, file);
        assert_near(&heights, lopsided(DIMS).map(|height| height * meters).values(), 1e-4);
        assert_eq!(size, [1170.0, 690.0], "{file}");
    }
}

#[test]
fn cells_in_feet_make_an_import_assume_heights_in_feet_and_say_so() {
    let project = with_source();
    for file in ["plane.tif", "plane.asc"] {
        project.gdal(&format!("gdal_translate -a_srs EPSG:2231 source.asc {file}"));
        assert!(info(&project, file)["assumptions"][0].as_str().unwrap().contains("taken to be in us-feet"));
        let (heights, size) = imported(&project, file);
        assert_near(&[heights[0], size[0] as f32], &[100.0 * US_FOOT, 1170.0 * US_FOOT], 1e-3);
        assert!(!project.run("check new").succeeds().stderr.contains("warning"));
    }
    project.gdal("gdal_translate -a_srs EPSG:2231+5703 source.asc metres.tif");
    assert_eq!(info(&project, "metres.tif")["min"], 100.0);
}

#[test]
fn an_old_scene_that_was_fitted_to_a_files_bare_numbers_keeps_its_land_by_explicit_settings() {
    let project = with_source();
    project.gdal("gdal_translate -a_srs EPSG:26913+6360 source.asc feet.tif");
    project.gdal("gdal_translate -a_srs EPSG:2231 source.asc plane.asc");
    project.gdal("gdal_translate -a_srs EPSG:3395 -a_ullr 0 8400720 1200 8400000 source.asc mercator.tif");
    project.gdal("gdal_translate -ot UInt16 -co WORLDFILE=YES -a_ullr 0 48 80 0 source.asc world.png");
    for (fields, meters, added) in [
        (r#"file: "feet.tif""#, US_FOOT, ""),
        (r#"file: "feet.tif", scale: 0.3048"#, 0.3048, r#", height_unit: "metres""#),
        (r#"file: "feet.tif", scale: 2, height_unit: "us-feet""#, 2.0 * US_FOOT, ""),
        (r#"file: "plane.asc""#, 1.0, ", size: (1170, 690)"),
        (r#"file: "mercator.tif""#, 1.0, ", size: (1170, 690)"),
        (r#"file: "world.png""#, 1.0, ", size: (1170, 690)"),
    ] {
        let terrain = r#"(name: "terrain", terrain: (size: (1170, 690), resolution: (40, 24))),"#;
        project.write(
            "scene.ron",
            format!("(version: 2, entities: [{terrain} (name: \"survey\", heightmap: ({fields}))])"),
        );
        for _ in ["as stored", "upgraded"] {
            project.run("export . -o h.r32").succeeds();
            assert_near(&project.floats("h.r32"), lopsided(DIMS).map(|height| height * meters).values(), 1e-3);
            project.run("upgrade .").succeeds();
        }
        let upgraded = project.read("scene.ron");
        assert!(upgraded.contains(&format!("heightmap: ({fields}{added})")), "{upgraded}");
    }
}

#[test]
fn a_world_file_places_a_picture_and_is_copied_and_watched() {
    let project = with_source();
    project.gdal("gdal_translate -co PROFILE=BASELINE --config GDAL_PAM_ENABLED NO source.asc plain.tif");
    project.write("plain.TFW", "0,001\r\n0\r\n0\r\n-0,001\r\n10\r\n60,0115\r\n");
    assert_near(&numbers(&info(&project, "plain.tif")["cell_size"]), &[55.80, 111.41], 0.01);
    project.write("plain.TFW", "2\n0\n0\n-3\n500000\n4000000\n");
    assert_eq!(imported(&project, "plain.tif"), (lopsided(DIMS).into_values(), vec![78.0, 69.0]));

    let watching = Running::start(&mut project.command("export new -o h.r32 --watch --json"));
    watching.build(true);
    project.write("new/plain.TFW", "2\n0\n0\n3\n500000\n4000000\n");
    watching.build(true);
    assert_eq!(project.floats("h.r32")[0], lopsided(DIMS).at(0, 23));
    project.write("plain.TFW", "2 0 0");
    assert!(project.run("info plain.tif").succeeds().stderr.contains("`plain.TFW` is ignored"));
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
        let x = corner[0] + 2.5 * corner[1];
        let y = corner[3] + 1.5 * corner[5];
        let found = project.gdal(&format!("gdallocationinfo -valonly -geoloc turned.tif {x} {y}"));
        assert_eq!(found.stdout.trim().parse(), Ok(lopsided(DIMS).at(2, 1)));
    }
}

#[test]
fn a_turned_survey_in_feet_is_eroded_and_lands_on_the_original_at_its_true_height() {
    let project = Project::empty();
    let feet =
        Grid::from_fn(Dims::square(129), |x, y| 5000.0 + 900.0 * (x as f32 / 19.0).sin() * (y as f32 / 14.0).cos());
    project.write("source.asc", ascii("cellsize 1", &feet));
    let (sine, cosine) = 25_f64.to_radians().sin_cos();
    let placed = [3e6, 90.0 * cosine, 90.0 * sine, 1.7e6, 90.0 * sine, -90.0 * cosine];
    let listed = placed.map(|number| number.to_string()).join(", ");
    project.gdal("gdal_translate -of VRT -a_srs EPSG:2231+6360 source.asc source.vrt");
    let vrt = project.read("source.vrt");
    let start = vrt.find("<GeoTransform>").unwrap();
    let end = vrt.find("</GeoTransform>").unwrap();
    project.write("source.vrt", format!("{}<GeoTransform>{listed}{}", &vrt[..start], &vrt[end..]));
    project.gdal("gdal_translate source.vrt lidar.tif");

    assert!(project.run("new site --from lidar.tif").succeeds().stderr.contains("turned 25.0° anticlockwise"));
    project.replace(
        "site/scene.ron",
        "\n    ],",
        "\n(name: \"erosion\", fluvial: (strength: 0.3, relief: \"rounded\")),\n    ],",
    );
    project.run("export site -o out.tif").succeeds();
    let [before, after] =
        ["lidar", "out"].map(|name| project.gdal(&format!("gdalinfo -json -stats {name}.tif")).json());
    assert_near(&numbers(&after["geoTransform"]), &placed, 1e-3);
    assert_near(
        &numbers(&after["wgs84Extent"]["coordinates"][0][2]),
        &numbers(&before["wgs84Extent"]["coordinates"][0][2]),
        1e-7,
    );
    let band = &after["bands"][0];
    let system = after["coordinateSystem"]["wkt"].as_str().unwrap();
    assert!(band["unit"] == "metre" && system.contains("5703") && !system.contains("6360"), "{after}");
    assert_near(&[band["mean"].as_f64().unwrap()], &[feet.mean() * f64::from(US_FOOT)], 10.0);
    assert!(band["maximum"].as_f64() < Some(5900.0 * f64::from(US_FOOT) + 30.0));
    assert_near(&[info(&project, "out.tif")["mean"].as_f64().unwrap()], &[band["mean"].as_f64().unwrap()], 0.01);
}

#[test]
fn overruling_a_surveys_own_cells_says_that_the_land_is_scaled() {
    let project = Project::empty();
    project.write("survey.asc", ascii("cellsize 30", &Grid::from_fn(Dims::square(11), |x, y| (x * y) as f32)));
    assert!(
        project.run("new site --from survey.asc --cell-size 2").succeeds().stderr.contains("own size of 300 x 300 m")
    );
    assert!(!project.run("info survey.asc --cell-size 30").succeeds().stderr.contains("own size"));
}
