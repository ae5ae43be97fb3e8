//! All the water that a scene asks for arrives. A closed budget does not show that, since it also closes with no water.

use serde_json::Value;

use crate::support::{Project, assert_near, elevation, scene_of};

fn simulated(terrain: &str, height: &str, entities: &str, seconds: u32) -> (Project, Value) {
    let project = Project::small(&elevation(height), "");
    let ground = r#"(name: "ground", layer: (), shader: "elevation.wgsl")"#;
    project.write("scene.ron", scene_of(&format!(r#"(name: "terrain", terrain: ({terrain})), {ground}, {entities}"#)));
    let build =
        project.run(&format!("simulate . --seconds {seconds} -o depth.r32 --map water --json")).succeeds().json();
    (project, build)
}

fn volumes<const N: usize>(build: &Value, keys: [&str; N]) -> [f64; N] {
    keys.map(|key| build["water"][key].as_f64().expect("the budget has it"))
}

#[test]
fn a_source_gives_its_rate_times_the_time_on_land_of_any_size() {
    for size in [0.5, 16.0, 1e3, 1e5, 1e6, 1e7] {
        for (source, cubic_meters_per_sec) in [
            ("spring: (radius: 0, rate: 20)", 20.0),
            ("spring: ()", 20.0),
            ("spring: (rate: 0.0001)", 1e-4),
            ("spring: (radius: 0, rate: 1000000)", 1e6),
            ("simulation: (rain: 0.036, evaporation: 0.018)", 1e-8 * (size * 33.0 / 32.0_f64).powi(2)),
        ] {
            let (project, build) = simulated(
                &format!("size: {size}, resolution: 33"),
                "0.2 * length(p.pos)",
                &format!(r#"(name: "a", {source})"#),
                2,
            );
            let [added, drained, evaporated, held] = volumes(&build, ["added", "drained", "evaporated", "held"]);
            let on_map = project.grid("depth.r32").sum() * (size / 32.0).powi(2);
            let ratios = [added / (2.0 * cubic_meters_per_sec), (drained + evaporated + on_map) / added];
            assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-3), "{source} on {size} m: {build}");
            assert_near(&[drained + evaporated + held], &[added], 1e-12 * added);
            assert_eq!(build["diagnostics"], serde_json::json!([]), "{source} on {size} m");
        }
    }
}

#[test]
fn a_walled_tank_fills_far_past_its_own_width() {
    let entities =
        r#"(name: "water", simulation: (borders: "walled", erosion: 0)), (name: "tap", spring: (radius: 9, rate: 8))"#;
    let (project, build) = simulated("size: 4, resolution: 9", "0.0", entities, 50);
    assert_near(&volumes(&build, ["added", "held"]), &[400.0; 2], 0.01);
    assert_near(project.grid("depth.r32").values(), &[400.0 / 4.5 / 4.5; 81], 0.01);
}

#[test]
fn water_that_cannot_arrive_is_counted_and_reported() {
    let lost = r#"(name: "lost", spring: (position: (900, 0), rate: 3)), (name: "near", spring: (rate: 1))"#;
    // A quantum that holds this lake is several cubic metres on cells this wide.
    let weak =
        r#"(name: "water", simulation: (start_filled: true, borders: "walled")), (name: "weak", spring: (rate: 4))"#;
    for (terrain, entities) in [("size: 100, resolution: 33", lost), ("size: 1000000, resolution: 33", weak)] {
        let added_in = |seconds| simulated(terrain, "0.01 * length(p.pos)", entities, seconds).1;
        let [at_start] = volumes(&added_in(0), ["added"]);
        let build = added_in(5);
        let [added, undelivered] = volumes(&build, ["added", "undelivered"]);
        assert!(undelivered > 1.0 && (added - at_start + undelivered - 20.0).abs() < 0.3, "{build}");
        assert!(build["diagnostics"][0]["message"].as_str().unwrap().contains("not delivered"), "{build}");
    }
}
