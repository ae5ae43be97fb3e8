//! Edits that stand in a river's way.

use super::{VALLEY, at, land_of, samples};
use crate::support::Project;

fn dammed(reach_meters: u32) -> Project {
    let dam = format!(
        r#"(name: "dam", sculpt: (reach: {reach_meters}, strokes: [("flatten", 40, 112, (0, -150, 0, 150))])),"#
    );
    land_of(VALLEY, &(dam + r#"(name: "erosion", fluvial: (strength: 0.3)),"#))
}

#[test]
fn a_dam_holds_a_level_lake_that_spills_back_into_the_old_course() {
    let project = dammed(900);
    let [heights, lake, flow] = ["height", "lake", "flow"].map(|map| project.export(&format!("--map {map}")));
    let wet = samples(&lake).filter(|(place, depth)| *depth > 0.0 && place.y.abs() < 100.0);
    let surfaces: Vec<_> = wet.map(|(place, depth)| (place, depth + at(&heights, place))).collect();
    assert!(surfaces.len() > 50 && surfaces.iter().all(|(place, _)| place.x < 40.0), "{}", surfaces.len());
    assert!(
        surfaces.iter().all(|(_, surface)| (surface - surfaces[0].1).abs() < 1e-3 && (surface - 112.0).abs() < 3.0)
    );

    let before = project.export("--map flow --set dam.enabled=false");
    let river_at = |flow, x: f32| (-60..60).map(|z| at(flow, (x, z as f32))).fold(0.0, f32::max);
    for x in [250.0, 500.0, 968.75] {
        let share = river_at(&flow, x) / river_at(&before, x);
        assert!((0.9..1.1).contains(&share), "{share} at {x}");
    }
    assert!(!project.run("export . -o a.r32 --map lake").succeeds().stderr.contains("reach"));
}

#[test]
fn a_lake_that_does_not_fit_in_the_reach_is_reported_with_the_ways_out() {
    let warned = dammed(100).run("export . -o a.r32 --map lake").succeeds();
    for part in ["scene.ron", "the lake behind a dam", "100 m that `dam` may reach", "`reach`", "local: false"] {
        assert!(warned.stderr.contains(part), "{}", warned.stderr);
    }
}
