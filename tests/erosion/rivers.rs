//! `river`: its bends against those of real rivers, its channel, and its exports.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::Value;

use super::land;
use crate::support::{Project, assert_near, difference, largest_difference, median_where, numbers, sorted_where};

const DRAWN: &str = r#"(name: "creek", river: (points: [(-5000, 0), (5000, 0)], discharge: 100)),"#;
/// The width of a river with the discharge of `DRAWN`.
const WIDTH_METERS: f32 = 40.0;
const VALLEYS: &str = "400.0 + 0.03 * p.pos.x + 400.0 * noise::fbm2(p.pos / 3000.0, noise::fractal(4))";

fn lines(project: &Project, flags: &str) -> Vec<Value> {
    project.run(&format!("export . -o rivers.json --map rivers {flags}")).succeeds();
    project.json("rivers.json")["rivers"].as_array().cloned().unwrap_or_default()
}

fn points(line: &Value) -> impl Iterator<Item = &Value> {
    line["points"].as_array().into_iter().flatten()
}

fn positions(line: &Value) -> Vec<Vec3> {
    points(line).map(|point| glam::DVec3::from_slice(&numbers(&point["position"])).as_vec3()).collect()
}

/// Sinuosity, and the medians in widths of a bend's tightest radius and of twice the span between its inflections.
fn bends(course: &[Vec2]) -> [f32; 3] {
    let length: f32 = course.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    // Curvature is taken over four widths, as one would fit a circle on a map.
    let curvature = |nine: &[Vec2]| {
        let behind = nine[4] - nine[0];
        let ahead = nine[8] - nine[4];
        (nine[4], 2.0 * behind.perp_dot(ahead) / (behind.length() * ahead.length() * (behind + ahead).length()))
    };
    let curvatures: Vec<_> = course.windows(9).map(curvature).collect();
    let bends = || curvatures.chunk_by(|a, b| (a.1 > 0.0) == (b.1 > 0.0)).filter(|bend| bend.len() >= 4);
    let median = |mut meters: Vec<f32>| {
        meters.sort_by(f32::total_cmp);
        meters[meters.len() / 2] / WIDTH_METERS
    };
    let radii = bends().map(|bend| 1.0 / bend.iter().map(|(_, curvature)| curvature.abs()).fold(0.0, f32::max));
    let starts: Vec<_> = bends().map(|bend| bend[0].0).collect();
    let wavelengths = starts.windows(3).map(|three| three[0].distance(three[2]));
    [length / course[0].distance(course[course.len() - 1]), median(radii.collect()), median(wavelengths.collect())]
}

#[test]
fn on_a_plain_it_meanders_as_real_rivers_do_and_leaves_oxbows() {
    let project = land(10000, 513, "20.0 - 0.001 * p.pos.x", DRAWN);
    let mut mean_wavelength = 0.0;
    for seed in [0, 11, 12] {
        let lines = lines(&project, &format!("--set creek.seed={seed}"));
        let [sinuosity, radius, wavelength] =
            bends(&positions(&lines[0]).iter().map(|point| point.xz()).collect::<Vec<_>>());
        let oxbows = lines.iter().filter(|line| line["kind"] == "oxbow").count();
        println!("sinuosity {sinuosity:.2}, radius {radius:.1} and wavelength {wavelength:.1} widths, {oxbows} oxbows");
        assert!(sinuosity > 1.5 && (2.0..=3.0).contains(&radius) && oxbows > 0);
        mean_wavelength += wavelength / 3.0;
    }
    // The bound is on the mean of three rivers, since 10 km of one holds only some twenty wavelengths.
    assert!((10.0..=14.0).contains(&mean_wavelength));
    project.replace("elevation.wgsl", "0.001", "0.06");
    assert!(positions(&lines(&project, "")[0]).iter().all(|point| point.z.abs() < WIDTH_METERS));
}

#[test]
fn its_channel_has_the_width_and_depth_of_its_flow_at_any_resolution() {
    let project =
        land(1000, 129, "20.0 - 0.001 * p.pos.x", &DRAWN.replace("5000", "500").replace("100)", "100, meander: 0)"));
    for (resolution, discharge, width, depth) in
        [(257, 100, 40.0, 2.84), (1025, 100, 40.0, 2.84), (257, 400, 80.0, 4.94)]
    {
        let [mask, water] = ["river", "water"].map(|map| {
            project.export(&format!("--map {map} --resolution {resolution} --set creek.discharge={discharge}"))
        });
        let across: f32 = (0..resolution).map(|row| mask.at(resolution / 2, row)).sum();
        let measured =
            [across * 1000.0 / (resolution - 1) as f32 / width, water.at(resolution / 2, resolution / 2) / depth];
        assert_near(&measured, &[1.0; 2], 0.02);
    }
}

#[test]
fn found_rivers_follow_the_flow_fall_all_the_way_and_widen_as_they_join() {
    let project = land(8000, 513, VALLEYS, r#"(name: "erosion", fluvial: ()), (name: "creek", river: (meander: 0)),"#);
    let lines = lines(&project, "");
    let flow = project.export("--map flow --set creek.enabled=false");
    assert!(lines.len() > 3 && lines.iter().any(|line| line["joins"].is_u64()));
    for line in &lines {
        let course = positions(line);
        let widths = points(line).map(|point| point["width"].as_f64()).collect::<Vec<_>>();
        assert!(
            course.is_sorted_by(|a, b| a.y >= b.y) && widths.is_sorted_by(|a, b| a.unwrap() <= b.unwrap() + 1e-3),
            "{}",
            line["id"]
        );
        if let Some(parent) = line["joins"].as_u64() {
            assert!(positions(&lines[parent as usize]).contains(&course[course.len() - 1]));
        }
    }
    let mask = project.export("--map river");
    let largest = flow.range().1;
    assert!(median_where(&mask, &flow, |area| area > 0.2 * largest) > 0.9 && mask.mean() < 0.03);
    let lowered = difference(&project.export(""), &project.export("--set creek.enabled=false"));
    assert!(median_where(&lowered, &mask, |share| share == 1.0) < -0.5);
}

#[test]
fn it_falls_over_the_edge_of_a_hard_bed() {
    let beds = r#"(name: "beds", strata: (thickness: 400, hard_share: 0.1, level: 140, variation: 0)),"#;
    let project = land(2000, 257, "100.0 - 0.05 * p.pos.x", &format!("{beds} {}", DRAWN.replace("5000", "1000")));
    let steepest = |flags: &str| {
        let course = positions(&lines(&project, flags)[0]);
        course.windows(2).map(|pair| (pair[0].y - pair[1].y, pair[0].y)).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    };
    let (fall, lip) = steepest("");
    let (without, _) = steepest("--set beds.enabled=false");
    assert!(fall > 10.0 && without < 2.0 && (88.0..102.0).contains(&lip), "{fall} at {lip}, {without}");
}

#[test]
fn its_water_is_drawn_and_moves_with_no_simulation() {
    let more = r#"(name: "camera", camera: (target: (0, 20, 0), elevation: 60, distance: 200)),"#;
    let project = land(400, 129, "20.0 - 0.02 * p.pos.x", &format!("{} {more}", DRAWN.replace("5000", "200")));
    let [now, later, dry] =
        ["", "--time 1", "--no-erosion"].map(|flags| project.render(&format!("--size 96x64 {flags}")));
    assert!(now != later && now[(48, 32)] != dry[(48, 32)] && now[(48, 0)] == later[(48, 0)]);
    assert!(
        sorted_where(&project.export("--map water"), &project.export("--map river"), |share| share == 0.0)
            .iter()
            .all(|&depth| depth == 0.0)
    );
}

#[test]
fn engines_get_a_mask_and_splines_in_their_own_axes() {
    let project = land(
        1000,
        129,
        "20.0 - 0.001 * p.pos.x",
        r#"(name: "creek", river: (points: [(-400, 100), (400, 100)], discharge: 100, meander: 0)),"#,
    );
    let source = positions(&lines(&project, "")[0])[0];
    assert_near(&source.xz().to_array(), &[-400.0, 100.0], 0.01);
    for (engine, units_per_meter) in [("unreal", 100.0), ("unity", 1.0), ("godot", 1.0), ("blender", 1.0)] {
        project.run(&format!("export . -o {engine} --for {engine}")).succeeds();
        let line = &project.json(&format!("{engine}/rivers.json"))["rivers"][0];
        assert_near(&[line["points"][0]["width"].as_f64().unwrap() / units_per_meter], &[40.0], 0.01);
        let mask = project.picture(&format!("{engine}/river.png"));
        let start = positions(line)[0] / units_per_meter as f32;
        assert_eq!([mask[(mask.width() / 2, mask.height() * 3 / 5)][0], mask[(9, 9)][0]], [255, 0]);
        let up = if matches!(engine, "unreal" | "blender") { start.z } else { start.y };
        assert!(engine == "unity" || (up - source.y).abs() < 0.01, "{engine}: {start}");
    }
}

#[test]
fn gdal_lays_the_geojson_over_the_channel_of_the_geotiff() {
    let project = land(4000, 257, VALLEYS, r#"(name: "creek", river: (discharge: 400, tributaries: 0.3)),"#);
    for flags in ["rivers.geojson", "mask.tif --map river", "lines.tif --map hardness"] {
        project.run(&format!("export . -o {flags}")).succeeds();
    }
    project.gdal("gdal_rasterize -burn 1 rivers.geojson lines.tif");
    project.gdal("gdal_translate -of ENVI lines.tif lines.r32");
    let burnt = project.grid("lines.r32");
    let mask = project.export("--map river");
    let under_lines = sorted_where(&mask, &burnt, |value| value == 1.0);
    assert!(
        under_lines.len() > 100 && under_lines[under_lines.len() / 50] > 0.5 && largest_difference(&burnt, &mask) > 0.0
    );
}

#[test]
fn on_rough_hills_a_finer_export_has_banks_and_no_steps() {
    let hills = "300.0 * noise::fbm2(p.pos / 700.0, noise::fractal(6))";
    let project = land(2000, 129, hills, r#"(name: "streams", river: ()),"#);
    let tallest_step = |heights: &talweg_fields::Grid| {
        let values = heights.values();
        let along_rows = values.chunks(1025).flat_map(|row| row.windows(2)).map(|pair| (pair[0] - pair[1]).abs());
        along_rows.chain(values.iter().zip(&values[1025..]).map(|(a, b)| (a - b).abs())).fold(0.0, f32::max)
    };
    let uncut = tallest_step(&project.export("--resolution 1025 --no-erosion"));
    let whole = project.export("--resolution 1025");
    assert!(tallest_step(&whole) < 2.0 * uncut, "{} from {uncut}", tallest_step(&whole));
    project.run("export . -o all --resolution 1025 --tiles 2 --memory 2G").succeeds();
    assert!(largest_difference(&crate::tiles::joined(&project, "all/height", 2), &whole) < 1e-3);
}

#[test]
fn a_drawn_river_ends_in_the_sea_and_leaves_that_as_it_is() {
    let entities = r#"(name: "sea", sea: ()), (name: "creek", river: (points: [(0, -400), (0, 300)])),"#;
    let project = land(1000, 257, "-0.1 * p.pos.y", entities);
    let designed = project.export("--no-erosion");
    let is_offshore = |height: f32| height < -3.0;
    for map in ["height", "water"] {
        let [with, without] =
            ["true", "false"].map(|is_on| project.export(&format!("--map {map} --set creek.enabled={is_on}")));
        let changes = sorted_where(&difference(&with, &without), &designed, is_offshore);
        assert_near(&[changes[0], changes[changes.len() - 1]], &[0.0; 2], 1e-4);
    }
    assert_eq!(sorted_where(&project.export("--map lake"), &designed, |height| height <= 0.0).last(), Some(&0.0));
    assert!(sorted_where(&project.export(""), &designed, |height| height <= 0.0).iter().all(|&height| height <= 0.0));
}

#[test]
fn land_that_is_laid_over_a_river_or_a_road_leaves_nothing_of_them() {
    let later = r#"(name: "road", spline: (points: [(0, -5000), (0, 5000)], width: 100)), (name: "peak", mountain: (radius: 2000)),
        (name: "anew", enabled: false, layer: (), shader: "anew.wgsl"),"#;
    let project = land(10000, 129, "20.0 - 0.001 * p.pos.x", &format!("{DRAWN} {later}"));
    project.write("anew.wgsl", crate::support::elevation("500.0"));
    let rise = difference(&project.export(""), &project.export("--set peak.enabled=false"));
    for map in ["lake", "river", "road"] {
        let values = project.export(&format!("--map {map}"));
        assert!(
            values.range().1 > 0.5 && sorted_where(&values, &rise, |rise| rise > 2.0).last() == Some(&0.0),
            "{map}"
        );
        assert_eq!(project.export(&format!("--map {map} --set anew.enabled=true")).range(), (0.0, 0.0), "{map}");
    }
    assert!(!lines(&project, "").is_empty() && lines(&project, "--set anew.enabled=true").is_empty());
}
