//! Lakes at a chosen level.

use glam::Vec2;

use super::{HILLS, VALLEY, at, land_of, samples};
use crate::erosion::measures::Flood;

#[test]
fn a_lake_stands_at_its_level_on_any_ground_and_its_basin_holds_it() {
    for (ground, middle, level) in
        [(VALLEY, (0.0, 0.0), 104.0), (VALLEY, (0.0, 400.0), 215.0), ("0.0", (0.0, 0.0), 3.0)]
    {
        let lake = format!(r#"(name: "tarn", lake: (position: {middle:?}, radius: 150, level: {level}, depth: 15)),"#);
        let project = land_of(ground, &(lake + r#"(name: "erosion", fluvial: (strength: 0.3)),"#));
        let [heights, depths] = ["height", "lake"].map(|map| project.export(&format!("--map {map}")));
        let near = samples(&depths).filter(|(place, _)| place.distance(middle.into()) < 90.0);
        for (place, depth) in near {
            assert!(depth > 0.0 && (depth + at(&heights, place) - level).abs() < 1e-3, "{place} of {ground}");
        }
        assert!(at(&depths, middle) >= 14.0);

        // Water that is poured in rises to the outlet's bed, which is a little under the level.
        let (column, row) = heights.dims().nearest(Vec2::from(middle) / 2000.0 + 0.5);
        let spills_at = Flood::of(&heights).levels[row * 257 + column] as f32;
        assert!((level - 1.0..=level + 0.05).contains(&spills_at), "{spills_at} for {level}");
    }
}

#[test]
fn a_shore_is_no_circle_and_a_river_runs_through_the_lake() {
    let project = land_of(VALLEY, r#"(name: "tarn", lake: (radius: 150, level: 104)),"#);
    let depths = project.export("--map lake --resolution 513");
    let shore_along = |turns: usize| {
        let heading = Vec2::from_angle(0.2 + turns as f32 * std::f32::consts::TAU / 16.0);
        (0..300).find(|&meters| at(&depths, heading * meters as f32) <= 0.0).unwrap()
    };
    let shore: Vec<_> = (0..16).map(shore_along).collect();
    assert!(shore.iter().max().unwrap() - shore.iter().min().unwrap() > 30, "{shore:?}");

    let [flow, before] = ["", "--set tarn.enabled=false"].map(|flags| project.export(&format!("--map flow {flags}")));
    for x in [-250.0, 375.0] {
        assert!((at(&flow, (x, 0.0)) / at(&before, (x, 0.0)) - 1.0).abs() < 0.05, "at {x}");
    }
}

#[test]
fn a_lake_with_no_level_takes_one_from_the_land() {
    let project = land_of(HILLS, r#"(name: "tarn", lake: (position: (200, -300))),"#);
    let build = project.run("export . -o a.r32 --json").succeeds().json();
    let level = crate::support::stage(&build, "tarn")["level"].as_f64().unwrap() as f32;
    let surface = at(&project.export(""), (200.0, -300.0)) + at(&project.export("--map water"), (200.0, -300.0));
    let ground = at(&project.export("--set tarn.enabled=false"), (200.0, -300.0));
    assert!((surface - level).abs() < 1e-3 && (level - ground).abs() < 30.0, "{surface} {level} {ground}");
}
