//! The `glacier` component: how ice flows, and what it carves.

use talweg_fields::Grid;

use super::land;
use crate::support::{Project, assert_near, difference, median_where, sorted_where};

const DOME: &str = "struct State { height: f32, ice: f32 }
    fn start(c: Cell) -> State {
        let ice = 3600.0 * pow(max(1.0 - pow(length(c.pos) / 750e3 + 1e-9, 4.0 / 3.0), 1e-30), 3.0 / 7.0);
        return State(ice, ice);
    }
    fn update(c: Cell) -> State { return state_at(0, 0); }";

/// Test B of Bueler and others (2005).
#[test]
fn a_dome_spreads_as_halfar_says() {
    let more = r#"(name: "dome", solver: (steps: 0), shader: "dome.wgsl"),
        (name: "it", glacier: (years: 25000, snowfall: 0, sliding: 0, carving: 0)),"#;
    let project = land(2_400_000, 129, "0.0", more);
    project.write("dome.wgsl", DOME);
    let ice = project.export("--map ice");
    let before = project.export("--map ice --set it.years=0");
    let area = ice.values().iter().filter(|&&meters| meters > 1.0).count() as f32 * (2400.0_f32 / 128.0).powi(2);
    let height = ice.at(64, 64);
    let radius_km = (area / std::f32::consts::PI).sqrt();
    println!("{height} m high and {radius_km} km in radius");
    assert_near(&[height / 2283.4, radius_km / 941.7], &[1.0; 2], 0.03);
    assert_near(&[ice.sum() / before.sum()], &[1.0], 1e-4);
}

/// A V-shaped valley that falls to the south, under high ground.
fn valley(side_slope: f32, fall: f32, more: &str) -> Project {
    let expression = format!("{fall:?} * (3000.0 - p.pos.y) + min({side_slope:?} * abs(p.pos.x), 700.0)");
    land(8000, 129, &expression, &format!(r#"(name: "it", glacier: (warming: 20)), {more}"#))
}

/// The power of the distance from the middle by which the sides rise, from 2 to 5 samples out.
fn section_exponent(heights: &Grid, row: usize) -> f32 {
    let rise = |out: usize| heights.at(64 - out, row).midpoint(heights.at(64 + out, row)) - heights.at(64, row);
    (rise(5) / rise(2)).ln() / 2.5_f32.ln()
}

#[test]
fn it_turns_a_v_into_a_u_and_leaves_moraines() {
    for (side_slope, fall) in [(0.5, 0.1), (0.35, 0.07)] {
        let project = valley(side_slope, fall, "");
        let rock = project.export("--map bedrock");
        let before = project.export("--no-erosion");
        let exponents = [30, 40, 50].map(|row| section_exponent(&rock, row));
        println!("exponents {exponents:.2?}");
        assert_near(&[section_exponent(&before, 40)], &[1.0], 0.01);
        assert_near(&[exponents.iter().sum::<f32>() / 3.0], &[1.85], 0.15);
        assert!(project.export("--map ice").range().1 < 1.0 && project.export("--map wear").range().1 > 20.0);
        assert!(project.export("--map it.moraine").range().1 > 2.0);
    }
}

#[test]
fn it_cuts_a_fjord_below_the_sea_unless_the_rock_is_hard() {
    let project = valley(
        0.5,
        0.06,
        r#"(name: "sea", sea: (level: 130)), (name: "beds", enabled: false, strata: (hard: 1, soft: 1)),"#,
    );
    let before = project.export("--no-erosion");
    let drowned = |flags: &str| {
        sorted_where(&project.export(&format!("--set it.chill=11 {flags}")), &before, |height| height > 130.0)
            .partition_point(|&height| height < 130.0)
    };
    assert!(drowned("") > 20 && drowned("--set beds.enabled=true") == 0, "{}", drowned(""));
}

#[test]
fn it_digs_basins_that_hold_lakes_and_its_tongue_reaches_below_the_snow_line() {
    let project = land(
        8000,
        129,
        "1800.0 * noise::ridged2(p.pos / 7000.0, noise::fractal(5))",
        r#"(name: "rivers", fluvial: ()), (name: "it", glacier: ()),"#,
    );
    let wet = |flags: &str| project.export(&format!("--map lake --set it.warming=20 {flags}")).sum();
    assert!(wet("") > 3.0 * wet("--set it.carving=0") + 100.0, "{} {}", wet(""), wet("--set it.carving=0"));

    let ice = project.export("--map ice");
    let degrees = project.export("--map temperature --set it.enabled=false");
    assert!(sorted_where(&degrees, &ice, |meters| meters > 10.0).last().unwrap() > &6.0);
    let worn = difference(&project.export("--map wear"), &project.export("--map wear --set it.enabled=false"));

    assert!(
        median_where(&worn, &ice, |meters| meters > 50.0) > 5.0 * median_where(&worn, &ice, |meters| meters == 0.0)
    );
}

#[test]
fn ice_that_runs_off_the_map_leaves_no_rim_or_heap_of_rock_on_the_edge() {
    let plateau = "1500.0 - 0.05 * (p.pos.x + p.pos.y) + 60.0 * noise::fbm2(p.pos / 3000.0, noise::fractal(3))";
    let project = land(12_000, 129, plateau, r#"(name: "it", glacier: (years: 400, carving: 400, warming: 20)),"#);
    let change = difference(&project.export("--map bedrock"), &project.export("--no-erosion"));
    let mean_of_column = |column: usize| (0..129).map(|row| change.at(column, row)).sum::<f32>() / 129.0;
    assert!(mean_of_column(125) < -30.0, "{}", mean_of_column(125));
    assert_near(&[mean_of_column(128) / mean_of_column(125)], &[1.0], 0.25);
    let moraine = project.export("--map it.moraine");
    assert!(moraine.at(128, 128) < 1.0 && moraine.range().1 < 100.0, "{:?}", moraine.range());
}
