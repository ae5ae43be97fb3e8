//! Beds of rock, and the mesas that erosion leaves of them.

use talweg_fields::Grid;

use super::land;
use crate::support::{Project, assert_near, difference, largest_difference, median_where, sorted_where, stage};

/// Strata with one hard bed, from 120 to 200 m.
const CAP: &str = r#"(name: "beds", strata: (thickness: 400, hard_share: 0.2, level: 200, variation: 0, hard: 1)),"#;

fn worn_hill(expression: &str) -> Project {
    land(2000, 513, expression, &format!(r#"{CAP} (name: "cliffs", cliffs: (retreat: 200)),"#))
}

#[test]
fn a_hard_cap_over_soft_beds_leaves_a_mesa_with_scree_at_its_angle() {
    let hills = [
        "260.0 * shape::fade(800.0, 100.0, length(p.pos))",
        "270.0 * shape::fade(780.0, 150.0, abs(p.pos.y + 250.0 * noise::fbm2(p.pos / 1400.0, noise::fractal(2))))",
    ];
    for project in hills.map(worn_hill) {
        let [heights, slopes, cover] =
            ["height", "slope", "deposit"].map(|map| project.export(&format!("--map {map}")));
        assert!(project.export("--no-erosion --map slope").range().1 < 50.0);
        let top = sorted_where(&slopes, &heights, |height| (height - 200.0).abs() < 0.01);
        let wall = median_where(&slopes, &heights, |height| (160.0..185.0).contains(&height));
        let scree = median_where(&slopes, &cover, |meters| meters > 3.0);
        println!("{} samples on top, a wall of {wall}°, scree at {scree}°", top.len());
        assert!(top.len() > 1000 && top[top.len() / 2] < 0.1 && wall > 70.0 && (33.0..=37.0).contains(&scree));
    }
}

#[test]
fn the_rock_that_is_lost_is_the_cover_that_is_gained_and_what_left() {
    let project = worn_hill("260.0 * shape::fade(800.0, 100.0, length(p.pos))");
    let report = project.run("export . -o out.r32 --map bedrock --json").succeeds().json();
    let bedrock = project.grid("out.r32");
    let cell_area = (2000.0_f64 / 512.0).powi(2);
    let lost = difference(&project.export("--no-erosion"), &bedrock);
    let cover = project.export("--map deposit");
    let left = stage(&report, "cliffs")["carried_off"].as_f64().unwrap() / cell_area;
    assert!(lost.range().0 > -1e-3 && cover.range().1 > 5.0 && left > 0.0);
    assert_near(&[(cover.sum() + left) / lost.sum()], &[1.0], 1e-4);
    assert!(largest_difference(&difference(&project.export(""), &bedrock), &cover) < 1e-3);
}

#[test]
fn beds_dip_and_fold_as_they_are_told() {
    let project = land(2000, 201, "0.0", r#"(name: "beds", strata: (level: 0)),"#);
    let dipping = project.export("--map bedding --set beds.dip=45 --set beds.dip_azimuth=90");
    assert_near(&[dipping.at(0, 7), dipping.at(100, 99), dipping.at(150, 180)], &[-1000.0, 0.0, 500.0], 0.1);

    let folded = project.export("--map bedding --set beds.fold_height=100 --set beds.fold_length=500");
    let down_the_middle: Vec<_> = (0..201).map(|row| folded.at(100, row)).collect();
    assert_near(&down_the_middle[..150], &down_the_middle[50..200], 0.1);
    assert_near(&[folded.range().1 - folded.range().0], &[100.0], 1.0);

    let hardness = project.export("--map hardness --set beds.dip=80 --set beds.hard=1 --set beds.hard_share=0.3");
    assert_near(&[hardness.mean()], &[0.33], 0.04);
}

#[test]
fn every_process_follows_the_beds_unasked() {
    for step in ["fluvial: ()", "amplify: ()", "thermal: (talus_angle: 10, reach: 20)", "droplets: (droplets: 20000)"] {
        let ramp = "160.0 - 0.3 * p.pos.y + 12.0 * noise::fbm2(p.pos / 200.0, noise::fractal(4))";
        let project = land(1000, 257, ramp, &format!(r#"{CAP} (name: "step", {step}),"#));
        let designed = project.export("--no-erosion");
        let loss_in_bed = |flags: &str| {
            let lost: Grid = difference(&designed, &project.export(flags));
            let losses = sorted_where(&lost, &designed, |height| (145.0..185.0).contains(&height));
            losses.iter().map(|meters| meters.max(0.0)).sum::<f32>()
        };
        let hard = loss_in_bed("");
        let soft = loss_in_bed("--set beds.enabled=false");
        assert!(hard < 0.05 * soft, "{step}: {hard} against {soft}");
    }
}

#[test]
fn cliffs_without_strata_say_so() {
    let outcome = land(100, 9, "p.pos.x", r#"(name: "cliffs", cliffs: ()),"#).run("check .").succeeds();
    assert!(outcome.stderr.contains("without `strata`"), "{}", outcome.stderr);
}
