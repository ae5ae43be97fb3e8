//! Steep rock, and the water that falls over it.

use super::{Passes, WALL, from_the_south};
use crate::support::{assert_near, glowing};

#[test]
fn a_band_at_one_height_is_level_on_any_slope_at_any_level_of_detail() {
    for (steepness, resolution) in [(1, 33), (8, 33), (60, 33), (60, 1025)] {
        let wall = format!("clamp(20.0 - {steepness}.0 * (p.pos.y + 0.37 * p.pos.x), 0.0, 40.0)");
        let project = from_the_south(&wall, "");
        project.write("colour.wgsl", glowing("vec3f(step(20.0, s.height))"));
        let picture =
            project.render(&format!("--size 200x200 --set sun.intensity=0 --set terrain.resolution={resolution}"));
        for x in 0..200 {
            assert!(picture[(x, 98)][0] > 250 && picture[(x, 101)][0] < 5, "{steepness} on {resolution}, at {x}");
        }
    }
}

fn displaced(meters: &str) -> String {
    format!(
        "fn colour(s: Surface) -> Material {{ var m = material(vec3f(0.5)); m.displacement = {meters}; return m; }}"
    )
}

#[test]
fn a_displaced_ledge_stands_out_and_casts_a_shadow_within_its_reach() {
    let project = from_the_south(WALL, "");
    project.write("colour.wgsl", displaced("3.0 * step(abs(s.height - 27.0), 3.0)"));
    let near = "--size 400x400 --set camera.distance=40 --set camera.field_of_view=64 --set sun.elevation=60";
    let [moved, flat] =
        [200, 0].map(|reach| Passes::of(&project, &format!("{near} --set terrain.displacement_reach={reach}")));
    let gain_meters = |y: usize| flat.at(["Z"], 200, y)[0] - moved.at(["Z"], 200, y)[0];
    assert_near(&[gain_meters(140), gain_meters(280)], &[3.0, 0.0], 0.25);
    let [under_ledge, under_nothing] = [&moved, &flat].map(|passes| passes.at(["R"], 200, 184)[0]);
    assert!(under_ledge < 0.2 * under_nothing, "{under_ledge} and {under_nothing}");
}

#[test]
fn a_displacement_that_is_no_number_is_shown_and_tears_nothing() {
    let project = from_the_south(WALL, "");
    project.write("colour.wgsl", displaced("0.01 * sqrt(s.pos.x)"));
    let passes = Passes::of(&project, "--size 100x100");
    let [red, green, depth_meters] = passes.at(["R", "G", "Z"], 25, 50);
    assert!(red > 0.5 && green < 0.1 && (depth_meters - 400.0).abs() < 1.0, "{red}, {green}, {depth_meters}");
}

#[test]
fn a_river_falls_over_a_cliff_in_a_moving_sheet_with_spray_at_its_foot() {
    let river = r#"(name: "beds", strata: (thickness: 120, level: 42, hard: 1, variation: 0)),
        (name: "river", river: (points: [(0, -50), (0, 50)], discharge: 4, meander: 0)),"#;
    let project = from_the_south(&format!("{WALL} - 0.02 * p.pos.y + 0.05 * abs(p.pos.x)"), river);
    project.write("colour.wgsl", "fn colour(s: Surface) -> Material { return material(vec3f(0.2, 0.0, 0.0)); }");
    let passes = Passes::of(&project, "--size 100x100");
    let is_white = |at: &usize| passes.at(["G"], at % 100, at / 100)[0] > 0.15;
    let white: Vec<_> = (0..100 * 100).filter(is_white).collect();
    let width_in =
        |rows: std::ops::Range<usize>| white.iter().filter(|&&at| rows.contains(&(at / 100))).count() / rows.len();
    // The fall is a strip, and its spray spreads where it lands.
    assert!((2..30).contains(&width_in(50..60)) && (80..95).any(|row| width_in(row..row + 1) > 2 * width_in(50..60)));
    let later = Passes::of(&project, "--size 100x100 --time 0.3");
    assert!((40..60).any(|x| (later.at(["G"], x, 55)[0] - passes.at(["G"], x, 55)[0]).abs() > 0.01));
}
